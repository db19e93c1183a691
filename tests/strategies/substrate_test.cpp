#include "model/connectivity.h"
#include "run/route_study.h"
#include "strategies/substrate/layers.h"
#include "support/support.h"

#include <set>

using namespace motelens;
using namespace motelens::test;

namespace {

std::shared_ptr<const Setup> medium(int seed, Names settings = {}) {
    settings.push_back("seed=" + std::to_string(seed));
    return example("substrate-query-3", settings);
}

Sketch sketchAt(const std::shared_ptr<const Setup>& setup, Epoch epoch) {
    Simulation simulation(setup);
    Recipient nobody;
    do
        simulation.runEpoch(nobody);
    while (simulation.world().epoch() < epoch);
    Sketch sketch;
    for (const NodeIndex node : setup->topology().nodes.indices())
        simulation.world().program(node)->draw(sketch, node);
    return sketch;
}

Rows centralizedRows(const std::string& name, Names settings) {
    settings.emplace_back("query.strategy=centralized");
    return Outcome(example(name, settings)).rows();
}

std::size_t decisions(const Outcome& outcome, event::Decision::Kind kind) {
    return static_cast<std::size_t>(std::ranges::count(outcome.eventsOf<event::Decision>(), kind,
                                                       [](const auto& each) { return each.second.kind; }));
}

} // namespace

class SubstrateTest : public QObject {
    Q_OBJECT

private slots:
    void eachRootIsFurthestFromThoseBefore() {
        const auto setup = medium(1, {"substrate.trees=5"});
        const Sketch sketch = sketchAt(setup, Epoch(-1));
        const Connectivity graph(setup->topology().links);
        PerNode<std::uint32_t> score = graph.hopsFrom(setup->topology().sink);
        for (const Sketch::Layer& layer : substrate::layers::treeLayers) {
            const NodeIndex root{static_cast<std::uint32_t>(std::ranges::max_element(score) - score.begin())};
            const PerNode<std::uint32_t> hops = graph.hopsFrom(root);
            QCOMPARE(std::ranges::count(sketch.shapes, &layer, &Sketch::Shape::layer), 99);
            for (const Sketch::Shape& edge : sketch.shapes)
                QVERIFY(edge.layer != &layer || hops[edge.nodes[0]] == hops[edge.nodes[1]] + 1);
            std::ranges::transform(score, hops, score.begin(), std::plus());
        }
    }

    void threeTreesGiveShortPathsAndSpreadTheLoad() {
        double stretch = 0, loadOfOne = 0, loadOfThree = 0, frames = 0;
        constexpr int layouts = 9;
        for (int seed = 1; seed <= layouts; ++seed) {
            const RouteStudy three = studyRoutes(*medium(seed));
            QCOMPARE(three.pairs, 9900U);
            QCOMPARE(three.routings[0].pairs, 9900U);
            QCOMPARE(three.routings[1].pairs, 9900U);
            stretch += three.routings[0].stretch() / layouts;
            frames += three.framesASearch / layouts;
            loadOfThree += static_cast<double>(three.routings[0].busiest());
            loadOfOne += static_cast<double>(studyRoutes(*medium(seed, {"substrate.trees=1"})).routings[0].busiest());
        }
        QVERIFY2(stretch >= 1 && stretch <= 1.05, qPrintable(QString::number(stretch)));
        QVERIFY2(loadOfThree <= 0.65 * loadOfOne, qPrintable(QString::number(loadOfThree / loadOfOne)));
        QVERIFY2(frames <= 25, qPrintable(QString::number(frames)));
    }

    void repairRestoresWhatIsStillConnected() {
        std::map<std::string, double> working;
        double pairs = 0;
        for (int seed = 1; seed <= 9; ++seed) {
            for (const std::string mode : {"none", "tree", "l1", "l2", "ring"}) {
                const RepairStudy study = studyRepair(*medium(seed, {"substrate.repair=" + mode}), 0.16, 12);
                working[mode] += static_cast<double>(study.working);
                pairs += mode == "ring" ? static_cast<double>(study.pairs) : 0;
                QVERIFY(mode != "ring" || study.working == study.connected);
            }
        }
        QVERIFY(working["none"] < working["tree"] && working["tree"] < working["l2"] && working["l1"] < working["l2"] &&
                working["l2"] < working["ring"]);
        QVERIFY(working["l2"] / pairs >= 0.82);
    }

