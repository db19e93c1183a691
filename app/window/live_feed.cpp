#include "app/window/live_feed.h"

#include "io/files.h"

namespace motelens {
namespace {

constexpr std::chrono::milliseconds pictureInterval{100};
constexpr Seconds demoEpoch{0.5};

} // namespace

struct LiveFeed::Session {
    std::unique_ptr<sink::Emulator> emulator;
    std::optional<sink::Monitor> monitor;
    ViewChoice view;
    sink::LiveChoice live;
    std::shared_ptr<const Ground> ground;
    QTimer ticker;
};

LiveFeed::LiveFeed(const ConnectRequest& request, const std::shared_ptr<const Setup>& network) {
    thread_.setStackSize(8 << 20);
    onThread_.moveToThread(&thread_);
    thread_.start();
    post([this, options = request.options, demo = request.demo, network]() mutable {
        session_ = std::make_unique<Session>();
        if (demo) {
            session_->emulator = sink::Emulator::make(*network, *demo, network->scenario.period / demoEpoch);
            options.source = sink::Source::parse("serial@" + session_->emulator->path() + ":telosb");
            options.stream.sensor =
                sink::Emulator::sendsTemperature(network->deployment->schema()) ? sink::Emulator::thermometer : "";
        }
        session_->monitor.emplace(std::move(options), [this](const std::string& state) {
            reply([this, text = qt(state)] { emit stateChanged(text); });
        });
        session_->ticker.callOnTimeout([this] {
            guard([this] { session_->monitor->capture().save(); });
            guard([this] { sendPicture(); });
        });
        session_->ticker.start(pictureInterval);
    });
}

LiveFeed::~LiveFeed() {
    stop();
}

void LiveFeed::stop() {
    if (!thread_.isRunning())
        return;
    post([this] {
        guard([this] {
            if (session_->monitor)
                session_->monitor->capture().finish();
        });
        session_.reset();
        thread_.quit();
    });
    thread_.wait();
}

void LiveFeed::post(std::function<void()> job) {
    QMetaObject::invokeMethod(
        &onThread_, [this, job = std::move(job)] { guard(job); }, Qt::QueuedConnection);
}

void LiveFeed::reply(std::function<void()> act) {
    QMetaObject::invokeMethod(this, std::move(act), Qt::QueuedConnection);
}

void LiveFeed::guard(const std::function<void()>& act) {
    try {
        act();
    } catch (const std::exception& error) {
        reply([this, problem = QString(error.what()),
               recording = session_->monitor && session_->monitor->capture().isRecording()] {
            emit failed(problem, recording);
        });
    }
}

void LiveFeed::sendPicture() {
    sink::Monitor& monitor = *session_->monitor;
    if (pictureUnderWay_)
        return;
    auto picture = std::make_shared<const sink::LivePicture>(monitor.picture(session_->view, session_->live));
    if (!picture->snapshot.views.empty() && (!session_->ground || !session_->ground->fits(picture->snapshot.setup()))) {
        try {
            session_->ground = std::make_shared<Ground>(picture->snapshot.main().setup);
        } catch (const InputError&) {
            monitor.layFloorPlan({});
            throw;
        }
    }
    pictureUnderWay_ = true;
    reply([this, picture, ground = session_->ground] {
        pictureUnderWay_ = false;
        emit shown(picture, ground);
    });
}

void LiveFeed::command(std::function<void(sink::Monitor&)> act) {
    post([this, act = std::move(act)] {
        if (!session_ || !session_->monitor)
            return;
        act(*session_->monitor);
        sendPicture();
    });
}

void LiveFeed::choose(const ViewChoice& choice) {
    command([this, choice](sink::Monitor&) { session_->view = choice; });
}

void LiveFeed::choose(const std::function<void(sink::LiveChoice&)>& change) {
    change(live_);
    command([this, live = live_](sink::Monitor&) { session_->live = live; });
}

void LiveFeed::makeScenario(std::function<void(Scenario)> take) {
    command([this, take = std::move(take)](sink::Monitor& monitor) {
        Scenario scenario = monitor.capture().scenario();
        monitor.capture().finish();
        reply([take, scenario = std::move(scenario)] { take(scenario); });
    });
}

} // namespace motelens
