#include "app/program.h"
#include "support/support.h"

#include <QDir>
#include <QImage>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QXmlStreamReader>

using namespace motelens;
using namespace motelens::test;

/// Runs the program itself, with no display.
class CommandTest : public QObject {
    Q_OBJECT

    Finished start(const QStringList& arguments, const QString& program = MOTELENS_PROGRAM) const {
        return runIn(folder_, arguments, program);
    }

    static QString scenario(const std::string& name) { return qt(sourcePath("scenarios/" + name + ".toml")); }

    Folder folder_;

private slots:
    void runWritesTheThreeFiles() {
        const Finished run = start({"run", scenario("tpsj-example"), "--out", "out", "--json"});
        QCOMPARE(run.errors, "");
        QCOMPARE(run.out, folder_.read("out/summary.json"));
        QVERIFY(folder_.read("out/results.csv").startsWith("P1.pressure,P1.time,P2.pressure,P2.time\n510,1,520,3\n"));
        QVERIFY(folder_.read("out/nodes.csv").startsWith("id,x,y,parent,depth,tx,rx,energy_j,alive,"));
        QCONTAINS(folder_.read("out/nodes.csv"), "\n0,20,30,,0,");
        const QJsonObject summary = QJsonDocument::fromJson(run.out.toUtf8()).object();
        for (const char* key : {"nodes", "links", "epochs", "strategy", "completeness", "max_node_transmissions",
                                "energy_j", "delay_epochs"})
            QVERIFY2(summary.contains(key), key);
        const QJsonObject frames = summary["transmissions"].toObject();
        QCOMPARE(frames["total"].toInt(), frames["setup"].toInt() + frames["query"].toInt() + frames["data"].toInt() +
                                              frames["control"].toInt());
        QCOMPARE(summary["rows"].toInt(), 6);
        QCOMPARE(summary["tpsj"]["injected"].toInt(), 1);
    }

    void theSameSeedGivesTheSameBytes() {
        for (const char* out : {"a", "b"})
            QCOMPARE(start({"run", scenario("failures"), "--out", out}).code, 0);
        for (const std::string name : {"results.csv", "nodes.csv", "summary.json"})
            QCOMPARE(folder_.read("a/" + name), folder_.read("b/" + name));
    }

    void eachQueryHasItsOwnFiles() {
        QCOMPARE(start({"run", scenario("aggregates"), "--out", "stages", "--set", "radio.range=10", "--set",
                        "faults.node_rate=0.03", "--missing", "missing.csv"})
                     .code,
                 0);
        QVERIFY(folder_.read("stages/results-2.csv").startsWith("ts,strip,AVG(humidity)\n70,0,"));
        QVERIFY(folder_.read("stages/partial.csv").count('\n') > 1);
        QCONTAINS(folder_.read("missing.csv"), "inputs arrived");
        QCOMPARE(start({"run", scenario("volcano"), "--out", "stages"}).code, 0);
        QCOMPARE(QDir(folder_.filePath("stages")).entryList(QDir::Files),
                 (QStringList{"nodes.csv", "results.csv", "summary.json"}));
    }

    void examplesAreCopiedAndReplaceNothing() {
        makeFolder(folder_ / "copies");
        folder_.write("copies/volcano.toml", "mine");
        QCONTAINS(start({"examples", "copies"}).out, "left 1 as found");
        QCOMPARE(folder_.read("copies/volcano.toml"), "mine");
        const Finished chart = start({"chart", "copies/tpsj-grid.toml", "--set", "epochs=30", "-o", "savings.svg"});
        QCOMPARE(chart.errors, "");
        QVERIFY2(chart.out.contains(QRegularExpression("tpsj +[0-9.]+% fewer")), qPrintable(chart.out));
    }

    void badInputExitsWith2() {
        for (const auto& [arguments, message] : std::vector<std::pair<QStringList, QString>>{
                 {{"run"}, "no file was given"},
                 {{"rnu", "x"}, "did you mean 'run'?"},
                 {{"run", "absent.toml"}, "absent.toml: cannot be read"},
                 {{"run", scenario("volcano"), "--jsno"}, "did you mean '--json'?"},
                 {{"explain", scenario("volcano"), "--query", "SELECT presure FROM sensors"},
                  "--query:1:8: unknown column"},
                 {{"render", scenario("volcano"), "--epoch", "120", "-o", "a.png"}, "0 to 119"},
                 {{"render", scenario("volcano"), "--epoch", "1", "-o", "a.gif"}, ".png, .svg or .pdf"},
                 {{"import", scenario("volcano"), "-o", "a.toml"}, "is a scenario already"}}) {
            const Finished run = start(arguments);
            QCONTAINS(run.errors, message);
            QCOMPARE(run.code, 2);
            QCOMPARE(run.out, "");
        }
        folder_.write("plain", "");
        QCOMPARE(start({"run", scenario("volcano"), "--out", "plain/sub"}).code, 1);
        QCOMPARE(start({}).code, 1);
    }

