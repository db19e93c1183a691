#include "io/scenario_reader.h"
#include "support/cable.h"
#include "support/heard.h"

#include <QProcess>

#ifdef Q_OS_UNIX
#include <csignal>
#include <sys/resource.h>
#include <unistd.h>
#endif

using namespace motelens;
using namespace motelens::test;

namespace {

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

struct Emulated {
    explicit Emulated(const QStringList& arguments) {
        process.start(MOTELENS_PROGRAM, QStringList("emulate") + arguments);
        process.waitForReadyRead();
        source = "serial@" + process.readLine().trimmed() + ":telosb";
    }

    QProcess process;
    QString source;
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

    void answersAQuery() {
        const Folder folder;
        folder.write("capture", (chain() + mviz(9, 2, 92, 8)).toStdString());
        const auto rows = [&](const QString& query) {
            Sink sink(folder);
            return sink.finish({"capture", "--query", query, "--out", "out"}) == 0 ? sink.out() : sink.errors();
        };
        QCOMPARE(rows("SELECT ts, SUM(reading) AS s FROM sensors"), "ts,s\n0,240\n1,243\n2,246\n");
        QCOMPARE(rows("SELECT p.ts, q.reading FROM sensors p, sensors q WHERE p.id = 7 AND q.id = 9 AND window(p.ts, "
                      "q.ts, 1)"),
                 "p.ts,q.reading\n0,91\n1,92\n");
        QCOMPARE(folder.read("out/results.csv"), "p.ts,q.reading\n0,91\n1,92\n");
        QCONTAINS(rows("SELECT raeding FROM sensors"), "'reading'");
        QCONTAINS(rows("SELECT FROM"), "query:1:");
    }

    void aFieldThatComesLateIsWaitedFor() {
        const Folder folder;
        folder.write("log", "id=1 a=5\nid=2 b=6\n");
        Sink named(folder);
        QCOMPARE(named.finish({"log", "--query", "SELECT id, b FROM sensors"}), 0);
        QCOMPARE(named.out(), "id,b\n1,\n2,6\n");
        QCOMPARE(Sink(folder).finish({"log", "--query", "SELECT * FROM sensors", "--out", "out"}), 0);
        QCOMPARE(folder.read("out/results.csv"), "id,ts,a,b\n1,0,5,\n2,0,,6\n");
    }

    void aChosenFormatSettlesWhatCannotBeGuessed() {
        const Folder folder;
        folder.write("log", "12:00 {\"id\": 1, \"t\": 2}\nid=3 t=4\n");
        folder.write("four", framed("00 ffff 0001 10 22 93 0000 0100 0001 0000 0001 0002 0003 0004").toStdString());
        Sink json(folder), samples(folder);
        QCOMPARE(json.finish({"log", "--format", "JSON"}), 0);
        QCOMPARE(json.out(), "JSON id=1 t=2\n# id=3 t=4\n");
        QCOMPARE(samples.finish({"four", "--format", "oscilloscope", "--query", "SELECT ts, reading FROM sensors"}), 0);
        QCOMPARE(samples.out(), "ts,reading\n0,1\n1,2\n2,3\n3,4\n");
        QCOMPARE(Sink(folder).finish({"log", "--format", "jason"}), 2);
    }

#ifdef Q_OS_UNIX
    void tpsjOverTheWireGivesTheSimulatorsRows_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QStringList>("settings");
        QTest::newRow("volcano") << "volcano" << QStringList();
        QTest::newRow("one window") << "tpsj-table-1" << QStringList();
        QTest::newRow("csma") << "volcano" << QStringList{"radio.model=csma"};
        QTest::newRow("a relay fails") << "failures" << QStringList{"radio.model=ideal", "radio.loss=0"};
        QTest::newRow("groups") << "volcano"
                                << QStringList{"query.text=SELECT ts, x, COUNT(*) FROM sensors GROUP BY x"};
    }

