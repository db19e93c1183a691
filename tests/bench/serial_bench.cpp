#include "app/driver.h"
#include "bench/bench.h"
#include "io/recording.h"
#include "support/cable.h"
#include "support/heard.h"

#include <QDir>
#include <QProcess>

#include <QStandardPaths>
#include <thread>

namespace motelens::bench {

using namespace motelens::test;

#ifdef Q_OS_UNIX
namespace {

constexpr int batchPackets = 10'000;
constexpr int batches = 1000;

QByteArray makeBatch() {
    QByteArray batch;
    for (int packet = 0; packet < batchPackets; ++packet)
        batch += mviz(packet % 100, packet / 100, packet, packet % 100 / 3);
    return batch;
}

void reportLost(const std::string& path) {
    const Recording recording(path, Recording::Mode::Open);
    QSqlQuery count = recording.run("SELECT COUNT(*) FROM readings");
    reportAtMost("packets lost", 1.0 * batches * batchPackets - (recording.next(count) ? count.value(0).toDouble() : 0),
                 "", 0);
}

void inTheWindow() {
    heading("The same, watched in the window with its default query, and recorded");
    const Folder folder;

    qputenv("MOTECOM", ("serial@" + (folder / "tty") + ":telosb").c_str());
    Cable cable(folder / "tty");
    fcntl(cable.handle(), F_SETFL, 0);
    {
        Driver user;
        user.whenAsked<QDialog>([](QDialog& dialog) { dialog.accept(); });
        user.press(Qt::Key_M, Qt::ControlModifier);
        QTest::qWait(500);
        std::atomic_int sent = 0;
        double longestStall = 0;
        const std::jthread mote([&, batch = makeBatch()] {
            for (; sent < batches; ++sent)
                cable.write(batch);
        });
        const auto watchUntil = [&](int count) {
            return millisecondsOf([&] {
                for (; sent < count; QThread::msleep(2))
                    longestStall = std::max(longestStall, millisecondsOf([] { QCoreApplication::processEvents(); }));
            });
        };
        double milliseconds = watchUntil(batches / 10);
        report("memory after 1,000,000 packets", megabytesOf("self", "VmRSS"), "MB");
        milliseconds += watchUntil(batches);
        report("memory after 10,000,000", megabytesOf("self", "VmRSS"), "MB");
        reportAtLeast("packets", 1000.0 * batches * batchPackets / milliseconds, "a second", 50'000);
        reportAtMost("longest stall of the window", longestStall, "ms", 100);
        QTest::qWait(1000);
    }
    QDir recordings(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recordings");
    reportLost(recordings.entryInfoList({"*.db"}, QDir::Files, QDir::Time).at(0).filePath().toStdString());
    recordings.removeRecursively();
}

void onTheCommandLine() {
    heading("MViz packets from 100 nodes through a pseudo-terminal, printed and recorded");
    const QByteArray batch = makeBatch();
    const Folder folder;
    Cable cable(folder / "tty");
    fcntl(cable.handle(), F_SETFL, 0);
    QProcess sink;
    sink.setStandardOutputFile(QProcess::nullDevice());
    sink.setReadChannel(QProcess::StandardError);
    sink.start(MOTELENS_PROGRAM,
               {"sink", qt("serial@" + (folder / "tty") + ":telosb"), "--record", qt(folder / "r.db")});
    sink.waitForReadyRead();

    const auto send = [&](int count) {
        return millisecondsOf([&] {
            for (int sent = 0; sent < count; ++sent)
                cable.write(batch);
        });
    };
    double milliseconds = send(batches / 10);
    report("peak memory after 1,000,000 packets", megabytesOf(QString::number(sink.processId()), "VmHWM"), "MB");
    milliseconds += send(batches - batches / 10);
    report("peak memory after 10,000,000", megabytesOf(QString::number(sink.processId()), "VmHWM"), "MB");
    reportAtLeast("packets", 1000.0 * batches * batchPackets / milliseconds, "a second", 50'000);
    QTest::qSleep(2000);
    sink.terminate();
    sink.waitForFinished();
    reportLost(folder / "r.db");
}

} // namespace
#endif

void serial() {
#ifdef Q_OS_UNIX
    onTheCommandLine();
    inTheWindow();
#endif
}

} // namespace motelens::bench
