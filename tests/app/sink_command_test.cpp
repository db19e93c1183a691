#include "io/scenario_reader.h"
#include "support/cable.h"
#include "support/heard.h"

#include <QProcess>

#ifdef Q_OS_UNIX
#include <csignal>
#include <sys/resource.h>
#endif

using namespace motelens;
using namespace motelens::test;

namespace {

QByteArray mviz(int node, int count, int reading, int parent) {
    return framed(
        QString::asprintf("00 ffff 0000 10 00 93 0000 0400 %04x %04x %04x 000a 000a %04x", node, count, reading, parent)
            .toLatin1());
}

/// A chain of 7, 8 and 9, for three epochs.
QByteArray chain() {
    QByteArray bytes;
    for (int count = 0; count < 3; ++count)
        bytes += mviz(7, count, 70 + count, 7) + mviz(8, count, 80 + count, 7) + mviz(9, count, 90 + count, 8);
    return bytes;
}

struct Sink : QProcess {
    explicit Sink(const Folder& folder) { setWorkingDirectory(folder.path()); }

    void begin(const QStringList& arguments) { start(MOTELENS_PROGRAM, QStringList("sink") + arguments); }
    int finish(const QStringList& arguments) {
        begin(arguments);
        waitForFinished();
        return exitCode();
    }
    const QByteArray& out() { return out_ += readAllStandardOutput(); }
    const QByteArray& errors() { return errors_ += readAllStandardError(); }

private:
    QByteArray out_;
    QByteArray errors_;
};

} // namespace

class SinkCommandTest : public QObject {
    Q_OBJECT

private slots:
    void printsACapture() {
        const Folder folder;
        folder.write("capture", (framed("00 ffff 0000 02 00 89 0001") + "hello\n").toStdString());
        Sink dump(folder), decode(folder), absent(folder);
        QCOMPARE(dump.finish({"capture", "--dump"}), 0);
        QCOMPARE(dump.out(), "00 ff ff 00 00 02 00 89 00 01\n");
        QCOMPARE(decode.finish({"capture"}), 0);
        QCOMPARE(decode.out(), "TestSerial id=0 count=1\n# hello\n");
        QCOMPARE(Sink(folder).finish({"captrue"}), 2);
        QCOMPARE(absent.finish({qt("serial@" + (folder / "tty") + ":telosb"), "--seconds", "0.7", "--record", "r.db"}),
                 1);
        QCOMPARE(absent.errors().count("it is not there"), 1);
        QVERIFY(!QFile::exists(qt(folder / "r.db")));
    }

    void aCaptureBecomesAScenario() {
        const Folder folder;
        folder.write("capture", chain().toStdString());
        QCOMPARE(Sink(folder).finish({"capture", "--out", "out"}), 0);
        QCOMPARE(folder.read("out/nodes.csv"),
                 "id,parent,readings,first_epoch,last_epoch\n7,,3,0,2\n8,7,3,0,2\n9,8,3,0,2\n");
        Outcome outcome(Loader().setup(
            readScenario(folder / "out/captured.toml", {"query.text=SELECT ts, SUM(reading) FROM sensors"})));
        QSAME_ROWS(outcome.rows(), (Rows{{0, 240}, {1, 243}, {2, 246}}));
        QCOMPARE(outcome.frames(Traffic::Data), 6U);
    }

    void theExampleDecodes() {
        const Folder folder;
        QCOMPARE(Sink(folder).finish({qt(sourcePath("scenarios/gateway.log")), "--out", "out"}), 0);
        QCOMPARE(Outcome(Loader().setup(readScenario(folder / "out/captured.toml"))).summary.progress.rows, 9U);
    }

#ifdef Q_OS_UNIX
    void aKilledRecordingHasAllThatWasPrinted() {
        const Folder folder;
        Cable cable(folder / "tty");
        const QStringList arguments{qt("serial@" + (folder / "tty") + ":micaz"), "--record", "r.db"};
        Sink live(folder), replay(folder), again(folder);
        live.begin(arguments);
        QTRY_VERIFY(live.errors().contains("Listening"));
        cable.write(chain() + "id=3 time=5 order=1\n");
        QTRY_COMPARE(live.out().count('\n'), 10);
        live.kill();
        QVERIFY(live.waitForFinished());

        QCOMPARE(again.finish(arguments), 2);
        QCONTAINS(again.errors(), "never replaces");
        QCOMPARE(replay.finish({"r.db", "--speed", "100"}), 0);
        QCOMPARE(replay.out(), live.out());
        Outcome outcome(setUp("topology = { kind = 'line', nodes = 10 }\nquery.text = 'SELECT ts, SUM(reading) FROM "
                              "sensors WHERE id > 6'",
                              {"data.file=" + (folder / "r.db")}));
        QSAME_ROWS(outcome.rows(), (Rows{{0, 240}, {1, 243}, {2, 246}}));
    }

    /// The frame is the one that TinyOS's own serialsend makes for this command.
    void setsOscilloscopesIntervalAndRepeatsUntilAcknowledged() {
        const Folder folder;
        Cable cable(folder / "tty");
        Sink live(folder);
        live.begin({qt("serial@" + (folder / "tty") + ":micaz"), "--interval", "0.0625", "--seconds", "4"});
        QTRY_VERIFY(live.errors().contains("Listening"));
        cable.write(framed("00 ffff 0001 1c 22 93 0000 0100 0001 0000" + QByteArray("03ff").repeated(10)));
        const QByteArray command =
            QByteArray::fromHex("7e 44 26 00 ffff 0000 1c 22 93 0001 0040" + QByteArray("00").repeated(24) + "31bf 7e");
        QTRY_VERIFY(cable.received().startsWith(command + command));
        cable.write(QByteArray::fromHex("7e 43 26 3b1c 7e"));
        QVERIFY(live.waitForFinished());
        QVERIFY(!live.errors().contains("did not acknowledge"));
    }

    void aFailedWriteIsReportedAndEarlierReadingsStay() {
        const Folder folder;
        Cable cable(folder / "tty");
        Sink live(folder), replay(folder);
        live.setChildProcessModifier([] {
            const rlimit small{40'000, 40'000};
            std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &small);
        });
        live.begin({qt("serial@" + (folder / "tty") + ":micaz"), "--record", "r.db"});
        QTRY_VERIFY(live.errors().contains("Listening"));
        cable.write(chain());
        QTRY_COMPARE(live.out().count('\n'), 9);
        while (!live.waitForFinished(5))
            cable.write(chain().repeated(10));
        QCOMPARE(live.exitCode(), 1);
        QCONTAINS(live.errors(), "r.db: the recording cannot be written");
        QCOMPARE(replay.finish({"r.db"}), 0);
        QCOMPARE(replay.out(), live.out());
    }
#endif
};

QTEST_GUILESS_MAIN(SinkCommandTest)
#include "sink_command_test.moc"