    void multicastAndJoiningInTheNetworkSaveFrames() {
        const auto data = [](const std::string& name, const Names& settings) {
            return Outcome(example(name, settings)).frames(Traffic::Data);
        };
        QVERIFY(data("substrate-query-2", {}) < data("substrate-query-2", {"substrate.multicast=false"}));
        const Names unmerged{"radio.merge=false", "topology.sink_at=corner"};
        Names naive = unmerged;
        naive.emplace_back("query.strategy=naive");
        QVERIFY(2 * data("substrate-neighbours", unmerged) < data("substrate-neighbours", naive));
        QVERIFY(data("substrate-query-3", {"query.strategy=base"}) <
                data("substrate-query-3", {"query.strategy=naive"}));
    }

    void thePhasesAreVisible() {
        const Outcome outcome(example("substrate-query-3", {"epochs=1"}), true);
        QStringList names;
        for (const auto& [time, phase] : outcome.eventsOf<event::PhaseBegan>())
            names << qt(phase.name);
        QCOMPARE(names.join(' '), "Tree Dissemination Summaries Initiation Computation Results Termination");
    }

    void aChangedAttributeLosesNoRowAndThePairsAreFoundAgain_data() {
        QTest::addColumn<QString>("strategy");
        for (const char* name : {"base", "ght", "innet"})
            QTest::newRow(name) << name;
    }

    void aChangedAttributeLosesNoRowAndThePairsAreFoundAgain() {
        QFETCH(QString, strategy);
        const Names settings{"query.text=SELECT r.id, r.ts, s.id, s.ts FROM sensors r, sensors s WHERE r.id < 20 AND "
                             "s.id > 50 AND r.sx = s.sx AND "
                             "r.pressure > s.pressure + 8 AND abs(r.ts - s.ts) <= 4",
                             "query.strategy=" + strategy.toStdString()};
        Outcome outcome(example("substrate-ranges", settings));
        QSAME_ROWS(outcome.rows(), centralizedRows("substrate-ranges", settings));
        QVERIFY(std::ranges::any_of(outcome.rows(), [](RowView row) { return row[2] == 70 && row[3] > 70; }));
        QCOMPARE(outcome.summary.count("substrate.rounds"), 2U);
        QCOMPARE(outcome.summary.count("substrate.open_nodes"), 0U);
    }

    void summariesFollowAttributesAndParents() {
        const auto setup = setUp(
            "topology = { node_table = \"id,x,y,zone\\n0,0,0,1\\n1,10,0,1\\n2,0,10,1\\n3,12,12,5\" }\n"
            "events = [{ epoch = 2, change = 'zone', nodes = [3], value = 9 }, { epoch = 4, cut = [[1, 3]] }]\n"
            "query = { strategy = 'base', text = 'SELECT p.light FROM sensors p, sensors q WHERE p.zone < q.zone' }");
        Simulation simulation(setup);
        const auto summariesAt = [&](int epoch) {
            for (Recipient nobody; simulation.world().epoch() < Epoch(epoch);)
                simulation.runEpoch(nobody);
            std::set<std::string> rows;
            for (const StateTable& table : simulation.world().tablesOf(NodeIndex())) {
                for (const auto& row : table.title.starts_with("Tree") ? table.rows : decltype(table.rows)())
                    rows.insert(row[0] + ": " + row[1]);
            }
            return rows;
        };
        QCOMPARE(summariesAt(1), (std::set<std::string>{"child 1: 1 to 5", "child 2: 1 to 1"}));
        QCOMPARE(summariesAt(2), (std::set<std::string>{"child 1: 1 to 9", "child 2: 1 to 1"}));
        QVERIFY(summariesAt(6).contains("child 2: 1 to 9"));
    }

    void aQueryThatStartsLaterFindsItsPairsMeanwhile() {
        const Names settings{"events=[{ epoch = 5, start = true }, { epoch = 60, stop = true }]"};
        Outcome outcome(example("substrate-neighbours", settings));
        const Sketch sketch = sketchAt(outcome.summary.setup, Epoch(30));
        QVERIFY(std::ranges::count(sketch.shapes, &substrate::layers::joinPaths, &Sketch::Shape::layer) > 100);
        QCOMPARE(outcome.summary.progress.completeness(), 1);
        QVERIFY(outcome.summary.progress.rows > 0);
    }

