#include "run/comparison.h"
#include "run/journeys.h"
#include "run/packet.h"
#include "run/player.h"
#include "support/random_case.h"

#include <fmt/format.h>
#include <thread>

using namespace motelens;
using namespace motelens::test;

namespace {

/// All that can be seen of a simulation.
std::string stateOf(const Simulation& simulation) {
    const World& world = simulation.world();
    std::string text =
        fmt::format("{} {} {} {}\n", simulation.moment().epoch.number(), simulation.moment().step,
                    world.nextTime().time_since_epoch().count(), fmt::join(world.network().totals.frames.counts, ","));
    for (const NodeIndex node : simulation.setup().topology().nodes.indices()) {
        for (const StateTable& table : Viewer::inspect(simulation, node)) {
            for (const Names& row : table.rows)
                text += fmt::format("{}\n", fmt::join(row, "|"));
        }
    }
    return text;
}

std::shared_ptr<const Setup> stormy(const std::string& strategy = "tpsj") {
    return example("failures",
                   {"epochs=90", "faults.node_rate=0.01", "faults.link_rate=0.01", "query.strategy=" + strategy});
}

} // namespace

class HistoryTest : public QObject {
    Q_OBJECT

private slots:
    void seekingGivesTheStateThatRunningStraightThereGives() {
        for (const auto& setup : {stormy(), stormy("flooding"), example("aggregates"), example("volcano")}) {
            Random random(1, Stream::Faults);
            std::vector<std::tuple<Moment, std::string, Progress>> seen;
            for (Run straight(setup, true); !straight.simulation.finished();) {
                straight.simulation.step(straight.results);
                if (random.below(straight.simulation.atEndOfEpoch() ? 8 : 2000) == 0 || seen.empty())
                    seen.emplace_back(straight.simulation.moment(), stateOf(straight.simulation),
                                      straight.results.progress());
            }
            QVERIFY(seen.size() > 10);
            const std::size_t budget = 3 * Simulation(setup).world().footprint();
            History history(setup, budget);
            for (int visit = 0; visit < 40; ++visit) {
                const auto& [moment, state, progress] = seen[random.below(static_cast<std::uint32_t>(seen.size()))];
                QVERIFY(history.seek(moment));
                QCOMPARE(stateOf(history.simulation()), state);
                QCOMPARE(history.progress(), progress);
                QVERIFY(history.checkpointBytes() <= budget);
            }
        }
    }

    void steppingBackRetracesSteppingForward() {
        for (const StepUnit unit : {StepUnit::Event, StepUnit::Phase, StepUnit::Epoch}) {
            Player player(example("tpsj-table-1"));
            std::vector<std::pair<Moment, std::string>> trail;
            for (int step = 0; step < 22; ++step) {
                player.stepForward(unit);
                QVERIFY(trail.empty() || trail.back().first < player.moment());
                trail.emplace_back(player.moment(), player.snapshot({}).main().sentence);
            }
            for (; !trail.empty(); trail.pop_back(), player.stepBack(unit))
                QCOMPARE(std::pair(player.moment(), player.snapshot({}).main().sentence), trail.back());
        }
    }

    void eachStepSaysWhatHappenedAndByWhichRule() {
        Player player(example("tpsj-table-1"));
        QString story;
        while (!player.finished()) {
            player.stepForward(StepUnit::Phase);
            story += qt(player.snapshot({}).main().sentence) + '\n';
        }
        for (const char* sentence : {"Epoch 7, phase two: R1 holds 1 reading of epoch 7, so the sink forms q2 (rule "
                                     "A). q2 (B > 60, until 17) is delayed to 16",
                                     "q2 is hidden, as q3 covers the rest of it (rule C3); q3 (B > 40, until 18) is "
                                     "injected; it replaces q1 (rule B5).",
                                     "q6 (B > 60, until 24) is injected, as its delay is over (rule B)."})
            QCONTAINS(story, sentence);
    }

    void playingPassesThroughTheSameStates() {
        const auto setup = stormy();
        Player player(setup);
        bool sawPackets = false;
        while (!player.finished()) {
            player.play(std::chrono::milliseconds(370), std::chrono::milliseconds(200));
            sawPackets |= !player.snapshot({}).main().packets.empty();
        }
        QVERIFY(sawPackets);
        QCOMPARE(stateOf(player.history().simulation()), stateOf(Outcome(setup).run->simulation));
    }

    void runsUntil() {
        Player player(example("tpsj-table-1", {"events=[{epoch=22, fail=[3]}]"}));
        for (const auto& [incident, epoch] : {std::pair(Incident::Trigger, 5),
                                              {Incident::Trigger, 7},
                                              {Incident::Injection, 8},
                                              {Incident::Injection, 19},
                                              {Incident::Failure, 22}}) {
            QVERIFY(player.runUntil(incident));
            QCOMPARE(player.moment().epoch, Epoch(epoch));
        }
        QVERIFY(!player.runUntil(Incident::Injection));
        player.seekEndOf(Epoch(0));
        QVERIFY(player.runUntil(Incident::Row));
        QVERIFY(player.history().progress().rows > 0);
        player.stepBack(StepUnit::Event);
        QCOMPARE(player.history().progress().rows, 0U);
        QVERIFY(player.runUntil("A < 10 AND B = 80 AND frames > 5"));
        QCOMPARE(player.moment().epoch, Epoch(12));
        QCONTAINS(errorOf([&] { player.runUntil("rowz > 1"); }),
                  "condition:1:1: unknown column or constant 'rowz'; did you mean 'rows'?");
    }

