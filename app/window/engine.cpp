#include "app/window/engine.h"

#include "app/window/live_feed.h"
#include "run/comparison.h"
#include "widgets/panels/descriptions.h"

namespace motelens {

Engine::Engine(QObject* parent) : QObject(parent) {}

Engine::~Engine() {
    worker_.stop();
}

void Engine::setLive(LiveFeed* feed) {
    ++opened_;
    worker_.cancelAll();
    live_ = feed;
    choice_.page.reset();
    if (live_)
        live_->choose(choice_);
    emit liveChanged(live_ != nullptr);
}

void Engine::post(const QString& kind, Worker::Job job) {
    if (live_)
        return;
    worker_.post(kind, [this, job = std::move(job), choice = choice_, opened = opened_](const KeepGoing& keepGoing) {
        job(keepGoing);
        if (!player_ || (!worker_.isLast() && !keepGoing(1)))
            return;
        worker_.reply(
            [this, opened, snapshot = std::make_shared<const Snapshot>(player_->snapshot(choice)), ground = ground_] {
                if (opened == opened_)
                    emit shown(snapshot, ground);
            });
    });
}

void Engine::command(const QString& kind, Command command) {
    post(kind, [this, command = std::move(command)](const KeepGoing& keepGoing) {
        if (player_ && keepGoing(0))
            command(*player_, keepGoing);
    });
}

void Engine::choose(const std::function<void(ViewChoice&)>& change) {
    change(choice_);
    if (live_)
        live_->choose(choice_);
    post("view", [](const KeepGoing&) {});
}

void Engine::compareWith(const std::string& strategy) {
    rival_ = strategy;
    command({}, [strategy](Player& player, const KeepGoing& keepGoing) {
        player.compareWith(strategy.empty() ? nullptr : underStrategy(player.history().setup(), strategy), keepGoing);
    });
}

void Engine::load(const Scenario& scenario, bool afresh) {
    if (afresh) {
        ++opened_;
        worker_.cancelAll();
        worker_.post({}, [this](const KeepGoing&) { player_.reset(); });
    }
    post("load", [this, scenario, rival = rival_](const KeepGoing& keepGoing) {
        try {
            if (keepGoing(0) || worker_.isLast())
                loadOnWorker(scenario, rival, keepGoing);
        } catch (const InputError& error) {
            worker_.reply([this, problem = QString(error.what()), nothingToShow = !player_] {
                emit refused(problem, nothingToShow);
            });
        }
    });
}

void Engine::loadOnWorker(Scenario scenario, const std::string& rival, const KeepGoing& keepGoing) {
    const auto deployment = loader_.deployment(scenario);
    std::shared_ptr<const Setup> setup;
    QString problem;
    try {
        setup = prepare(scenario, deployment);
    } catch (const QueryError& error) {
        problem = "The query cannot run: " + QString::fromStdString(error.cause());
        scenario.query.text = idleQuery;
        scenario.query.strategy = "naive";
        setup = prepare(std::move(scenario), deployment);
    }
    if (!ground_ || !ground_->fits(*setup))
        ground_ = std::make_shared<Ground>(setup);
    worker_.reply([this, setup, problem, warnings = warningsAbout(*setup)] { emit loaded(setup, problem, warnings); });
    if (player_)
        player_->replace(setup, keepGoing);
    else
        player_.emplace(setup);
    if (!rival.empty())
        player_->compareWith(underStrategy(*setup, rival), keepGoing);
}

} // namespace motelens
