#include "bench/bench.h"
#include "io/recording.h"
#include "support/cable.h"
#include "support/heard.h"

#include <QProcess>

namespace motelens::bench {

using namespace motelens::test;

void serial() {
#ifdef Q_OS_UNIX
    heading("MViz packets from 100 nodes through a pseudo-terminal, printed and recorded");
    constexpr int batchPackets = 10'000;
    constexpr int batches = 1000;
    QByteArray batch;
    for (int packet = 0; packet < batchPackets; ++packet)
        batch += framed(QString::asprintf("00 ffff 0000 10 00 93 0000 0400 %04x %04x %04x 000a 000a %04x", packet % 100,
                                          packet / 100, packet, packet % 100 / 3)
                            .toLatin1());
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
    const Recording recording(folder / "r.db", Recording::Mode::Open);
    QSqlQuery count = recording.run("SELECT COUNT(*) FROM readings");
    reportAtMost("packets lost", 1.0 * batches * batchPackets - (recording.next(count) ? count.value(0).toDouble() : 0),
                 "", 0);
#endif
}

} // namespace motelens::bench