    void pairsThatDoNotFitAreJoinedAtTheSink() {
        for (const std::string strategy : {"innet", "ght"}) {
            const Names settings{"query.strategy=" + strategy,
                                 "mote.memory=" + std::string(strategy == "ght" ? "400" : "660"), "epochs=5"};
            Outcome outcome(example("substrate-query-2", settings));
            QSAME_ROWS(outcome.rows(), centralizedRows("substrate-query-2", settings));
            QCONTAINS(qt(summaryText(outcome.summary)), "joined at the sink, since they do not fit");
        }
        QCONTAINS(qt(example("substrate-query-2", {"mote.memory=200"})->mainStage().strategyText()),
                  "naive, since innet does not apply: its tables could take");
        Outcome crowded(setUp(
            "epochs = 2\ntopology = { kind = 'grid', rows = 20, columns = 20 }\nquery = { strategy = 'innet', text = "
            "'SELECT p.id FROM sensors p, sensors q WHERE p.id < q.id AND p.pressure > q.pressure + 20' }"));
        QCOMPARE(crowded.summary.progress.completeness(), 1);
        QCONTAINS(qt(summaryText(crowded.summary)), "joined at the sink, since a node has over 256 partners");
    }

    void initiationSucceedsOnALossyChannel() {
        for (const std::string strategy : {"innet", "ght"}) {
            const Outcome outcome(
                medium(1, {"radio.model=csma", "radio.loss=0.1", "query.strategy=" + strategy, "epochs=20"}));
            QCOMPARE(outcome.summary.progress.completeness(), 1);
            QVERIFY(2 * outcome.summary.count("substrate.pairs_in_network") > outcome.summary.count("substrate.pairs"));
        }
    }

    void congestionIsSignalledAndRoutedAround() {
        const Names busy{"radio.model=csma", "period=0.5", "radio.queue=4", "epochs=60"};
        const auto with = [&](const std::string& setting) {
            Names settings = busy;
            settings.push_back(setting);
            return example("substrate-query-2", settings);
        };
        QVERIFY(decisions(Outcome(with("substrate.detours=true"), true), event::Decision::Kind::Congestion) > 0);
        QCOMPARE(decisions(Outcome(with("substrate.detours=false"), true), event::Decision::Kind::Congestion), 0U);

        // Multipath uses more of the links, and no more frames.
        const auto linksAndFrames = [](const std::string& multipath) {
            const Outcome outcome(example("substrate-query-2", {"substrate.multicast=false", "epochs=10",
                                                                "substrate.multipath=" + multipath}),
                                  true);
            std::multiset<std::pair<NodeIndex, NodeIndex>> hops;
            for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
                if (frame.envelope.kind == MessageKind::Routed)
                    hops.emplace(frame.from, frame.envelope.to);
            }
            return std::pair(std::set(hops.begin(), hops.end()).size(), hops.size());
        };
        QVERIFY(linksAndFrames("true").first > linksAndFrames("false").first);
        QCOMPARE(linksAndFrames("true").second, linksAndFrames("false").second);
    }

    void failuresAreRepairedInSight() {
        const Outcome outcome(example("substrate-failures"), true);
        QVERIFY(decisions(outcome, event::Decision::Kind::Repair) > 0);
        QVERIFY(outcome.summary.count("substrate.repairs_made") > 0);
    }

    void rowWindowsGiveTheSameRows() {
        const Names query{"epochs=12", "query.text=SELECT r.id, r.ts, s.id, s.ts FROM sensors[PARTITION BY id ROWS 3] "
                                       "r, sensors[PARTITION BY id ROWS 2] s "
                                       "WHERE r.id < 25 AND s.id > 50 AND r.sx = s.sy + 5 AND r.pressure > s.pressure"};
        const Rows wanted = centralizedRows("substrate-query-3", query);
        QVERIFY(!wanted.empty());
        for (const std::string strategy : {"base", "yang07", "ght", "innet"}) {
            Names settings = query;
            settings.push_back("query.strategy=" + strategy);
            QSAME_ROWS(Outcome(example("substrate-query-3", settings)).rows(), wanted);
        }
    }
};

QTEST_GUILESS_MAIN(SubstrateTest)
#include "substrate_test.moc"
