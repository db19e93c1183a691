#include "model/connectivity.h"
#include "net/channel.h"
#include "net/codec.h"
#include "support/support.h"

#include <set>

using namespace motelens;
using namespace motelens::test;
using std::chrono::microseconds;

namespace {

/// Every node sends the sink a six-byte tuple each epoch.
std::shared_ptr<const Setup> line(int nodes, Names overrides) {
    overrides.insert(overrides.begin(), "topology.nodes=" + std::to_string(nodes));
    return setUp("[topology]\nkind='line'\nspacing=12\n[query]\nstrategy='centralized'\ntext='SELECT id, ts, light "
                 "FROM sensors'",
                 overrides);
}

/// The share of 37-byte frames from node 1 that node 0 gets while so many equally strong ones overlap them.
double survivalAmong(std::uint32_t interferers) {
    std::vector<DirectedLink> all;
    for (std::uint32_t sender = 1; sender <= 1 + interferers; ++sender)
        all.push_back({NodeIndex{sender}, {NodeIndex{0}}});
    const Links links(2 + interferers, all);
    Channel channel(2 + interferers, 0, Random(1, Stream::Radio));
    int arrived = 0;
    for (int trial = 0; trial < 4000; ++trial) {
        const Time start(std::chrono::seconds(1) * trial);
        const Time end = start + Channel::airtime(31);
        for (const DirectedLink& each : all)
            channel.begin(links, start, end, each.from, NodeIndex{0}, false);
        for (const DirectedLink& each : all) {
            channel.end(links, end, each.from);
            arrived += channel.outcome(links, each.from, links.from(each.from)[0]) ? 0 : 1;
        }
    }
    return arrived / 4000.0;
}

} // namespace

