#include "experiments/experiment_reader.h"
#include "experiments/run_report.h"
#include "experiments/statistics.h"
#include "experiments/sweep.h"
#include "io/scenario_reader.h"
#include "support/support.h"
#include "widgets/charts/experiment_charts.h"

#include <QDirIterator>
#include <QJsonDocument>
#include <QProcess>
#include <QRegularExpression>
#include <QXmlStreamReader>

#include <fmt/format.h>

using namespace motelens;
using namespace motelens::test;

namespace {

const std::string smallGrid = "format = 1\nepochs = 5\n[topology]\nkind = 'grid'\nrows = 3\ncolumns = 3\n";
const std::string byLoss = "seeds = 3\n[vary]\nquery.strategy = ['centralized', 'naive']\n"
                           "radio.loss = { from = 0, to = 0.3, step = 0.1 }\n";

/// A folder with a small scenario, in which the program is run.
struct Lab : Folder {
    explicit Lab(const std::string& experiment = byLoss) {
        write("grid.toml", smallGrid);
        plan(experiment);
    }

    void plan(const std::string& text) const { write("e.toml", "format = 1\nscenario = 'grid.toml'\n" + text); }
    SweepRecord record() const { return SweepRecord::of(readExperiment(*this / "e.toml")); }
    SweepResult sweep() const { return runSweep(record(), *this / "out"); }

    void start(const QString& command) {
        process.setWorkingDirectory(path());
        process.setProcessChannelMode(QProcess::MergedChannels);
        process.start(MOTELENS_PROGRAM, QProcess::splitCommand(command));
    }

    int run(const QString& command) {
        start(command);
        process.waitForFinished(300'000);
        said = process.readAll();
        return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
    }

    QString untimedRuns(const std::string& folder) const {
        return QString(read(folder + "/runs.csv")).remove(QRegularExpression(",[^,\n]*(?=\n)"));
    }

    QProcess process;
    QString said;
};

/// Of an SVG file that is well formed and holds no bitmap; nothing otherwise.
QStringList textsIn(const QByteArray& file) {
    QStringList texts;
    QXmlStreamReader svg(file);
    for (; !svg.atEnd() && svg.name() != u"image"; svg.readNext()) {
        if (svg.isStartElement() && svg.name() == u"text")
            texts << svg.readElementText();
    }
    return svg.atEnd() && !svg.hasError() ? texts : QStringList();
}

std::string onExample(const std::string& name, const std::string& rest) {
    return "format = 1\nscenario = '" + sourcePath("scenarios/" + name + ".toml") + "'\n" + rest;
}

} // namespace

class SweepTest : public QObject {
    Q_OBJECT

private slots:
    void intervalsMatchTheTables() {
        // Student's t at 97.5% is 12.7062 with one degree of freedom and 2.77645 with four.
        QNEAR(estimate({1, 3}).margin, 12.7062, 1e-4);
        const Estimate five = estimate({1, 2, null, 3, 4, 5});
        QCOMPARE(five.count, 5U);
        QCOMPARE(five.mean, 3.0);
        QNEAR(five.margin, 2.77645 * std::sqrt(0.5), 1e-5);
        QVERIFY(isNull(estimate({7}).margin) && isNull(estimate({}).mean));
        QCOMPARE(quartiles({4, 1, 3, 2}), (std::array{1.0, 1.75, 2.5, 3.25, 4.0}));
    }