    void tpsjOverTheWireGivesTheSimulatorsRows() {
        QFETCH(QString, name);
        QFETCH(QStringList, settings);
        const Folder folder;
        QStringList scenario{qt(sourcePath("scenarios/")) + name + ".toml", "--set", "query.strategy=tpsj"};
        for (const QString& setting : settings)
            scenario << "--set" << setting;
        QProcess run;
        run.start(MOTELENS_PROGRAM, QStringList{"run", "--out", qt(folder / "run")} + scenario);
        QVERIFY(run.waitForFinished());
        const Emulated network(scenario);
        const auto sorted = [&](const std::string& out) {
            QByteArrayList lines = folder.read(out + "/results.csv").split('\n');
            std::ranges::sort(lines);
            return lines;
        };
        QVERIFY(sorted("run").size() > 3);
        QCOMPARE(Sink(folder).finish({network.source, "--out", "live", "--record", "r.db"}), 0);
        QCOMPARE(sorted("live"), sorted("run"));
        QCOMPARE(Sink(folder).finish({"r.db", "--out", "replay"}), 0);
        QCOMPARE(folder.read("replay/results.csv"), folder.read("live/results.csv"));
    }

    void eachHostGetsARunOfItsOwnQuery() {
        const Folder folder;
        const Emulated network({qt(sourcePath("scenarios/volcano.toml")), "--set", "epochs=3"});
        Sink wrong(folder), right(folder);
        QCOMPARE(Sink(folder).finish({network.source, "--record", "r.db"}), 0);
        QCOMPARE(wrong.finish({network.source, "--query", "SELECT nothing FROM sensors"}), 2);
        QCONTAINS(wrong.errors(), "nothing");
        QCOMPARE(right.finish({network.source, "--query", "SELECT id, ts FROM sensors WHERE id = 5"}), 0);
        QCOMPARE(right.out(), "id,ts\n5,0\n5,1\n5,2\n");
        QCOMPARE(Sink(folder).finish({"r.db", "--query", "SELECT id FROM sensors"}), 2);
    }

    void emulatesMViz() {
        const Folder folder;
        folder.write("line.toml", "format = 1\nepochs = 2\ntopology = { kind = 'line', nodes = 3, spacing = 15 }\n"
                                  "attributes.temperature = { kind = 'uniform', min = 21.5, max = 21.5 }\n");
        const Emulated network({qt(folder / "line.toml"), "--format", "mviz", "--speed", "20"});
        Sink live(folder);
        live.begin({network.source, "--sensor", "sht11-temperature", "--query",
                    "SELECT id, parent, temperature FROM sensors WHERE count = 1"});
        QTRY_COMPARE(live.out().count('\n'), 4);
        for (const char* row : {"0,0,21.5", "1,0,21.5", "2,1,21.5"})
            QCONTAINS(live.out(), row);
    }

    void startsARimeSink() {
        const Folder folder;
        Cable cable(folder / "tty");
        Sink live(folder);
        live.begin({qt("serial@" + (folder / "tty") + ":tmote"), "--format", "rime", "--interval", "90"});
        QTRY_VERIFY(live.errors().contains("Listening"));
        QTRY_VERIFY_WITH_TIMEOUT(
            cable.received().endsWith("netcmd { repeat 0 90 { randwait 90 collect-view-data | send 31 } }\n"), 30'000);
        QVERIFY(cable.received().startsWith("~K\nkillall\nmac 0\ntime 1"));
        QCONTAINS(cable.received(), " | null\ncollect | timestamp | binprint &\n");
    }

    void aPortThatMayNotBeOpenedNamesTheGroup() {
        const Folder folder;
        Cable cable(folder / "tty");
        const QString device = QFile::symLinkTarget(qt(folder / "tty"));
        QVERIFY(QFile::setPermissions(device, {}));
        Sink live(folder);
        // Root may open anything.
        live.setChildProcessModifier([] { std::ignore = getuid() == 0 ? setuid(65'534) : 0; });
        live.setWorkingDirectory({});
        live.begin({"serial@" + device + ":telosb", "--seconds", "0.3"});
        if (!live.waitForStarted())
            QSKIP("Only root can reach the program.");
        QVERIFY(live.waitForFinished());
        QCONTAINS(live.errors(), "permission is denied; join the dialout group");
    }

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
