#include "io/network_edits.h"
#include "io/scenario_file.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "support/support.h"

#include <QDir>

using namespace motelens;
using namespace motelens::test;

namespace {

const std::string commented = R"(# My network
format = 1   # keep this

[radio]      # first, for once
range = 1_0.50  # métres
  merge = true

[topology]
kind = 'grid'

# The relay dies
[[events]]
epoch = 5
fail = [
  1, # the relay
]

[[events]]
epoch = 9  # and comes back
recover = [1]
)";

SettingValue randomValue(const SettingInfo& setting, Random& random) {
    const double number = std::clamp<double>(random.below(50), setting.least, setting.greatest);
    switch (setting.type) {
    case SettingType::Flag:
        return random.chance(0.5);
    case SettingType::Integer:
        return static_cast<std::int64_t>(number);
    case SettingType::Number:
        return number;
    case SettingType::Choice:
        return setting.choices[random.below(static_cast<std::uint32_t>(setting.choices.size()))];
    case SettingType::NumberList:
        return Numbers(random.below(3), number);
    case SettingType::NameList:
        return Names{"a\"b", ""};
    case SettingType::NodeList:
        return NodeIds(random.below(3), NodeId{7});
    case SettingType::PairList:
        return NodePairs(random.below(2), {NodeId{1}, NodeId{2}});
    default:
        return std::string(std::array{"é # \\ \"\"\"", "two\nlines\"", "", "[x]\n= 1\n\t"}.at(random.below(4)));
    }
}

template <class Owner>
void changeOne(Owner& owner, const std::vector<Setting<Owner>>& settings, Random& random) {
    const Setting<Owner>& setting = settings[random.below(static_cast<std::uint32_t>(settings.size()))];
    setting.set(owner, random.chance(0.3) ? setting.get(Owner()) : randomValue(setting, random));
}

} // namespace

class ScenarioTest : public QObject {
    Q_OBJECT

private slots:
    void errors_data() {
        QTest::addColumn<QString>("message");
        for (const auto& [text, message] : std::vector<std::pair<const char*, const char*>>{
                 {"[radio]\nrnage = 5", "test.toml:5:9: unknown key 'radio.rnage'; did you mean 'radio.range'?"},
                 {"[raido]\nrange = 5", "test.toml:4:1: unknown key 'raido'; did you mean 'radio'?"},
                 {"epochs = 5", "unknown key 'topology.epochs'; did you mean 'epochs'?"},
                 {"[radio]\nloss = 1.5", "test.toml:5:8: radio.loss should be a number from 0 to 1, but is '1.5'"},
                 {"[radio]\nrange = \"far\"", "but is the text 'far'"},
                 {"[radio]\nmodel = \"cmsa\"", "did you mean 'csma'?"},
                 {"rows = 2.5", "should be a whole number"},
                 {"rows = 5000\ncolumns = 5000", "over the limit of 1000000 nodes"},
                 {"rows = ", "test.toml:4:8: not valid TOML"},
                 {"sink = 64", "test.toml:4:8: there is no node 64"},
                 {"file = 'nowhere.csv'", "test.toml:4:8: there is no file 'nowhere.csv'"},
                 {"[query]\nstrategy = 'tspj'", "test.toml:5:12: unknown strategy 'tspj'; did you mean 'tpsj'?"},
                 {"[query]\ntext = \"SELECT lite FROM sensors\"", "test.toml:5:16: unknown column"},
                 {"[query]\ntext = \"\"\"\nSELECT id\n  FROM sensor5\"\"\"", "test.toml:7:8: unknown table"},
                 {"[tables]\nfield = [1, 99]", "test.toml:5:9: there is no node 99"},
                 {"[[events]]\nfail = [1]", "test.toml:4:1: the event has no epoch"},
                 {"[[events]]\nepoch = 1\nfail = [0]", "test.toml:6:8: node 0 is the sink"},
                 {"[[events]]\nepoch = 1\ncut = [[0, 63]]", "there is no link between nodes 0 and 63"},
                 {"[[events]]\nepoch = 1\nfial = [1]", "did you mean 'events.0.fail'?"},
                 {"[attributes.x]\nkind = 'normal'", "there is already a column named 'x'"},
                 {"[attributes.v]\nkind = 'normal'\nresolution = 0.0001",
                  "test.toml:6:14: a generated attribute takes 2 bytes"}})
            QTest::newRow(text) << message;
    }