    void aFailureInThePastOrTheFutureGivesWhatAFreshRunGives() {
        const auto original = example("failures");
        for (const int epoch : {20, 41}) {
            Scenario edited = original->scenario;
            edited.events.push_back({Epoch(epoch), {NodeId{9}}});
            const auto setup = prepare(edited, original->deployment);
            Player player(original);
            player.seekEndOf(Epoch(40));
            const History* before = &player.history();
            player.replace(setup);
            QCOMPARE(player.moment(), (Moment{Epoch(40), Moment::end}));
            QVERIFY(epoch < 41 || &player.history() == before);
            player.seekEndOf(Epoch(1000));
            const Outcome fresh(setup);
            QCOMPARE(stateOf(player.history().simulation()), stateOf(fresh.run->simulation));
            QCOMPARE(player.history().progress(), fresh.summary.progress);
        }
    }

    void threadsDoNotChangeARun() {
        const auto setup = stormy();
        std::array<std::string, 2> states;
        {
            const std::jthread other([&] { states[0] = stateOf(Outcome(setup).run->simulation); });
            states[1] = stateOf(Outcome(setup, true).run->simulation);
        }
        QCOMPARE(states[0], states[1]);
    }

    void theWorldDoesNotGrowWithTheRun() {
        const auto footprintAfter = [](const std::string& epochs) {
            return Outcome(example("failures", {"epochs=" + epochs})).run->simulation.world().footprint();
        };
        QVERIFY(footprintAfter("5000") < footprintAfter("500") * 11 / 10);
    }

    void queriesStartStopAndReplaceEachOther() {
        const std::string first =
            "SELECT p.ts, q.ts, q.id FROM sensors p, sensors q WHERE p.A < 10 AND q.B > p.B AND window(p.ts, q.ts, 4)";
        const std::string second = "SELECT ts, MAX(B), COUNT(*) FROM sensors";
        const auto alone = [](const std::string& query, int from, int to) {
            Rows rows =
                Outcome(example("failures", {"query.text=" + query, "radio.model=ideal", "radio.loss=0", "events=[]"}))
                    .rows();
            std::erase_if(rows, [&](RowView row) {
                return row[0] < from || row[query.find("q.ts") == std::string::npos ? 0 : 1] > to;
            });
            return rows;
        };
        for (const std::string& strategy : strategyNames()) {
            for (const std::string model : {"ideal", "csma"}) {
                Outcome outcome(example("failures", {"query.text=" + first, "query.strategy=" + strategy,
                                                     "radio.model=" + model, "radio.loss=0", "period=10", "epochs=60",
                                                     "events=[{epoch=10, start=true}, {epoch=25, query='" + second +
                                                         "'}, {epoch=40, stop=true}, {epoch=50, start=true}]"}));
                QCOMPARE(outcome.summary.setup->queryStages(), (std::vector<std::size_t>{1, 2, 4}));
                QSAME_ROWS(outcome.rows(1), alone(first, 10, 24));
                QSAME_ROWS(outcome.rows(2), alone(second, 25, 39));
                QSAME_ROWS(outcome.rows(4), alone(second, 50, 59));
                QCOMPARE(outcome.summary.progress.completeness(), 1);
            }
        }
    }

    void aNodeThatMissesANewQueryAddsNothingFalse() {
        Outcome outcome(setUp("epochs=60\n[topology]\nkind='line'\nnodes=4\nspacing=12\n[query]\ntext='SELECT ts, id, "
                              "light FROM sensors'",
                              {"events=[{epoch=10, cut=[[1,2]]}, {epoch=20, query='SELECT ts, id, voltage, humidity "
                               "FROM sensors'}, {epoch=30, restore=[[1,2]]}]"}));
        QCOMPARE(outcome.summary.stageProgress[0], (Progress{80, 80, 80}));
        const Rows whole = Outcome(setUp("epochs=60\n[topology]\nkind='line'\nnodes=4\nspacing=12",
                                         {"query.text=SELECT ts, id, voltage, humidity FROM sensors"}))
                               .rows();
        QVERIFY(minus(outcome.rows(1), whole).empty());
        QCOMPARE(outcome.rows(1).back()[1], 3);
    }

