#include "app/window/worker.h"

#include <QDeadlineTimer>
#include <QEventLoop>
#include <QProgressDialog>
#include <QTimer>

namespace motelens {
namespace {

constexpr std::chrono::milliseconds noticeable{200};
constexpr std::chrono::milliseconds progressInterval{50};

} // namespace

Worker::Worker(QObject* parent) : QObject(parent) {
    thread_.setMaxThreadCount(1);
    thread_.setStackSize(8 << 20);
}

Worker::~Worker() {
    stop();
}

void Worker::stop() {
    cancelAll();
    wait();
}

void Worker::cancel(const QString& kind) {
    for (const auto& [each, cancelled] : jobs_)
        *cancelled = *cancelled || each == kind;
}

void Worker::cancelAll() {
    for (const auto& [kind, cancelled] : jobs_)
        *cancelled = true;
}

void Worker::reply(std::function<void()> act) {
    QMetaObject::invokeMethod(this, std::move(act), Qt::QueuedConnection);
}

void Worker::post(const QString& kind, Job job) {
    if (!kind.isEmpty())
        cancel(kind);
    const auto cancelled = jobs_.emplace_back(kind, std::make_shared<std::atomic_bool>(false)).second;
    ++waiting_;
    if (jobs_.size() == 1)
        emit started();
    thread_.start([this, cancelled, job = std::move(job)] {
        --waiting_;
        QDeadlineTimer nextReport(noticeable);
        try {
            job([&](double done) {
                if (nextReport.hasExpired()) {
                    nextReport.setRemainingTime(progressInterval);
                    reply([this, done] { emit progressed(done); });
                }
                return !*cancelled;
            });
        } catch (const std::exception& error) {
            reply([this, message = QString(error.what())] { emit failed(message); });
        }
        reply([this] {
            jobs_.pop_front();
            if (jobs_.empty())
                emit idle();
        });
    });
}

bool runInForeground(QWidget* window, const QString& what, const Worker::Job& job) {
    constexpr int steps = 1000;
    std::exception_ptr failure;
    bool cancelled = false;
    QEventLoop loop;
    Worker worker;
    QObject::connect(&worker, &Worker::idle, &loop, &QEventLoop::quit);
    worker.post({}, [&](const KeepGoing& keepGoing) {
        try {
            job(keepGoing);
        } catch (...) {
            failure = std::current_exception();
        }
    });
    // Input waits at first, so that quick work needs no dialog and the scenario cannot change under it.
    QTimer::singleShot(noticeable, &worker, [&] { loop.quit(); });
    loop.exec(QEventLoop::ExcludeUserInputEvents);
    if (worker.isBusy()) {
        QProgressDialog dialog(what, "Cancel", 0, 0, window);
        dialog.setWindowModality(Qt::WindowModal);
        dialog.setAutoReset(false);
        dialog.show();
        QObject::connect(&worker, &Worker::progressed, &dialog, [&](double done) {
            dialog.setMaximum(steps);
            dialog.setValue(static_cast<int>(steps * std::min(done, 1.0)));
        });
        const auto onCancel = QObject::connect(&dialog, &QProgressDialog::canceled, &worker, [&] {
            cancelled = true;
            worker.cancelAll();
        });
        while (worker.isBusy())
            loop.exec(cancelled ? QEventLoop::ExcludeUserInputEvents : QEventLoop::AllEvents);
        QObject::disconnect(onCancel);
    }
    if (failure)
        std::rethrow_exception(failure);
    return !cancelled;
}

} // namespace motelens
