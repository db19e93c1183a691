#pragma once

#include "app/window/engine.h"
#include "app/window/workspace.h"

#include <QElapsedTimer>
#include <QTimer>

namespace motelens {

/// The Run menu: play, step, seek, and run until something happens.
class PlaybackController : public QObject {
public:
    PlaybackController(const Workspace& workspace, Engine& engine);

    bool isPlaying() const { return ticker_.isActive(); }
    void pause();

private:
    void addStepping();
    void addRunUntil();
    void addProgress();
    void play();
    void playOrPause();
    /// Nothing follows the capture.
    void showLive(std::optional<EpochPoint> pausedAt);
    void tick();
    /// Stops playing first.
    void move(const QString& kind, Engine::Command command);
    void runUntil(const QString& what, const std::function<bool(Player&, const KeepGoing&)>& run);

    const Workspace& workspace_;
    Engine& engine_;
    QAction* play_ = nullptr;
    QComboBox* unit_;
    QComboBox* speed_;
    QTimer ticker_;
    QElapsedTimer sinceTick_;
    /// At speeds where only whole epochs are shown, the part of one that is owed.
    double epochsOwed_ = 0;
    QString condition_ = "rows > 100";
};

} // namespace motelens