    void aRowLeadsToItsReadingsAndTheirPaths() {
        History history(example("tpsj-example"));
        history.seek({Epoch(100), Moment::end});
        const TracedRow row = traceRow(history, 0, 0);
        QCOMPARE(row.values, (std::vector<Value>{510, 1, 520, 3}));
        QCOMPARE(row.journeys[1].origin, (Origin{Epoch(3), NodeId{4}}));
        QCOMPARE(row.journeys[1].values[0].second, 520);
        std::vector<NodeIndex> path;
        std::ranges::transform(row.journeys[1].hops, std::back_inserter(path), &Hop::to);
        QCOMPARE(path, (std::vector{NodeIndex{1}, NodeIndex{0}}));

        History flooded(example("tpsj-example", {"query.strategy=flooding"}));
        flooded.seek({Epoch(100), Moment::end});
        const std::vector<Hop> hops = traceJourneys(flooded, {{Epoch(1), NodeId{3}}})[0].hops;
        QCOMPARE(hops.size(), 2U);
        QCOMPARE(hops[0].to, NodeIndex{1});
    }

    void missingRowsSayWhereAndWhy() {
        History history(
            setUp("epochs=12\n[topology]\nkind='line'\nnodes=4\nspacing=12\n[query]\ntext='SELECT ts, id FROM sensors'",
                  {"events=[{epoch=9, cut=[[1,2]]}, {epoch=11, fail=[2]}]"}));
        history.seek({Epoch(1000), Moment::end});
        const MissingRows missing = findMissingRows(history, 0, 100);
        QCOMPARE(missing.total, 5U);
        QCOMPARE(missing.rows.front().values, (std::vector<Value>{9, 2}));
        QCONTAINS(qt(missing.rows.front().why), "Lost at node 2 in epoch 11: the node failed.");
        QCOMPARE(missing.rows.back().lostAt, NodeIndex{3});
        QCONTAINS(qt(missing.rows.back().why), "still held by node 3");
    }

    void missingAndDeliveredRowsMakeUpTheExactAnswer() {
        int withMissing = 0;
        for (std::int64_t seed = 1; seed <= 60; ++seed) {
            const RandomCase made(seed, 25);
            const auto setup =
                setUp(made.scenario(), {"faults.link_rate=0.1", "faults.downtime=0",
                                        "query.strategy=" + strategyNames()[seed % strategies().size()]});
            History history(setup);
            history.seek({Epoch(1'000'000), Moment::end});
            Rows listed;
            for (const TracedRow& row : findMissingRows(history, 0, 1'000'000).rows) {
                QVERIFY(!row.why.empty());
                listed.push_back(row.values);
            }
            QSAME_ROWS(listed, minus(made.expected(), Outcome(setup).rows()));
            withMissing += listed.empty() ? 0 : 1;
        }
        QVERIFY(withMissing > 20);
    }

    void everyFrameDecodes() {
        for (const auto& setup : {stormy(), example("aggregates"),
                                  example("animals", {"query.strategy=flooding", "radio.payload=9", "epochs=30"})}) {
            for (const auto& [time, frame] : Outcome(setup, true).eventsOf<event::FrameSent>()) {
                const std::vector<StateTable> tables = decodeFrame(frame, time, *setup);
                QVERIFY(!tables[1].rows.empty() || frame.envelope.kind == MessageKind::CatchUp);
                QCOMPARE(tables[2].rows.size(), (frameBytes(frame, *setup).size() + 7) / 8);
            }
        }
    }

    void heatmapsCoverTheLastEpochs() {
        const auto setup = setUp("[topology]\nkind='line'\nnodes=4\nspacing=12\n[radio]\nmerge=false\n[attributes.v]"
                                 "\nkind='daily'\nday=4\ndeviation=0\namplitude=10");
        Player player(setup);
        for (const int epoch : {50, 51, 8}) {
            player.seekEndOf(Epoch(epoch));
            const Heat sent = player.snapshot({{Measure::Sent, {}, Epochs(5), true}}).main().heat;
            QCOMPARE(sent.values, (PerNode<float>{0, 15, 10, 5}));
            QVERIFY(std::ranges::all_of(
                sent.surface->values, [](float value) { return std::isnan(value) || (value >= 0 && value <= 15.01); }));
            QCOMPARE(player.snapshot({{Measure::Sensor, "v", Epochs(4)}}).main().heat.greatest, 50);
        }
        QCOMPARE(player.snapshot({{Measure::Sensor, "v", Epochs(1)}}).main().heat.greatest, 40);
    }

    void aComparisonSharesItsClockAndItsScale() {
        const auto setup = example("volcano");
        Player player(setup);
        player.compareWith(underStrategy(*setup, "centralized"));
        player.seekEndOf(Epoch(30));
        player.stepBack(StepUnit::Epoch);
        const Snapshot snapshot = player.snapshot({});
        QCOMPARE(snapshot.views[0].progress, snapshot.views[1].progress);
        QCOMPARE(snapshot.views[0].heat.greatest, std::ranges::max(snapshot.views[1].heat.values));
        const NodeIndex relay{3};
        QCOMPARE(snapshot.views[2].heat.values[relay],
                 snapshot.views[0].heat.values[relay] - snapshot.views[1].heat.values[relay]);
    }
};

QTEST_GUILESS_MAIN(HistoryTest)
#include "history_test.moc"
