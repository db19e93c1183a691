#pragma once

#include "sink/monitor.h"
#include "widgets/canvas/scene.h"
#include "widgets/dialogs/connect_dialog.h"

#include <QThread>

namespace motelens {

/// Runs a capture, and a demo's network, on a thread of their own. The window gets a picture ten times a second.
class LiveFeed : public QObject {
    Q_OBJECT

public:
    /// `network` is for a demo.
    LiveFeed(const ConnectRequest& request, const std::shared_ptr<const Setup>& network);
    ~LiveFeed() override;

    /// Returns once the recording is whole and the port is free.
    void stop();

    const sink::LiveChoice& choice() const { return live_; }
    void choose(const ViewChoice& choice);
    void choose(const std::function<void(sink::LiveChoice&)>& change);
    /// Followed by a picture.
    void command(std::function<void(sink::Monitor&)> act);
    /// Ends the capture, and gives its scenario to `take` on the window's thread.
    void makeScenario(std::function<void(Scenario)> take);

signals:
    void shown(const std::shared_ptr<const motelens::sink::LivePicture>& picture,
               const std::shared_ptr<const motelens::Ground>& ground);
    void stateChanged(const QString& state);
    /// `recording` says whether the capture still is.
    void failed(const QString& problem, bool recording);

private:
    /// All that the other thread has.
    struct Session;

    void post(std::function<void()> job);
    void reply(std::function<void()> act);
    void guard(const std::function<void()>& act);
    void sendPicture();

    sink::LiveChoice live_;
    std::unique_ptr<Session> session_;
    /// So that pictures cannot pile up in front of a busy window.
    std::atomic_bool pictureUnderWay_ = false;
    QObject onThread_;
    QThread thread_;
};

} // namespace motelens
