#pragma once

#include "run/simulation.h"

#include <QThreadPool>

#include <atomic>

namespace motelens {

/// A thread that does jobs in order, away from the window.
class Worker : public QObject {
    Q_OBJECT

public:
    /// The job calls `keepGoing` now and then, and should stop soon after it says no.
    using Job = std::function<void(const KeepGoing& keepGoing)>;

    explicit Worker(QObject* parent = nullptr);
    ~Worker() override;

    /// A job with a `kind` cancels the earlier ones of that kind.
    void post(const QString& kind, Job job);
    void cancel(const QString& kind);
    void cancelAll();
    /// Cancels all and waits, so that what the jobs use can be destroyed.
    void stop();
    void wait() { thread_.waitForDone(); }
    bool isBusy() const { return !jobs_.empty(); }

    /// For a job: has the window's thread do this.
    void reply(std::function<void()> act);
    /// For a job: whether no other is waiting behind it.
    bool isLast() const { return waiting_ == 0; }

signals:
    void started();
    /// Only for a job that has taken a noticeable time.
    void progressed(double done);
    void failed(const QString& message);
    void idle();

private:
    QThreadPool thread_;
    std::list<std::pair<QString, std::shared_ptr<std::atomic_bool>>> jobs_;
    std::atomic_int waiting_ = 0;
};

/// Does file work on another thread while the window keeps drawing, with a progress dialog if it takes long. Passes on
/// what the job throws. False if the user cancelled.
bool runInForeground(QWidget* window, const QString& what, const Worker::Job& job);

} // namespace motelens