class NetworkTest : public QObject {
    Q_OBJECT

private slots:
    void numbersAndEpochsSurviveTheCodec() {
        for (const Value value : {0.0, -1.0, 27.5, 19.9884, 1.0 / 3, -1e300, 9007199254740993.0, null}) {
            Bytes bytes;
            ByteWriter(bytes).number(value);
            ByteReader in(bytes);
            QVERIFY(sameValue(in.number(), value) && in.done());
            QVERIFY_THROWS_EXCEPTION(MalformedMessage, ByteReader(ByteView(bytes).first(bytes.size() - 1)).number());
        }
        for (const std::int64_t epoch : {-5, 0, 65'535, 65'536, 200'000}) {
            Bytes bytes;
            ByteWriter out(bytes);
            writeEpoch(out, Epoch(epoch));
            ByteReader in(bytes);
            QCOMPARE(readEpoch(in, Epoch(epoch + 40'000)), Epoch(epoch));
        }
    }

    void aSelectionOnAColumnThatIsNotThereIsMalformed() {
        Schema schema;
        schema.columns.resize(2);
        Bytes bytes;
        ByteWriter out(bytes);
        writeExprs(out, {Expr::read(Side::First, ColumnIndex{2})}, schema);
        ByteReader in(bytes);
        QVERIFY_THROWS_EXCEPTION(MalformedMessage, readExprs(in, schema));
    }

    void framesAreCountedAsEncoded() {
        // Ten nodes in a line: the one at depth d carries 10 - d tuples.
        for (const auto& [settings, frames] :
             {std::pair(Names{"radio.merge=false"}, 45U),
              {{}, 4 * 1U + 4 * 2 + 3},
              {{"radio.payload=6"}, 45U},
              {{"radio.payload=5"}, 2 * 45U},
              {{"query.strategy=naive", "query.text=SELECT MAX(light) FROM sensors"}, 9U}}) {
            const Outcome outcome(line(10, settings));
            QCOMPARE(outcome.frames(Traffic::Data), 100 * frames);
            QCOMPARE(outcome.frames(Traffic::Control), 0U);
            QCOMPARE(outcome.summary.progress.completeness(), 1);
        }
    }

    void firstTreeIsShortestHopWithLowestIds() {
        for (const std::string loss : {"0", "0.4"}) {
            const auto setup = setUp("epochs=1\n[topology]\nkind='random'\nnodes=200\nsink=17", {"radio.loss=" + loss});
            const Topology& topology = setup->topology();
            const auto hops = Connectivity(topology.links).hopsFrom(topology.sink);
            Simulation simulation(setup);
            Recipient nobody;
            simulation.runEpoch(nobody);
            for (const NodeIndex node : topology.nodes.indices()) {
                const auto nearer = std::ranges::find_if(
                    topology.links.from(node), [&](const Link& link) { return hops[link.to] + 1 == hops[node]; });
                QCOMPARE(reportOn(simulation.world(), node).status.parent, node == topology.sink ? noNode : nearer->to);
            }
        }
    }

    void heartbeatsGoOnlyFromSilentNodes() {
        for (const std::string strategy : {"naive", "tpsj", "flooding"}) {
            const Outcome outcome(
                line(6, {"query.strategy=" + strategy, "query.text=SELECT p.id FROM sensors p, sensors q WHERE p.light "
                                                       "< 0 AND q.light < 0 AND window(p.ts, q.ts, 3)"}));
            QCOMPARE(outcome.frames(Traffic::Control), 5 * 10U);
            QCOMPARE(outcome.frames(Traffic::Data), 0U);
        }
    }

    void lossCostsTheExpectedRetries() {
        // A frame is sent until it arrives, and under csma until its acknowledgement does too.
        for (const auto& [model, attempts] : {std::pair("ideal", 1 / 0.8), {"csma", 1 / 0.64}}) {
            Outcome outcome(line(2, {"epochs=20000", "radio.loss=0.2", std::string("radio.model=") + model}));
            QNEAR(static_cast<double>(outcome.frames(Traffic::Data)) / 20'000, attempts, 0.02);
            QCOMPARE(outcome.rows().size(), 40'000U);
        }
        const Outcome once(line(2, {"epochs=20000", "radio.loss=0.5", "radio.retries=1", "tree.repair=false"}));
        QNEAR(static_cast<double>(once.summary.totals.dropped[DropCause::NoAck]) / 20'000, 0.25, 0.02);
        QCOMPARE(once.summary.progress.rows + once.summary.totals.dropped.total(), 40'000U);
    }

    void measuredLinksAreAsymmetric() {
        const Outcome outcome(setUp(
            "epochs=10000\n[topology]\nlink_table='''\n0 1 1.0\n1 0 0.5\n'''\n[query]\ntext='SELECT id FROM sensors'"));
        QNEAR(static_cast<double>(outcome.frames(Traffic::Data)) / 10'000, 2, 0.05);
    }

    void parentsAreChosenByLinkQuality() {
        const Outcome outcome(setUp(
            "[radio]\nmodel='csma'\n[topology]\nlink_table='''\n0 1 1\n1 0 1\n1 2 1\n2 1 1\n0 2 0.4\n2 0 0.4\n'''"));
        QCOMPARE(outcome.node(2).status.parent, NodeIndex{1});
    }

    void csmaKeepsTheStandardsTiming() {
        const Outcome outcome(line(2, {"radio.model=csma", "radio.payload=5", "epochs=300"}), true);
        const auto acks = outcome.eventsOf<event::AckSent>();
        std::set<std::int64_t> backoffs;
        Time lastAck;
        for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
            if (frame.envelope.kind != MessageKind::Tuples)
                continue;
            // 6 bytes of preamble, 13 of headers, 2 of fragment number and 3 of data, at 32 us each.
            QCOMPARE(frame.airtime, microseconds(24 * 32));
            if (frame.fragment == 1) {
                // After the ack and a short gap: some backoff periods, an assessment and a turnaround.
                const auto wait = time - lastAck - microseconds(11 * 32 + 192 + 128 + 192);
                QCOMPARE(wait % microseconds(320), Duration());
                backoffs.insert(wait / microseconds(320));
            }
            lastAck = std::ranges::upper_bound(acks, time, {}, [](const auto& ack) { return ack.first; })->first;
            QCOMPARE(lastAck - time, frame.airtime + microseconds(192));
        }
        QCOMPARE(backoffs, (std::set<std::int64_t>{0, 1, 2, 3, 4, 5, 6, 7}));
    }

    void interferenceFollowsTheErrorCurve() {
        QCOMPARE(survivalAmong(0), 1);
        QNEAR(survivalAmong(1), 0.953, 0.015);
        QNEAR(survivalAmong(2), 0.007, 0.005);
    }

    /// The figures are those of ns-3 3.37's lr-wpan on the same tree with 31-byte frames, as means of five seeds.
    void deliveryUnderLoadIsLikeNs3s() {
        for (const auto& [period, delivered] : {std::pair("1", 0.999),
                                                {"0.5", 0.991},
                                                {"0.33", 0.960},
                                                {"0.25", 0.895},
                                                {"0.2", 0.805},
                                                {"0.15", 0.678},
                                                {"0.12", 0.591}}) {
            double mean = 0;
            for (int seed = 1; seed <= 5; ++seed) {
                const Outcome outcome(setUp(
                    "epochs=40\n[topology]\nkind='grid'\n[radio]\nmodel='csma'\nmerge=false\n[tree]\nrepair=false\n["
                    "attributes]\n"
                    "a.kind='uniform'\nb.kind='uniform'\nc.kind='uniform'\nd.kind='uniform'\ne.kind='uniform'\nf.kind='"
                    "uniform'\ng.kind='uniform'",
                    {std::string("period=") + period, "seed=" + std::to_string(seed), "query.strategy=centralized"}));
                mean += static_cast<double>(outcome.summary.progress.rows - 40) / (40 * 63) / 5;
            }
            QNEAR(mean, delivered, 0.05);
        }
    }

    void everyLostReadingHasACause() {
        Outcome outcome(setUp("epochs=60\nperiod=0.05\n[topology]\nkind='grid'\n[radio]\nmodel='csma'\nmerge="
                              "false\nqueue=4\n[tree]\nbuffer=4\n[[events]]\nepoch=30\nfail=[2,9]"),
                        true);
        const Setup& setup = *outcome.summary.setup;
        std::set<std::pair<Epoch, NodeId>> accounted;
        for (const auto& [time, drop] : outcome.eventsOf<event::Dropped>()) {
            if (drop.envelope.kind == MessageKind::Tuples)
                accounted.insert(
                    setup.mainStage().network.query->tuples.identify(drop.message, setup.calendar().epochAt(time)));
        }
        QVERIFY(outcome.summary.totals.dropped[DropCause::QueueFull] > 0 &&
                outcome.summary.totals.dropped[DropCause::NodeFailed] > 0);
        for (const auto& row : outcome.rows())
            accounted.emplace(Epoch(std::llround(row[1])), static_cast<NodeId>(row[0]));
        QCOMPARE(accounted.size(), outcome.summary.progress.exactRows);
    }

    void energyIsCurrentTimesTime() {
        const Outcome outcome(line(2, {"mote.platform=telosb", "period=10", "epochs=1000", "mote.duty_cycle=0.02"}));
        const EnergyByUse used = outcome.node(1).energy;
        // A thousand frames of 25 bytes and as many acks of 11, at 32 us a byte and 3 V.
        QNEAR(used[EnergyUse::Transmit].count(), 1000 * 25 * 32e-6 * 17.4e-3 * 3, 2e-4);
        QNEAR(used[EnergyUse::Receive].count(), 1000 * 11 * 32e-6 * 19.7e-3 * 3, 3e-4);
        QNEAR(used[EnergyUse::Listen].count(), 10'000 * 0.02 * 19.7e-3 * 3, 0.01);
        QNEAR(used[EnergyUse::Sleep].count(), 10'000 * (0.0051e-3 + 0.98 * 0.02e-3) * 3, 0.001);
        QCOMPARE(outcome.summary.energy.total(), used.total());
    }

    void batteriesRunOutWhenProjected() {
        const Outcome early(line(5, {"mote.battery=1", "epochs=20"}));
        const Outcome whole(line(5, {"mote.battery=1", "epochs=2000"}));
        const auto [time, death] = whole.eventsOf<event::PowerChanged>().front();
        QVERIFY(death.batteryEmpty);
        QCOMPARE(death.node, early.summary.firstToDie);
        QNEAR(Seconds(time.time_since_epoch()).count(), early.summary.lifetime->count(), 2);
        QVERIFY(whole.node(0).alive);
    }

    void aCutOffNodeHoldsItsReadings() {
        for (const std::string model : {"ideal", "csma"}) {
            const Outcome outcome(
                line(5, {"radio.model=" + model, "events=[{epoch=10, cut=[[1,2]]}, {epoch=60, restore=[[1,2]]}]"}));
            QCOMPARE(outcome.summary.progress.completeness(), 1);
            QVERIFY(outcome.summary.mostDelayEpochs > 49);
        }
    }

    void aNodeThatComesBackCatchesUp() {
        for (const std::string model : {"ideal", "csma"}) {
            const Outcome outcome(
                line(4, {"radio.model=" + model, "events=[{epoch=10, fail=[3]}, {epoch=30, recover=[3]}]"}));
            QCOMPARE(outcome.summary.progress, (Progress{380, 380, 380}));
        }
    }

    void treesHealWithNoLastingLoops() {
        for (int seed = 1; seed <= 60; ++seed) {
            const Outcome outcome(setUp("epochs=70\n[topology]\nkind='random'\nnodes=60\ndegree=6\n[faults]\nnode_rate="
                                        "0.002\nlink_rate=0.004\ndowntime=0\n"
                                        "[query]\ntext='SELECT id FROM sensors WHERE pressure > 1022'",
                                        {"seed=" + std::to_string(seed),
                                         seed % 2 == 0 ? "radio.model=csma" : "radio.model=ideal", "radio.loss=0.1"}));
            // A quiet network may not have noticed the latest faults yet, but no chain of parents may go round.
            for (std::uint32_t start = 0; start < 60; ++start) {
                NodeIndex node{start};
                for (int hops = 0; hops < 60 && node != noNode; ++hops)
                    node = outcome.node(raw(node)).status.parent;
                QVERIFY2(node == noNode, qPrintable(QString("seed %1").arg(seed)));
            }
        }
    }

    void withNoRepairDataNeverCircles() {
        const std::string scenario = "epochs=60\n[topology]\nkind='random'\nnodes=40\ndegree=7\n[tree]\nrepair=false\n"
                                     "[query]\nstrategy='centralized'\ntext='SELECT id, ts FROM sensors'\n";
        for (int seed = 1; seed <= 24; ++seed) {
            const Names settings{"seed=" + std::to_string(seed),
                                 seed % 2 == 0 ? "radio.model=csma" : "radio.model=ideal",
                                 seed % 3 == 0 ? "radio.loss=0.2" : "radio.loss=0"};
            const Outcome calm(setUp(scenario, settings));
            const Outcome stormy(setUp(scenario + "[faults]\nnode_rate=0.02\ndowntime=3", settings));
            QVERIFY2(stormy.frames(Traffic::Data) < 2 * calm.frames(Traffic::Data),
                     qPrintable(QString("seed %1").arg(seed)));
        }
    }

    void withNoRepairANodeKeepsADeadParent() {
        // The substrate's notices come back when they fail, as data does only in a tree that heals.
        const Outcome outcome(
            setUp("epochs=30\n[topology]\nkind='grid'\n[tree]\nrepair=false\n[faults]\nnode_rate=0.01\n"
                  "downtime=0\n[query]\nstrategy='ght'\ntext='SELECT p.id FROM sensors p, sensors q "
                  "WHERE q.id = p.id + 30 AND p.ts = q.ts AND p.light > q.light'"),
            true);
        QCOMPARE(outcome.summary.setup->mainStage().used->name, "ght");
        const auto changes = outcome.eventsOf<event::ParentChanged>();
        QVERIFY(!changes.empty() && changes.back().first < Time());
    }

    void withNoRepairARelayThatComesBackTakesItsOldPlace() {
        // Node 1 relays for 3, and 2 may offer it a longer way before the sink answers.
        const std::string scenario =
            "epochs=20\n[topology]\nlink_table='''\n0 1\n1 0\n0 2\n2 0\n1 2\n2 1\n1 3\n3 1\n'''\n"
            "[tree]\nrepair=false\n[query]\ntext='SELECT id, ts FROM sensors'";
        for (int seed = 1; seed <= 10; ++seed) {
            const Outcome outcome(setUp(
                scenario, {"seed=" + std::to_string(seed), "events=[{epoch=5, fail=[1]}, {epoch=10, recover=[1]}]"}));
            QCOMPARE(outcome.node(1).status.parent, NodeIndex{0});
            QCOMPARE(outcome.summary.progress.exactRows - outcome.summary.progress.rows, 5U);
        }
    }

    void aLongDetourIsFound() {
        std::string ring;
        for (int node = 0; node < 40; ++node)
            ring += QString("%1 %2\n%2 %1\n").arg(node).arg((node + 1) % 40).toStdString();
        const Outcome outcome(setUp("[topology]\nlink_table='''\n" + ring + "'''\n[[events]]\nepoch=5\ncut=[[0,1]]"));
        QCOMPARE(outcome.node(1).status.depth, 39U);
        QCOMPARE(outcome.summary.progress.completeness(), 1);
    }

    void anAggregateOverPartOfItsInputsSaysSo() {
        Outcome outcome(line(5, {"epochs=12", "query.strategy=naive", "query.text=SELECT ts, COUNT(*) FROM sensors",
                                 "events=[{epoch=10, fail=[2]}]"}));
        const auto& partial = outcome.run->results.stages()[0].audit.partialRows();
        QCOMPARE(partial.size(), 2U);
        QCOMPARE((std::array{partial[0].row, partial[0].inputs, partial[0].ofInputs}),
                 (std::array<std::uint64_t, 3>{10, 2, 4}));
        QCOMPARE(outcome.summary.offTree, (std::vector{NodeIndex{3}, NodeIndex{4}}));
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