    void errors() {
        QFETCH(QString, message);
        QCONTAINS(errorOf([] { setUp(std::string("[topology]\nkind = 'grid'\n") + QTest::currentDataTag()); }),
                  message);
    }

    void formatAndTopologyAreRequired() {
        QCONTAINS(errorOf([] { parseScenario("", "a.toml"); }), "a.toml:1: a scenario begins with format = 1");
        QCONTAINS(errorOf([] { parseScenario("format = 2", "a.toml"); }), "this version of Motelens reads format 1");
        QCONTAINS(errorOf([] { setUp(""); }), "there is no topology");
        QCONTAINS(errorOf([] { parseScenario(QString("a.").repeated(100'000).toStdString() + "b = 1", "a.toml"); }),
                  "nested too deeply");
    }

    void overridesTakeTomlOrBareWords() {
        const Scenario scenario = parseScenario(commented, "a.toml",
                                                {"radio.model=CSMA", "radio.merge=false", "data.file=2024",
                                                 "query.text=SELECT a = 1", "tables.Field=[1,2]", "title=\"a b\""});
        QCOMPARE(scenario.radio.model, RadioModel::Csma);
        QCOMPARE(scenario.radio.merge, false);
        QCOMPARE((Names{scenario.data.file, scenario.query.text, scenario.tables.at(0).name, scenario.title}),
                 (Names{"2024", "SELECT a = 1", "Field", "a b"}));
        QCONTAINS(errorOf([] { parseScenario(commented, "a.toml", {"radio.los=1"}); }),
                  "--set radio.los: unknown key 'radio.los'; did you mean 'radio.loss'?");
        QCONTAINS(errorOf([] { parseScenario(commented, "a.toml", {"seed"}); }), "KEY=VALUE");
    }

    void savingTouchesOnlyWhatChanged() {
        Scenario scenario = parseScenario(commented, "a.toml");
        scenario.seed = 3;
        scenario.radio.range = Metres(12);
        scenario.radio.loss = 0.1;
        scenario.tpsj.once = true;
        scenario.events[1].epoch = Epoch(11);
        scenario.events.erase(scenario.events.begin());
        QCOMPARE(qt(scenarioText(scenario, commented)), R"(# My network
format = 1   # keep this
seed = 3

[radio]      # first, for once
range = 12  # métres
  merge = true
loss = 0.1

[topology]
kind = 'grid'

# The relay dies

[[events]]
epoch = 11  # and comes back
recover = [1]

[tpsj]
once = true
)");
    }

    void anyEditOfAnySpellingReadsBack() {
        const std::string dotted = "format = 1\nradio.range = 5\nradio . \"loss\" = 0.5 # é\nattributes.v.kind = "
                                   "'walk'\nattributes.v.min = 3\n[TOPOLOGY]\nRows = 3";
        const std::string inlined =
            "format = 1\nradio = { range = 5, loss = 0.5 }\ntree = {}\nevents = [{ epoch = 1, fail = "
            "[2] },\n  { epoch = 2, stop = true }]\n"
            "[attributes]\nv = { kind = 'walk' }\nw.kind = 'field'\n[tables]\n\"a b\" = [1]";
        const Names spellings{commented, qt(commented).replace("\n", "\r\n").toStdString(), "format = 1", dotted,
                              inlined};
        for (int seed = 0; seed < 400; ++seed) {
            Random random(seed, Stream::Layout);
            std::string text = spellings[static_cast<std::size_t>(seed) % spellings.size()];
            for (int save = 0; save < 3; ++save) {
                Scenario scenario = parseScenario(text, "a.toml");
                for (int change = 0; change < 6; ++change)
                    changeOne(scenario, scenarioSettings(), random);
                if (random.chance(0.5))
                    scenario.events.push_back({Epoch(random.below(9)), {NodeId{1}}});
                if (!scenario.events.empty())
                    changeOne(scenario.events[random.below(static_cast<std::uint32_t>(scenario.events.size()))],
                              eventSettings(), random);
                if (!scenario.events.empty() && random.chance(0.4))
                    scenario.events.erase(scenario.events.begin() +
                                          random.below(static_cast<std::uint32_t>(scenario.events.size())));
                if (random.chance(0.3))
                    scenario.attributes.push_back({"n" + std::to_string(save), Generator::Field});
                if (!scenario.attributes.empty())
                    changeOne(scenario.attributes.front(), attributeSettings(), random);
                if (!scenario.attributes.empty() && random.chance(0.3))
                    scenario.attributes.erase(scenario.attributes.begin());
                scenario.tables.resize(random.below(2), {"é t"});
                const std::string before = text;
                try {
                    text = scenarioText(scenario, text);
                } catch (const std::exception& error) {
                    QFAIL(qPrintable(QString("seed %1: %2\n").arg(seed).arg(error.what()) + qt(before)));
                }
                QVERIFY(sameScenario(parseScenario(text, "a.toml"), scenario));
                QVERIFY(!before.starts_with("# My") ||
                        (text.starts_with("# My network") && qt(text).contains("# The relay dies")));
                QVERIFY(before.find('\r') == std::string::npos || !qt(text).remove("\r\n").contains('\n'));
            }
        }
    }

    void anUneditedFileSavesByteForByte() {
        const Folder folder;
        const std::string bytes = "\xef\xbb\xbf" + qt(commented).replace("\n", "\r\n").trimmed().toStdString();
        const ScenarioFile file = ScenarioFile::open(folder.write("a.toml", bytes));
        file.saveAs(folder / "b.toml");
        QCOMPARE(folder.read("b.toml").toStdString(), bytes);
        QVERIFY(!file.changedOnDisk());
        folder.write("a.toml", commented);
        QVERIFY(file.changedOnDisk());
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, file.saveAs(folder / "no/such/folder.toml"));
    }

    void savingElsewhereKeepsFilesInReach() {
        const Folder folder;
        makeFolder(folder / "sub");
        folder.write("nodes.csv", "id,x,y\n0,0,0\n");
        const ScenarioFile moved =
            ScenarioFile::open(folder.write("a.toml", "format = 1\ntopology.file = 'nodes.csv'\n"))
                .saveAs(folder / "sub/a.toml");
        QCOMPARE(moved.scenario.topology.file, "../nodes.csv");
    }

    void deletingANodeForgetsIt() {
        Scenario scenario =
            parseScenario(commented, "a.toml", {"tables.t=[1,2]", "topology.added=[[1,63]]", "topology.sink=3"});
        edits::setNodes(scenario, edits::subset(Loader().topology(scenario)->nodes, {NodeId{1}, NodeId{3}}, false));
        QVERIFY(scenario.events.empty());
        QCOMPARE(scenario.tables[0].nodes, NodeIds{NodeId{2}});
        QCOMPARE(Loader().setup(scenario)->topology().size(), 62U);
    }

    void everyExampleRuns() {
        const QStringList files = QDir(qt(sourcePath("scenarios"))).entryList({"*.toml"});
        QVERIFY(files.size() > 5);
        const Folder folder;
        const Names standIns{"topology.file=" + folder.write("locs.txt", "1 0 0\n2 4 0\n"),
                             "data.file=" + folder.write("data.txt",
                                                         "2004-02-28 01:00:00 1 1 28 1 1 2\n2004-02-28 01:00:30 2 2 "
                                                         "29 1 1 2\n2004-02-28 01:00:30 2 1 20 50 1 2\n")};
        for (const QString& file : files) {
            const Outcome outcome(
                example(file.chopped(5).toStdString(), file.startsWith("intel-lab") ? standIns : Names()));
            QVERIFY2(outcome.summary.progress.rows > 0 && outcome.summary.setup->mainStage().fallbackReason.empty(),
                     qPrintable(file));
        }
    }
};

QTEST_GUILESS_MAIN(ScenarioTest)
#include "scenario_test.moc"