    void badExperimentsAreRefusedBeforeAnyRun() {
        for (const auto& [text, complaint] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"[vary]\nradio.los = [0.1]", "e.toml:4:14: unknown key 'radio.los'; did you mean 'radio.loss'"},
                 {"[vary]\nradio.loss = []", "is empty"},
                 {"[vary]\nradio.loss = { from = 1, to = 0 }", "is empty"},
                 {"[vary]\nradio.loss = { from = 0, to = 1, step = 0 }", "step above 0"},
                 {"[vary]\nradio.loss = [0, 2]", "from 0 to 1"},
                 {"[vary]\nradio.loss = [0, 0.0]", "twice"},
                 {"[vary]\nquery.strategy = ['tpjs']", "unknown strategy"},
                 {"[vary]\nconstants.W = [1, 2]", "lacks 'constants.W'"},
                 {"[vary]\nsize = [{ topology.rows = 2 }]", "needs a label"},
                 {"seeds = 0", "seeds should be"},
                 {"seeds = 9000000000", "has over"},
                 {"sedes = 2", "did you mean 'seeds'"},
                 {"measures = ['transmisions.total']", "did you mean 'transmissions.total'"},
                 {"measures = ['rows + nothing.like_it']", "e.toml:3:13: unknown measure 'nothing.like_it'"},
                 {"measures = ['substrate.pairs']", "unknown measure 'substrate.pairs' for these strategies"},
                 {"measures = ['life.days']", "needs lifetime.run = true"},
                 {"study = 'routes'\nmeasures = ['gpsr.hop']", "did you mean 'gpsr.hops'"},
                 {"study = 'route'", "did you mean 'routes'"},
                 {"[vary]\nepochs = { from = 1, to = 400 }\nperiod = { from = 1, to = 400 }",
                  "over 100000 combinations"},
                 {"[[charts]]\nkind = 'heatmap'\ny = 'path'", "did you mean 'paths'"},
                 {"[[charts]]\ny = 'rows'\nx = 'radio.loss'", "is not varied"},
                 {"[[charts]]\nkind = 'load'\nname = '../up'", "that of its files"}}) {
            const Lab lab(text);
            QCONTAINS(errorOf([&] { lab.sweep(); }), complaint);
            QVERIFY(!QFile::exists(qt(lab / "out")));
        }
    }

    void aRunIsWhatTheScenarioGivesAlone() {
        const Lab lab;
        const Findings findings = lab.sweep().findings;
        const Outcome alone(setUp(smallGrid.substr(11), {"query.strategy=naive", "radio.loss=0.3", "seed=2"}));
        const auto frames = static_cast<double>(alone.summary.totals.frames.total());
        QCOMPARE(findings.sample(7, 0)[1], frames);
        QCONTAINS(lab.read("out/runs.csv"), QString("\nnaive,0.3,2,naive,%1,").arg(frames));
        QVERIFY(
            lab.read("out/summary.csv").startsWith("query.strategy,radio.loss,measure,n,mean,sd,ci95_low,ci95_high\n"));
    }

    void jobsAndShardsGiveTheSameRuns() {
        Lab lab;
        QCOMPARE(lab.run("sweep e.toml --out one --jobs 1"), 0);
        QCOMPARE(lab.untimedRuns("one").count('\n'), 25);
        QCOMPARE(lab.run("sweep e.toml --out two --jobs 2"), 0);
        QCOMPARE(lab.untimedRuns("two"), lab.untimedRuns("one"));
        for (const int shard : {1, 2, 3})
            QCOMPARE(lab.run(QString("sweep e.toml --out s%1 --shard %1/3").arg(shard)), 0);
        QCOMPARE(lab.run("merge s3 s1 s2 --out all"), 0);
        QCOMPARE(lab.untimedRuns("all"), lab.untimedRuns("one"));
        QCOMPARE(lab.read("all/summary.csv"), lab.read("one/summary.csv"));
        QCOMPARE(lab.run("sweep e.toml --out all"), 0);
        QCONTAINS(lab.said, "24 reused");

        lab.write("grid.toml", smallGrid + "spacing = 12\n");
        QCOMPARE(lab.run("sweep e.toml --out s2 --shard 2/3"), 0);
        lab.write("s3/journal.jsonl", "");
        QCOMPARE(lab.run("merge s1 s2 s3 --out bad"), 2);
        for (const char* fault : {"s2: does not match s1", "missing: shard 2/3", "s3: shard 3/3 lacks 8 runs"})
            QCONTAINS(lab.said, fault);
        QVERIFY(!QFile::exists(qt(lab / "bad")));
    }

    void aKilledSweepResumes() {
        Lab lab("seeds = 100\n[set]\nepochs = 300\nradio.loss = 0.1\n");
        lab.start("sweep e.toml --out killed --jobs 1");
        QVERIFY(QTest::qWaitFor([&] { return QFileInfo(qt(lab / "killed/journal.jsonl")).size() > 3000; }, 60'000));
        lab.process.kill();
        lab.process.waitForFinished();
        lab.write("killed/journal.jsonl", lab.read("killed/journal.jsonl").chopped(20).toStdString());
        QCOMPARE(lab.run("sweep e.toml --out killed"), 0);
        QVERIFY2(!lab.said.contains("(0 reused") && !lab.said.contains("(100 reused"), qPrintable(lab.said));
        QCOMPARE(lab.run("sweep e.toml --out whole"), 0);
        QCOMPARE(lab.untimedRuns("killed"), lab.untimedRuns("whole"));
        QCOMPARE(lab.run("sweep e.toml --out killed"), 0);
        QCONTAINS(lab.said, "(100 reused");
    }

    void onlyRunsThatStillHoldAreReused() {
        const Lab lab("seeds = 2\n[set]\ndata.file = 'd.csv'\n[vary]\nradio.loss = [0]\n");
        lab.write("d.csv", "epoch,id,t\n0,1,5\n");
        QCOMPARE(lab.sweep().progress.reused, 0U);
        lab.plan("seeds = 3\nmeasures = ['rows']\n[set]\ndata.file = 'd.csv'\n[vary]\nradio.loss = [0.1, 0]\n");
        lab.write("grid.toml", smallGrid + "# A comment changes nothing.\n");
        QCOMPARE(lab.sweep().progress.reused, 2U);
        lab.write("d.csv", "epoch,id,t\n0,1,6\n");
        QCOMPARE(lab.sweep().progress.reused, 0U);
        lab.write("grid.toml", smallGrid + "[[events]]\nepoch = 1\nfail = [2]\n");
        QCOMPARE(lab.sweep().progress.reused, 0U);
    }

    void aFailedRunDoesNotStopTheRest() {
        Lab lab("seeds = 1\n[vary]\ntopology.sink = [99, 0]\n");
        QCOMPARE(lab.run("sweep e.toml --out out"), 1);
        QCONTAINS(lab.said, "the run with topology.sink = 99, seed 1 failed");
        QCONTAINS(lab.read("out/summary.csv"), "\n99,completeness,0,,,,\n");
        QCONTAINS(lab.read("out/summary.csv"), "\n0,completeness,1,1,,,\n");
    }

    void savingsArePairedBySeed() {
        const Lab lab(byLoss + "[[charts]]\nx = 'radio.loss'\ny = 'transmissions.data + retries'\n"
                               "saving_over = { query.strategy = 'centralized' }\n");
        const Findings findings = lab.sweep().findings;
        const ChartData chart = chartOf(findings, findings.experiment->charts[0]);
        QCOMPARE(chart.series.size(), 1U);
        QCOMPARE(chart.series[0].positions, (Numbers{0, 0.1, 0.2, 0.3}));
        Numbers savings;
        for (std::size_t seed = 0; seed < 3; ++seed)
            savings.push_back(1 - findings.sample(7, 0)[seed] / findings.sample(3, 0)[seed]);
        QCOMPARE(chart.series[0].values[3], estimate(savings).mean);
        QCOMPARE(findings.experiment->pointOf(chart.series[0].runs[3]), 7U);
    }

    void aSeriesCanHaveItsOwnMeasure() {
        const Lab lab(byLoss +
                      "[[charts]]\nx = 'radio.loss'\ny = 'nodes'\ny_for = { query.strategy.naive = 'epochs' }\n");
        const Findings findings = lab.sweep().findings;
        const ChartData chart = chartOf(findings, findings.experiment->charts[0]);
        QCOMPARE(chart.series[0].values, Numbers(4, 9));
        QCOMPARE(chart.series[1].values, Numbers(4, 5));
    }

    void chartsAreVectorsWithTheUsersTextAsText() {
        const Lab lab;
        ChartData data{"<b>A</b> & B",         "x", "y", {}, {{"<i>s", {}, {0, 10, 1000}, {1, 2, 3}, {0, 1, 100}}},
                       ChartData::Kind::Lines, true};
        data.logValues = true;
        const PictureFormat column = picturePresets.front().format;
        for (const char* name : {"c.svg", "c.png", "c.csv"})
            exportChart(lab / name, data, column);
        const QStringList texts = textsIn(lab.read("c.svg"));
        for (const char* text : {"<b>A</b> & B", "<i>s", "y, 0 drawn at 0.1", "1,000"})
            QVERIFY2(texts.contains(text), qPrintable(texts.join('|')));
        QCOMPARE(QImage(qt(lab / "c.png")).size(), QSize(1000, 750));
        QCONTAINS(lab.read("c.csv"), "\n<i>s,3,1000,900,1100\n");
    }

    void longTitlesWrapAtColumnWidth() {
        const Lab lab;
        const std::string title = "Transmissions in the whole run of the network (frames)";
        for (const auto kind : {ChartData::Kind::StackedBars, ChartData::Kind::GroupedBars}) {
            const ChartData data{title, title, title, {"centralized", "tpsj"}, {{"data", {}, {8030, 1323}}}, kind};
            exportChart(lab / "c.svg", data, picturePresets.front().format);
            QCOMPARE(lab.read("c.svg").count("(frames)"), 3);
        }
    }

    void everyCategoryIsLabelled() {
        const Lab lab;
        for (const auto kind : {ChartData::Kind::StackedBars, ChartData::Kind::GroupedBars}) {
            for (const int count : {3, 8, 20}) {
                ChartData data{.series = {{"", {}, Numbers(static_cast<std::size_t>(count), 1)}}, .kind = kind};
                for (int index = 0; index < count; ++index)
                    data.categories.push_back("<i>strategy" + std::to_string(index));
                exportChart(lab / "c.svg", data, picturePresets.front().format);
                QCOMPARE(textsIn(lab.read("c.svg")).filter("<i>strategy").size(), count);
            }
        }
    }

    void aLongLegendLeavesRoomForTheData() {
        const Lab lab;
        ChartData data{.kind = ChartData::Kind::Lines};
        for (int index = 0; index < 500; ++index)
            data.series.push_back({"node " + std::to_string(index), {}, {0, 1}, {0, 1}});
        exportChart(lab / "c.svg", data, picturePresets.front().format);
        const QStringList texts = textsIn(lab.read("c.svg"));
        const qsizetype named = texts.filter("node ").size();
        QVERIFY(named > 5 && named < 40);
        QVERIFY(texts.contains(QString("and %1 more").arg(500 - named)));
    }

    void aHeatmapHasEachNodeInItsPlace() {
        const Lab lab("seeds = 1\n[set]\ntopology.columns = 4\n[[charts]]\nkind = 'heatmap'\ny = 'received'\n");
        const Findings findings = lab.sweep().findings;
        const ChartData chart = chartOf(findings, findings.experiment->charts[0]);
        const Outcome alone(setUp(smallGrid.substr(11), {"topology.columns=4"}));
        QCOMPARE(chart.series[0].columns, 4U);
        // Ids run from the south, and cells from the north.
        Numbers received;
        for (const std::uint32_t id : {8U, 9U, 10U, 11U, 4U, 5U, 6U, 7U, 0U, 1U, 2U, 3U})
            received.push_back(static_cast<double>(alone.node(id).counters.received));
        QCOMPARE(chart.series[0].values, received);
        writeCharts(findings, lab / "out", picturePresets.front().format);
        QVERIFY(textsIn(lab.read("out/charts/chart-1.svg")).contains("Frames received"));
        QCONTAINS(lab.read("out/charts/chart-1.csv"), QString("\n,3,1,%1,").arg(received[8]));
    }

    void studiesGiveWhatTheirCommandsDo() {
        for (const auto& [example, experiment, command, measure] : std::initializer_list<std::array<std::string, 4>>{
                 {"overlay-failures", "", "run", "life.added_cycles"},
                 {"substrate-query-3", "study = 'routes'\n", "routes", "ght.busiest"},
                 {"substrate-query-3", "study = 'repair'\nset.faults.node_rate = 0.2\n", "routes --fail 20 --trials 40",
                  "frames_a_working_pair"}}) {
            Lab lab;
            lab.write("e.toml",
                      onExample(example, fmt::format("seeds = [2]\nmeasures = ['{}']\n{}", measure, experiment)));
            QCOMPARE(lab.run(qt(command + " --json --set seed=2 \"" + sourcePath("scenarios/" + example) + ".toml\"")),
                     0);
            QJsonValue figure = QJsonDocument::fromJson(lab.said.toUtf8()).object();
            for (const QString& key : qt(measure).split('.'))
                figure = QJsonValue(figure[key]);
            QVERIFY(figure.toDouble() > 0);
            QCOMPARE(lab.sweep().findings.sample(0, 0), Numbers{figure.toDouble()});
        }
    }

    void everyMeasureOfAnExampleIsKnownBeforeItRuns() {
        for (const QString& name : QDir(qt(sourcePath("scenarios"))).entryList({"*.toml"})) {
            if (name.startsWith("intel-lab"))
                continue;
            const Scenario scenario = readScenario(sourcePath("scenarios/" + name.toStdString()), {});
            Loader loader;
            QStringList known;
            for (const std::string& measure : measuresOf(loader.setup(scenario), Study::Simulation, true))
                known << qt(measure);
            const QJsonObject report =
                reportRun(scenario, {.measures = {"lower_bound"}}, loader, {}).value_or(QJsonObject());
            QVERIFY(known.contains("rows"));
            QCOMPARE(report["figures"].toObject().keys(), known);
        }
    }

    void casesThatDifferOnlyInLabelShareTheirRuns() {
        const Lab lab("seeds = 2\n[vary]\nc = [{ label = 'a', radio.loss = 0.2 }, { label = 'b', radio.loss = 0 },"
                      "{ label = 'c', radio.loss = 0.2 }]\n");
        const SweepResult result = lab.sweep();
        QCOMPARE(result.progress.ended, 6U);
        QCOMPARE(lab.read("out/journal.jsonl").count('\n'), 4);
        QCOMPARE(result.findings.sample(2, 0), result.findings.sample(0, 0));
        QVERIFY(result.findings.sample(1, 0) != result.findings.sample(0, 0));
        QCOMPARE(lab.sweep().progress.reused, 6U);
    }

    void namesStayTextInTablesChartsAndSlurmScripts() {
        Lab lab(
            "seeds = 1\n[vary]\n'=f' = [{ label = '=1+1', radio.loss = 0 }, { label = '<b>$(x)', radio.loss = 0.1 }]\n"
            "[[charts]]\nkind = 'bars'\nx = '=f'\ny = 'rows'\n");
        // Stands in for Slurm, and runs each script at once.
        lab.write("sbatch", "#!/bin/sh\nfor script; do :; done\nSLURM_ARRAY_TASK_ID=1 sh \"$script\" >&2 && echo 7\n");
        QFile::setPermissions(qt(lab / "sbatch"), QFile::ReadOwner | QFile::ExeOwner);
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("PATH", lab.path() + ':' + environment.value("PATH"));
        lab.process.setProcessEnvironment(environment);
        const std::string out = "it's $(touch ran); `touch ran` %j";
        QCOMPARE(lab.run(qt("sweep e.toml --slurm --shards 1 --out \"" + out + '"')), 0);
        QVERIFY(!QFile::exists(qt(lab / "ran")));
        for (const char* table : {"/runs.csv", "/summary.csv", "/charts/chart-1.csv"}) {
            QCONTAINS(lab.read(out + table), "'=f,");
            QCONTAINS(lab.read(out + table), "'=1+1,");
        }
        QVERIFY(textsIn(lab.read(out + "/charts/chart-1.svg")).contains("<b>$(x)"));
    }

    void thePapersAreRedrawn() {
        Lab lab;
        QCOMPARE(QProcess::execute("cp", {"-r", qt(sourcePath("scenarios")), lab.path()}), 0);
        const std::string trace = publicData("intel-lab/data_epochs_0-2880.txt");
        if (!trace.empty()) {
            makeFolder(lab / "scenarios/intel-lab");
            QFile::link(qt(trace), qt(lab / "scenarios/intel-lab/data.txt.gz"));
            QFile::link(qt(publicData("intel-lab/mote_locs.txt")), qt(lab / "scenarios/intel-lab/mote_locs.txt"));
        }
        qputenv("MOTELENS", MOTELENS_PROGRAM);
        QProcess redraw;
        redraw.start(qt(lab / "scenarios/papers/redraw"), {qt(lab / "out"), "--seeds", "1"});
        QVERIFY(redraw.waitForFinished(500'000));
        const QString complaints = redraw.readAllStandardError();
        QVERIFY2(redraw.exitCode() == 0 && !complaints.contains("motelens: "), qPrintable(complaints));
        // Each picture in the manual is one of those drawn.
        QStringList drawn;
        for (QDirIterator files(qt(lab / "out"), {"*.png"}, QDir::Files, QDirIterator::Subdirectories);
             files.hasNext();) {
            const QString paper = files.next().section('/', -3, -3).section('-', 0, 0);
            drawn << paper + '-' + files.fileName();
        }
        const QStringList shown = QDir(qt(sourcePath("docs/papers"))).entryList(QDir::Files);
        QVERIFY(shown.size() > 25);
        for (const QString& picture : shown)
            QVERIFY2(drawn.contains(picture) || (!QFile::exists(qt(lab / "scenarios/intel-lab")) &&
                                                 picture.contains(QRegularExpression("substrate-figure-[78]"))),
                     qPrintable(picture));
    }

    void theExampleRunsWithoutAWord() {
        Lab lab;
        QCOMPARE(lab.run(qt("sweep \"" + sourcePath("scenarios/experiments/loss.experiment.toml") +
                            "\" --out out --seeds 1")),
                 0);
        QCOMPARE(lab.said, "12 runs (0 reused, 0 failed) in out\n");
        QCOMPARE(QDir(qt(lab / "out/charts")).entryList({"*.pdf"}).size(), 7);
    }
};

QTEST_MAIN(SweepTest)
#include "sweep_test.moc"
