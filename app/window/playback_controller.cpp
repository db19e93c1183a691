#include "app/window/playback_controller.h"

#include "app/window/live_feed.h"
#include "widgets/canvas/canvas.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/timeline.h"

#include <QComboBox>
#include <QInputDialog>
#include <QMainWindow>
#include <QMenu>
#include <QProgressBar>
#include <QStatusBar>
#include <QToolBar>
#include <QToolButton>

namespace motelens {
namespace {

constexpr std::chrono::milliseconds frameTime{16};
/// Above this many epochs a second, or this many nodes, packets are no longer followed one by one.
constexpr double fastestAnimated = 5;
constexpr std::size_t largestAnimated = 3000;
constexpr Seconds packetOnScreen{0.3};
constexpr Epoch endOfTime(std::numeric_limits<std::int64_t>::max() / 2);

} // namespace

PlaybackController::PlaybackController(const Workspace& workspace, Engine& engine)
    : workspace_(workspace), engine_(engine), unit_(new QComboBox), speed_(new QComboBox) {
    addStepping();
    addRunUntil();
    addProgress();
    ticker_.setInterval(frameTime);
    ticker_.setTimerType(Qt::PreciseTimer);
    connect(&ticker_, &QTimer::timeout, this, &PlaybackController::tick);
    connect(workspace.timeline, &Timeline::seekRequested, this, [this](EpochPoint point) {
        if (engine_.live())
            return showLive(point);
        move("seek", [point](Player& player, const KeepGoing& keepGoing) {
            const double whole = std::floor(point.count());
            const Epoch epoch(std::llround(whole));
            const Calendar& calendar = player.history().setup().calendar();
            if (whole == point.count())
                player.seekEndOf(epoch.previous(), keepGoing);
            else
                player.seekTime(calendar.startOf(epoch) + scaled(calendar.period, point.count() - whole), keepGoing);
        });
    });
}

void PlaybackController::addStepping() {
    QMenu* menu = workspace_.runMenu;
    const auto seek = [this](Epoch epoch) {
        return [=, this] {
            if (engine_.live())
                return showLive(epoch == endOfTime ? std::nullopt : std::optional(pointOf(epoch)));
            move("seek", [=](Player& player, const KeepGoing& go) { player.seekEndOf(epoch, go); });
        };
    };
    const auto step = [this](void (Player::*direction)(StepUnit)) {
        return [=, this] {
            if (const Snapshot* shown = workspace_.canvas->snapshot(); shown && engine_.live())
                return showLive(pointOf(epochAt(shown->clock) + Epochs(direction == &Player::stepBack ? -1 : 1)) +
                                EpochPoint(0.999));
            move({}, [=, unit = static_cast<StepUnit>(unit_->currentIndex())](Player& player, auto&) {
                (player.*direction)(unit);
            });
        };
    };
    QAction* start =
        workspace_.add(menu, "Go to the St&art", Qt::CTRL | Qt::Key_Home, seek(Epoch(-endOfTime.number())), "start");
    QAction* back = workspace_.add(menu, "Step &Back", Qt::Key_Comma, step(&Player::stepBack), "back");
    play_ = workspace_.add(
        menu, "&Play or Pause", Qt::Key_Space, [this] { playOrPause(); }, "play");
    QAction* forward = workspace_.add(menu, "Step &Forward", Qt::Key_Period, step(&Player::stepForward), "forward");
    QAction* end = workspace_.add(menu, "Go to the &End", Qt::CTRL | Qt::Key_End, seek(endOfTime), "end");
    menu->addSeparator();
    for (const auto& [name, key] : {std::pair("Event", Qt::Key_1), {"Phase", Qt::Key_2}, {"Epoch", Qt::Key_3}}) {
        unit_->addItem(QString("By %1").arg(QString(name).toLower()));
        workspace_.add(menu, QString("Step by %1").arg(name), key,
                       [this, index = unit_->count() - 1] { unit_->setCurrentIndex(index); });
    }
    for (const double speed : {0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0})
        speed_->addItem(QString("%1 epoch%2/s").arg(speed).arg(speed == 1 ? "" : "s"), speed);
    speed_->addItem("Flat out", 1e9);
    for (const int change : {-1, 1}) {
        workspace_.add(menu, change < 0 ? "S&lower" : "Fa&ster",
                       change < 0 ? Qt::Key_BracketLeft : Qt::Key_BracketRight, [=, this] {
                           speed_->setCurrentIndex(std::clamp(speed_->currentIndex() + change, 0, speed_->count() - 1));
                       });
    }
    unit_->setCurrentIndex(raw(StepUnit::Phase));
    speed_->setCurrentIndex(speed_->findData(1.0));
    workspace_.mainBar->addSeparator();
    workspace_.mainBar->addActions({start, back, play_, forward, end});
    workspace_.addChooser(unit_, "Step size");
    workspace_.addChooser(speed_, "Speed");
}

void PlaybackController::addRunUntil() {
    QMenu* menu = workspace_.runMenu->addMenu(icon("until"), "Run &Until");
    for (const auto& [incident, name, key] : {std::tuple(Incident::Trigger, "Trigger", Qt::Key_T),
                                              {Incident::Injection, "Injection", Qt::Key_I},
                                              {Incident::Failure, "Failure", Qt::Key_F},
                                              {Incident::NewParent, "New Parent", Qt::Key_N},
                                              {Incident::Drop, "Drop", Qt::Key_D},
                                              {Incident::Repair, "Repair", Qt::Key_P},
                                              {Incident::Activation, "Activation", Qt::Key_A},
                                              {Incident::Row, "Row", Qt::Key_R}}) {
        workspace_.add(
            menu, QString("The Next %1").arg(name), Qt::SHIFT | key, [this, incident = incident, name = name] {
                runUntil("another " + QString(name).toLower(), [=](Player& player, const KeepGoing& keepGoing) {
                    return player.runUntil(incident, keepGoing);
                });
            });
    }
    workspace_.add(menu, "A Condition Holds\u2026", Qt::SHIFT | Qt::Key_C, [this] {
        const QString label =
            "Stop after the first epoch in which this holds at some node.\nIt can use the columns of a reading, and " +
            qt(listed(Player::conditionColumns(), "and")) + '.';
        const QString typed =
            QInputDialog::getText(workspace_.window, "Run Until", label, QLineEdit::Normal, condition_).trimmed();
        if (typed.isEmpty())
            return;
        condition_ = typed;
        runUntil(typed, [condition = typed.toStdString()](Player& player, const KeepGoing& keepGoing) {
            return player.runUntil(condition, keepGoing);
        });
    });
    workspace_.addMenuButton(menu);
    connect(&engine_, &Engine::liveChanged, this, [this, menu](bool live) {
        ticker_.stop();
        play_->setIcon(icon(live ? "pause" : "play"));
        for (QWidget* control : std::initializer_list<QWidget*>{menu, unit_, speed_})
            control->setEnabled(!live);
    });
}

void PlaybackController::addProgress() {
    constexpr int steps = 1000;
    auto* bar = new QProgressBar;
    bar->setObjectName("progress");
    bar->setMaximumSize(160, workspace_.window->fontMetrics().height());
    bar->setTextVisible(false);
    auto* button = new QToolButton;
    QAction* cancel = workspace_.add(workspace_.runMenu, "&Cancel", Qt::SHIFT | Qt::Key_Escape, [this] {
        engine_.worker().cancelAll();
        pause();
    });
    button->setDefaultAction(cancel);
    button->setFixedHeight(workspace_.window->fontMetrics().height() + 4);
    const auto show = [=](bool shown) {
        bar->setVisible(shown);
        button->setVisible(shown);
    };
    workspace_.window->statusBar()->addPermanentWidget(bar);
    workspace_.window->statusBar()->addPermanentWidget(button);
    show(false);
    // Work that cannot say how far it is, such as building a large network, still shows that it is going on.
    auto* watch = new QTimer(this);
    connect(watch, &QTimer::timeout, this, [=, this] {
        if (bar->isHidden() && engine_.worker().isBusy() && !isPlaying()) {
            bar->setMaximum(0);
            show(true);
        }
    });
    connect(&engine_.worker(), &Worker::started, watch, [watch] { watch->start(300); });
    connect(&engine_.worker(), &Worker::progressed, this, [=, this](double done) {
        bar->setMaximum(steps);
        bar->setValue(static_cast<int>(steps * std::min(done, 1.0)));
        show(!isPlaying());
    });
    connect(&engine_.worker(), &Worker::idle, this, [=] {
        watch->stop();
        show(false);
    });
    connect(&engine_.worker(), &Worker::failed, this, [this](const QString& message) {
        ticker_.stop();
        play_->setIcon(icon("play"));
        workspace_.notice->notify(message, true);
    });
}

void PlaybackController::move(const QString& kind, Engine::Command command) {
    ticker_.stop();
    play_->setIcon(icon("play"));
    engine_.command(kind, std::move(command));
}

void PlaybackController::runUntil(const QString& what, const std::function<bool(Player&, const KeepGoing&)>& run) {
    move("seek", [=, this](Player& player, const KeepGoing& keepGoing) {
        if (!run(player, keepGoing) && player.finished())
            engine_.worker().reply([=, this] { workspace_.say("The run ended before " + what + '.'); });
    });
}

void PlaybackController::showLive(std::optional<EpochPoint> pausedAt) {
    play_->setIcon(icon(pausedAt ? "play" : "pause"));
    engine_.live()->choose([=](sink::LiveChoice& choice) { choice.pausedAt = pausedAt; });
}

void PlaybackController::playOrPause() {
    const Snapshot* shown = workspace_.canvas->snapshot();
    if (!engine_.live())
        isPlaying() ? pause() : play();
    else if (shown)
        showLive(engine_.live()->choice().pausedAt ? std::nullopt : std::optional(shown->clock));
}

void PlaybackController::pause() {
    if (isPlaying())
        move({}, [](Player& player, const KeepGoing&) { player.pause(); });
}

void PlaybackController::play() {
    engine_.command({}, [](Player& player, const KeepGoing&) {
        if (player.finished())
            player.seekEndOf(player.history().setup().calendar().first.previous());
    });
    play_->setIcon(icon("pause"));
    sinceTick_.start();
    ticker_.start();
}

void PlaybackController::tick() {
    const Snapshot* shown = workspace_.canvas->snapshot();
    if (engine_.worker().isBusy())
        return;
    if (!shown || shown->finished)
        return pause();
    const double speed = speed_->currentData().toDouble();
    const double epochs = speed * std::min(static_cast<double>(sinceTick_.restart()) / 1000, 0.25);
    if (speed <= fastestAnimated && shown->setup().topology().size() <= largestAnimated) {
        const Duration period = shown->setup().calendar().period;
        const Duration flight = scaled(period, std::min(speed * packetOnScreen.count(), 0.2));
        return engine_.command({}, [=](Player& player, auto&) { player.play(scaled(period, epochs), flight); });
    }
    double whole = 0;
    epochsOwed_ = std::modf(epochsOwed_ + epochs, &whole);
    if (whole == 0)
        return;
    engine_.command({}, [whole](Player& player, const KeepGoing& keepGoing) {
        const QDeadlineTimer deadline(2 * frameTime);
        player.race(Epochs(std::llround(whole)),
                    [&](double done) { return !deadline.hasExpired() && keepGoing(done); });
    });
}

} // namespace motelens