    void unreachableNodesAreNamed() {
        QCONTAINS(start({"run", scenario("tpsj-example"), "--set", "topology.removed=[[2,5]]"}).out,
                  "node 5 cannot reach the sink");
    }

    void renderDrawsEachFormat() {
        for (const QString ending : {"png", "svg", "pdf"})
            QCOMPARE(start({"render", scenario("volcano"), "--epoch", "12", "--heat", "pressure", "--surface", "--set",
                            "attributes.pressure.unit=<b>&", "-o", "v." + ending})
                         .code,
                     0);
        QCOMPARE(QImage(folder_.filePath("v.png")).size(), QSize(1200, 800));
        QVERIFY(folder_.read("v.pdf").startsWith("%PDF"));
        QString words;
        QXmlStreamReader svg(folder_.read("v.svg"));
        while (!svg.atEnd())
            words += svg.readNext() == QXmlStreamReader::Characters ? svg.text().toString() : "";
        QVERIFY(!svg.hasError());
        QCONTAINS(words, "Epoch 12");
        QCONTAINS(words, "pressure (<b>&)");

        QCOMPARE(start({"render", scenario("volcano"), "--epoch", "9..11", "--compare", "naive", "-o", "f.png"}).code,
                 0);
        QCOMPARE(QDir(folder_.path()).entryList({"f-*"}), (QStringList{"f-0009.png", "f-0010.png", "f-0011.png"}));
        QVERIFY(folder_.read("f-0009.png") != folder_.read("f-0010.png"));
    }

    void chartExportsItsPictureAndFigures() {
        for (const QString ending : {"png", "svg", "pdf", "csv"})
            QCOMPARE(start({"chart", scenario("volcano"), "-o", "c." + ending}).code, 0);
        QCONTAINS(folder_.read("c.svg"), "flooding");
        QCONTAINS(folder_.read("c.csv"),
                  QString("\ntpsj,83,%1,").arg(Outcome(example("volcano")).frames(Traffic::Query)));
    }

    void anExportedNetworkImportsAndRuns() {
        QCOMPARE(start({"export", scenario("animals"), "-o", "net.graphml"}).code, 0);
        QCONTAINS(start({"import", "net.graphml", "-o", "net.toml"}).out, "70 nodes");
        QCONTAINS(start({"run", "net.toml"}).out, "7,000; 100%");
    }

    void wiresharkDecodesTheCapture() {
        const QJsonObject summary = QJsonDocument::fromJson(start({"run", scenario("failures"), "--pcap", "air.pcap",
                                                                   "--json", "--set", "radio.payload=12"})
                                                                .out.toUtf8())
                                        .object();
        QVERIFY(folder_.read("air.pcap").startsWith("\x4d\x3c\xb2\xa1"));
        if (QStandardPaths::findExecutable("tshark").isEmpty())
            QSKIP("tshark is not installed.");
        const QStringList frames = start({"-r", "air.pcap", "-T", "fields", "-e", "wpan.frame_type", "-e",
                                          "wpan.fcs_ok", "-e", "frame.protocols"},
                                         "tshark")
                                       .out.split('\n', Qt::SkipEmptyParts);
        const qsizetype data = frames.filter(QRegularExpression("^0x0001\t(1|True)\twpan:data$")).size();
        QCOMPARE(data, summary["transmissions"]["total"].toInt());
        QCOMPARE(data + frames.filter(QRegularExpression("^0x0002\t(1|True)\twpan$")).size(), frames.size());
    }

    void theManualListsEverySetting() {
        QCOMPARE(qt(readText(sourcePath("docs/settings.md"), 1 << 20)), start({"settings"}).out);
    }
};

QTEST_GUILESS_MAIN(CommandTest)
#include "command_test.moc"
