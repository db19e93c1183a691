#include "run/comparison.h"
#include "run/explain.h"
#include "run/lower_bound.h"
#include "run/narration.h"
#include "run/packet.h"
#include "strategies/auto/query.h"
#include "strategies/auto/survey.h"
#include "support/random_case.h"
#include "support/support.h"

#include <QTest>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

using namespace motelens;
using namespace motelens::test;

namespace {

const std::string selfJoin = "query.text=SELECT p.id, p.ts, p.b, q.id, q.ts, q.b FROM sensors p, sensors q WHERE ";
const std::string onePair = selfJoin + "p.id = 54 AND q.id = 63 AND p.b = q.b";
const std::string rareEvents = selfJoin + "p.a = 99 AND p.b >= 27 AND q.b > p.b AND window(p.ts, q.ts, 30)";

const std::string oneToMany = selfJoin + "p.id = 27 AND q.id > 39 AND p.a < 30 AND p.a = q.a";
const std::string nearEqual = selfJoin + "near(p.loc, q.loc, 12.1) AND p.id <> q.id AND p.a < 10 AND p.b = q.b";
const std::string rareNearby =
    selfJoin + "p.a > 98 AND q.b > p.b + 10 AND near(p.loc, q.loc, 12.1) AND window(p.ts, q.ts, 3)";

std::uint64_t cost(const Summary& summary) {
    return summary.totals.frames.total() - summary.totals.frames[Traffic::Control];
}

Summary runExample(const Names& settings) {
    return runToEnd(example("auto", settings)).value();
}

/// The senders of broadcasts to join points.
std::set<NodeIndex> broadcastersIn(const Outcome& outcome) {
    std::set<NodeIndex> senders;
    for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
        if (frame.envelope.kind == MessageKind::Routed && frame.envelope.to == everyone)
            senders.insert(frame.from);
    }
    return senders;
}

std::ptrdiff_t framesOf(const Outcome& outcome, MessageKind kind, Traffic traffic) {
    return std::ranges::count_if(outcome.eventsOf<event::FrameSent>(), [&](const auto& sent) {
        return sent.second.envelope.kind == kind && sent.second.envelope.traffic == traffic;
    });
}

} // namespace

class AutoTest : public QObject {
    Q_OBJECT

private slots:
    void partialAggregatesGoDensely() {
        Names settings{"query.text=SELECT ts, id % 6, AVG(a), MAX(c) FROM sensors GROUP BY id % 6",
                       "query.deadline=30"};
        Outcome dense(example("auto", settings));
        settings.emplace_back("auto.without=dense");
        Outcome plain(example("auto", settings));
        QCOMPARE(difference(dense.rows(), plain.rows()), QString());
        QCOMPARE(dense.rows().size(), 6 * 300);
        QVERIFY(3 * cost(dense.summary) < cost(plain.summary));
    }

    void everyPlanIsExactAndOnTime() {
        NamedCounts used;
        for (std::int64_t seed = 1; seed <= caseCount(500); ++seed) {
            Random random(seed, Stream::Faults);
            const RandomCase made(300'000 + seed, 50, seed % 2 == 0);
            const Rows wanted = made.expected();
            for (int variant = 0; variant < 4; ++variant) {
                Names settings = autoSettings(random);
                settings.push_back(variant == 0
                                       ? "query.strategy=" + oneOf(random, {"naive", "tpsj", "flooding", "innet"})
                                       : "query.strategy=auto");
                settings.push_back("auto.lend=true");
                const auto setup = setUp(made.scenario(), settings);
                Outcome outcome(setup, true);
                const QString name =
                    qt(fmt::format("seed {}; {}; {}: ", seed, made.query(), fmt::join(settings, "; ")));
                QVERIFY2(difference(outcome.rows(), wanted).isEmpty(),
                         qPrintable(name + difference(outcome.rows(), wanted)));
                QVERIFY2(outcome.summary.mostDelayEpochs <
                             static_cast<double>(setup->scenario.query.deadline.count() + 1),
                         qPrintable(name + "late"));
                QVERIFY2(outcome.summary.totals.dropped.total() == 0, qPrintable(name + "dropped"));
                QVERIFY2(lowerBound(*setup) <= outcome.frames(Traffic::Data), qPrintable(name + "below the bound"));
                const Opening opening = setup->mainStage().network.query->opening;
                used["survey"] += !wanted.empty() && opening == Opening::Survey ? 1 : 0;
                used["lean"] += !wanted.empty() && opening == Opening::Lean ? 1 : 0;
                used["aim"] += !wanted.empty() && framesOf(outcome, MessageKind::Search, Traffic::Query) > 0 ? 1 : 0;
                for (const std::string_view plan : adaptive::planNames)
                    used[std::string(plan)] +=
                        !wanted.empty() && outcome.summary.count(fmt::format("auto.{}_epochs", plan)) > 0 ? 1 : 0;
            }
        }
        for (const auto& [plan, cases] : used)
            QVERIFY2(cases >= 20, qPrintable(qt(fmt::format("{} ran {} times", plan, cases))));
    }

    void followsDriftWithTheSameRows() {
        Outcome chosen(example("auto", {"auto.without=points"}));
        QSAME_ROWS(chosen.rows(), Outcome(example("auto", {"query.strategy=centralized"})).rows());
        QSAME_ROWS(Outcome(example("auto")).rows(), chosen.rows());
        QVERIFY(chosen.summary.progress.rows > 100);
        QCOMPARE(chosen.summary.repeats, 0U);
        // Into a band, out of it during the fire, and into one again.
        std::vector<Epoch> changes;
        for (const auto& [time, decision] : chosen.eventsOf<event::Decision>()) {
            if (decision.kind == event::Decision::Kind::Notable)
                changes.push_back(chosen.summary.setup->calendar().epochAt(time));
        }
        QVERIFY(changes.size() >= 3);
        QVERIFY(changes[0] < Epoch(20) && changes[1] > Epoch(120) && changes[1] < Epoch(180));
        QVERIFY(cost(chosen.summary) * 2 < cost(runExample({"auto.plan=collect"})));
    }

    void picksThePlanThatSuitsAndPredictsIt() {
        for (const auto& [query, plan] : {std::pair(rareEvents, "filter"),
                                          {onePair, "points"},
                                          {"query.text=SELECT id, ts, a, c FROM sensors", "collect"}}) {
            const Summary summary = runExample({query});
            QVERIFY2(summary.count(fmt::format("auto.{}_epochs", plan)) > 250, plan);
            QNEAR(static_cast<double>(summary.count("auto.predicted_frames")) / static_cast<double>(cost(summary)), 1.0,
                  0.15);
            for (const std::string rival : {"naive", "tpsj", "innet"})
                QVERIFY2(cost(summary) < cost(runExample({query, "query.strategy=" + rival})),
                         qPrintable(qt(plan + (' ' + rival))));
        }
    }

    void joinsANodesOwnReadingsInPlace() {
        for (const std::string deadline : {"query.deadline=0", "query.deadline=7"}) {
            const std::string query = selfJoin + "p.id = q.id AND q.c - p.c > 45 AND window(p.ts, q.ts, 5)";
            Outcome inPlace(example("auto", {query, deadline}));
            QSAME_ROWS(inPlace.rows(), Outcome(example("auto", {query, "query.strategy=centralized"})).rows());
            QVERIFY(inPlace.summary.progress.rows > 0);
            QVERIFY(cost(inPlace.summary) < cost(runExample({query, deadline, "auto.without=in_place"})));
        }
    }

    void aListIsCarriedAcrossAnEquality() {
        for (const char* condition : {"p.id IN (25, 43, 61) AND q.id = p.id + 1 AND abs(p.a - q.a) < 3",
                                      "q.b IN (2, 14, 28) AND q.b / 2 = p.b AND p.a + q.a > 190",
                                      "p.id IN (9, 50) AND q.id = p.id + p.b AND p.a = q.a"}) {
            const std::string query = selfJoin + condition;
            Outcome tightened(example("auto", {query}));
            QSAME_ROWS(tightened.rows(), Outcome(example("auto", {query, "query.strategy=centralized"})).rows());
            QVERIFY(tightened.summary.progress.rows > 0);
        }
        QCONTAINS(qt(explainPlan(*example("auto", {selfJoin + "p.id IN (25, 61) AND q.id = p.id + 1"}))),
                  "IN (26, 62)");
    }

    void fewSourcesShareATrunk() {
        for (const std::string head : {"query.text=SELECT id, ts, a", "query.text=SELECT ts, AVG(a)"}) {
            for (const char* nodes : {"id IN (7, 45, 60, 23)", "id BETWEEN 40 AND 47", "x > 40 AND y > 30"}) {
                const std::string query = head + " FROM sensors WHERE " + nodes;
                Outcome ours(example("auto", {query}));
                Outcome compiled(example("auto", {query, "query.strategy=snee"}));
                QCONTAINS(qt(explainPlan(*ours.summary.setup)), "share a trunk");
                QSAME_ROWS(ours.rows(), compiled.rows());
                QVERIFY2(ours.frames(Traffic::Data) <= compiled.frames(Traffic::Data), query.c_str());
                QVERIFY(ours.summary.mostDelayEpochs < 1);
            }
        }
    }

    void aTrunkThatBreaksCostsNoRow() {
        const std::string query = "query.text=SELECT id, ts, a FROM sensors WHERE id IN (7, 45, 60, 23, 47, 57)";
        const std::uint64_t whole = runExample({query, "epochs=100"}).totals.frames[Traffic::Data];
        int felt = 0;
        for (int node = 1; node < 64; ++node) {
            const Summary summary =
                runExample({query, "epochs=100",
                            fmt::format("events=[{{epoch=30, fail=[{0}]}}, {{epoch=60, recover=[{0}]}}]", node)});
            QCOMPARE(summary.progress.completeness(), 1.0);
            QVERIFY(summary.totals.frames[Traffic::Data] < 2 * whole);
            felt += summary.totals.frames[Traffic::Data] != whole ? 1 : 0;
        }
        QVERIFY(felt > 12);
    }

    void theSinkPaysForTheLinksThatItPlansBy() {
        const std::string query = "query.text=SELECT id, ts, a FROM sensors WHERE id IN (7, 45, 60, 23)";
        const Outcome outcome(example("auto", {query}), true);
        const Topology& topology = outcome.summary.setup->topology();
        adaptive::Survey heard;
        for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
            if (frame.envelope.kind != MessageKind::Report || frame.envelope.to != topology.sink || frame.fragment > 0)
                continue;
            ByteReader in(frame.message);
            for (int field = 0; field < 3; ++field)
                in.count();
            heard.append(in.rest(), topology.size());
        }
        std::set<std::pair<NodeIndex, NodeIndex>> links;
        std::set<NodeId> sources;
        for (const adaptive::Site& site : heard.sites) {
            for (const NodeIndex neighbour : site.links) {
                QVERIFY(topology.links.between(site.node, neighbour));
                links.insert(std::minmax(site.node, neighbour));
            }
            if (site.chance > 0)
                sources.insert(topology.nodes.ids[site.node]);
        }
        QCOMPARE(2 * links.size(), topology.links.usableCount());
        QVERIFY(sources == std::set({NodeId{7}, NodeId{23}, NodeId{45}, NodeId{60}}));
        QVERIFY(outcome.frames(Traffic::Setup) > 2 * topology.size());
    }

    void aQueryThatNamesFewNodesGoesWithTheBeacons() {
        for (const std::string network : {"topology.kind=grid", "topology.kind=line"}) {
            const Names settings{"query.text=SELECT id, ts, a FROM sensors WHERE id = 61", network, "topology.nodes=64",
                                 "events=[{epoch=100, query='SELECT ts, MAX(a) FROM sensors'}]"};
            Outcome lean(example("auto", settings));
            QCOMPARE(lean.frames(Traffic::Setup), 64U);
            QCOMPARE(lean.summary.progress.rows, 300U);
            QCOMPARE(lean.summary.progress.completeness(), 1.0);
            QVERIFY(lean.summary.mostDelayEpochs < 1);
        }
    }

    void aSurveyWaitsUntilTheReadingsShowThatItPays() {
        const std::string query =
            "query.text=SELECT id, ts, a FROM sensors WHERE id IN (7, 45, 60, 23, 47, 57) AND a < ";
        const auto reportsIn = [](const Outcome& outcome) {
            return framesOf(outcome, MessageKind::Report, Traffic::Setup);
        };
        QCOMPARE(reportsIn(Outcome(example("auto", {query + "3"}), true)), 0);
        Outcome often(example("auto", {query + "70"}), true);
        Outcome plain(example("auto", {query + "70", "auto.without=trunk"}));
        QSAME_ROWS(often.rows(), plain.rows());
        QVERIFY(reportsIn(often) >= 63 && often.summary.mostDelayEpochs < 1);
        QVERIFY(cost(often.summary) * 10 < cost(plain.summary) * 9);
        // A node that fails during the survey may leave the sink with part of it.
        for (int node = 1; node < 64; node += 2) {
            const std::string events = fmt::format("events=[{{epoch={}, fail=[{}]}}]", 6 + node / 2 % 3, node);
            const Outcome outcome(example("auto", {query + "70", events}), true);
            QVERIFY(reportsIn(outcome) > 0);
            QCOMPARE(outcome.summary.progress.completeness(), 1.0);
        }
    }

    void callsGoOnlyWhereTheyCanMatch() {
        for (const std::string more : {"topology.shuffle=false", "topology.shuffle=true", "auto.without=dense"}) {
            Outcome aimed(example("auto", {rareNearby, "auto.plan=filter", more}), true);
            Outcome flooded(example("auto", {rareNearby, "auto.plan=filter", more, "auto.without=aim"}));
            QSAME_ROWS(aimed.rows(), Outcome(example("auto", {rareNearby, more, "query.strategy=centralized"})).rows());
            QVERIFY(aimed.summary.progress.rows > 100 && aimed.summary.mostDelayEpochs < 1);
            QVERIFY(framesOf(aimed, MessageKind::Search, Traffic::Query) > 500);
            QVERIFY(aimed.frames(Traffic::Query) * 3 < flooded.frames(Traffic::Query) * 2);
            // No node is left to ask for what it was not sent.
            QCOMPARE(framesOf(aimed, MessageKind::CatchUp, Traffic::Control), 0);
        }
    }

    void aCallThatCannotBeDeliveredCostsNoRow() {
        for (const std::string deadline : {"query.deadline=0", "query.deadline=3"}) {
            int repeated = 0;
            for (int node = 9; node < 54; node += 2) {
                const std::string events =
                    fmt::format("events=[{{epoch=40, cut=[[{0}, {1}], [{0}, {2}], [{0}, {3}]]}}]", node, node - 9,
                                node - 8, node - 1);
                const Outcome outcome(example("auto", {rareNearby, "auto.plan=filter", "epochs=100", deadline, events}),
                                      true);
                QVERIFY2(outcome.summary.progress.completeness() == 1, events.c_str());
                repeated += std::ranges::any_of(
                                outcome.eventsOf<event::Decision>(),
                                [](const auto& decision) { return qt(decision.second.text).contains("repeats it"); })
                                ? 1
                                : 0;
            }
            QVERIFY(repeated > 5);
        }
    }

    void aNodeThatTheSinkDoesNotKnowIsNotQuiet() {
        const Names settings{selfJoin + "p.a > 97 AND p.zone = q.zone AND q.b > p.b + 10 AND window(p.ts, q.ts, 3)",
                             "attributes.zone={kind='uniform', static=true, min=0.0, max=15.0, resolution=1.0}",
                             "auto.plan=filter", "epochs=150"};
        for (int node = 9; node < 54; node += 4) {
            std::vector<std::string> links;
            for (const int step : {-9, -8, -7, -1, 1, 7, 8, 9})
                links.push_back(fmt::format("[{}, {}]", node, node + step));
            // Cut off or down when the roll was made; given other partners after it; and given them while it was down.
            for (const std::string& events :
                 {fmt::format("events=[{{epoch=0, cut=[{0}]}}, {{epoch=20, restore=[{0}]}}]",
                              fmt::format("{}", fmt::join(links, ", "))),
                  fmt::format("events=[{{epoch=0, fail=[{0}]}}, {{epoch=30, recover=[{0}]}}]", node),
                  fmt::format("events=[{{epoch=30, change='zone', nodes=[{}], value=3.0}}]", node),
                  fmt::format("events=[{{epoch=30, fail=[{0}]}}, {{epoch=31, change='zone', nodes=[{0}], value=3.0}}, "
                              "{{epoch=32, recover=[{0}]}}]",
                              node)}) {
                Names all = settings;
                all.push_back(events);
                Outcome outcome(example("auto", all), true);
                QVERIFY(framesOf(outcome, MessageKind::Search, Traffic::Query) > 0);
                // What a node has kept back is lost when it fails.
                const auto isLater = [](const auto& row) { return row.at(1) > 32; };
                Rows rows = outcome.rows();
                all.emplace_back("query.strategy=centralized");
                Rows wanted = Outcome(example("auto", all)).rows();
                std::erase_if(rows, std::not_fn(isLater));
                std::erase_if(wanted, std::not_fn(isLater));
                QVERIFY2(!wanted.empty() && rows == wanted, events.c_str());
            }
        }
    }

    void aNodeThatHasStartedAgainIsSoonQuiet() {
        const Names settings{
            selfJoin + "p.a = 99 AND p.b < 3 AND q.b > p.b + 20 AND near(p.loc, q.loc, 12.1) AND window(p.ts, q.ts, 3)",
            "auto.plan=filter"};
        Names restarted = settings;
        restarted.emplace_back("events=[{epoch=20, fail=[62]}, {epoch=21, recover=[62]}]");
        const Summary summary = runExample(restarted);
        QCOMPARE(summary.progress.completeness(), 1.0);
        // To send all that passes for the rest of the run would take it over 500 frames.
        QVERIFY(summary.totals.frames[Traffic::Data] < runExample(settings).totals.frames[Traffic::Data] + 100);
    }

    void itsOwnFramesAreDescribed() {
        QString text;
        for (const std::string& query :
             {rareNearby, std::string("query.text=SELECT id, a FROM sensors WHERE id IN (7, 45, 60, 23) AND a < 70")}) {
            const Outcome outcome(example("auto", {query}), true);
            std::set<std::string> words;
            for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
                words.insert(cargoOf(frame, time, *outcome.summary.setup));
                for (const StateTable& table : decodeFrame(frame, time, *outcome.summary.setup)) {
                    if (table.title == "Beacon" || table.title == "Bulletin")
                        words.insert(table.rows.back().back());
                }
            }
            text += qt(fmt::format("{}", fmt::join(words, "\n")));
        }
        for (const char* part : {"a beacon with the query", "the query, under auto", "report your links",
                                 "its subtree's links", "along a trunk of", "a call for quiet readings"})
            QCONTAINS(text, part);
    }

    void theObjectiveSparesTheBusiestNode() {
        const std::string query = "query.text=SELECT id, ts, a, c FROM sensors";
        const Summary usual = runExample({query});
        QVERIFY(runExample({query, "auto.objective=busiest"}).busiestFrames < usual.busiestFrames);
        QVERIFY(runExample({query, "auto.objective=lifetime"}).lifetime > usual.lifetime);
    }

    void lossIsNotTakenForSilence() {
        for (const std::string& query : {rareEvents, onePair, std::string("epochs=300")}) {
            for (const std::string radio : {"radio.model=ideal", "radio.model=csma"}) {
                for (const std::string deadline : {"query.deadline=0", "query.deadline=30"}) {
                    const Summary summary = runExample({query, radio, deadline, "radio.loss=0.1"});
                    QVERIFY2(summary.progress.exactRows > 0 && summary.progress.completeness() >= 0.99,
                             qPrintable(qt(fmt::format("{} {} {}", query, radio, deadline))));
                }
            }
        }
    }

    void aDeadJoinPathCostsNoRow() {
        const std::string apart = selfJoin + "p.id = 47 AND q.id = 61 AND abs(p.b - q.b) < 2";
        // Node 54 is the only one next to both.
        const Summary summary = runExample({apart, "events=[{epoch=100, fail=[54]}]"});
        QVERIFY(summary.count("auto.points_epochs") > 80 && summary.count("auto.changes") >= 2);
        QCOMPARE(summary.progress.completeness(), 1.0);
    }

    void sharedHopsAndBroadcastsEachSaveFrames() {
        const Rows wanted = Outcome(example("auto", {oneToMany, "query.strategy=centralized"})).rows();
        QVERIFY(!wanted.empty());
        std::vector<std::uint64_t> costs;
        for (const std::string without : {"multicast", "broadcast", "nothing"}) {
            Outcome outcome(example("auto", {oneToMany, "auto.plan=points", "auto.without=" + without}), true);
            QSAME_ROWS(outcome.rows(), wanted);
            QCOMPARE(broadcastersIn(outcome).empty(), without != "nothing");
            costs.push_back(cost(outcome.summary));
        }
        QVERIFY(costs[1] * 5 < costs[0] * 4 && costs[2] * 5 < costs[1] * 4);
    }

    void aRareSideIsKnownFromTheStart() {
        const Summary summary =
            runExample({selfJoin + "p.id IN (18, 45) AND q.id > 31 AND p.a < 4 AND p.a = q.a", "auto.plan=points"});
        QCOMPARE(summary.count("auto.changes"), 1U);
        QVERIFY(summary.progress.rows > 0 && summary.count("auto.points_epochs") > 280);
    }

    void aLostBroadcastCostsNoRow() {
        // A gap in the numbers, a silence that lasts, and one that only the end of the run shows.
        for (const auto& [from, to] : {std::pair(60, 68), {60, 999}, {108, 999}}) {
            int noticed = 0;
            for (int node = 9; node < 54; node += 3) {
                const std::string events = fmt::format("events=[{{epoch={0}, cut=[[{2}, {3}], [{2}, {4}]]}}, "
                                                       "{{epoch={1}, restore=[[{2}, {3}], [{2}, {4}]]}}]",
                                                       from, to, node, node - 8, node + 8);
                const Summary summary = runExample(
                    {selfJoin + "near(p.loc, q.loc, 12.1) AND p.id <> q.id AND p.a < 30 AND abs(p.b - q.b) < 2",
                     "epochs=120", "auto.plan=points", events});
                QVERIFY2(summary.progress.completeness() == 1, events.c_str());
                noticed += summary.count("auto.changes") > 1 ? 1 : 0;
            }
            QVERIFY(noticed > 7);
        }
    }

    void lossyLinksGetNoBroadcasts() {
        QVERIFY(broadcastersIn(Outcome(example("auto", {nearEqual}), true)).size() > 50);
        for (const std::string radio : {"radio.loss=0.1", "radio.model=csma", "radio.propagation=log-distance"}) {
            const Outcome outcome(example("auto", {oneToMany, radio, "auto.plan=points"}), true);
            QVERIFY(broadcastersIn(outcome).empty() && outcome.summary.count("auto.points_epochs") > 100);
            QCOMPARE(outcome.summary.progress.completeness(), 1.0);
        }
    }

    void aSurgeThatOnlyJoinPointsSeeEndsThePlan() {
        const std::string query =
            selfJoin + "p.id IN (9, 18, 27, 36) AND q.id > 31 AND p.temperature > 21.5 AND p.a = q.a AND p.b = q.b";
        const std::string fire =
            "events=[{epoch=60, attribute='temperature', region=[24, 24, 99], amplitude=40, duration=400}]";
        const Summary calm = runExample({query, "auto.without=filter", "events=[]"});
        QVERIFY(calm.count("auto.points_epochs") > 250);
        const Summary hot = runExample({query, "auto.without=filter", fire});
        QVERIFY(hot.count("auto.points_epochs") < 130);
        QCOMPARE(hot.progress.completeness(), 1.0);
    }

    void aQueryThatIsReplacedWhileDataWaitsIsWhole() {
        const Summary summary = runExample({rareEvents, "query.deadline=30", "auto.plan=filter",
                                            "events=[{epoch=170, query='SELECT MAX(a) FROM sensors'}]"});
        QVERIFY(summary.stageProgress.at(0).rows > 0 && summary.stageProgress.at(1).rows == 130);
        QCOMPARE(summary.progress.completeness(), 1.0);
        QVERIFY(summary.mostDelayEpochs > 29 && summary.mostDelayEpochs < 31);
    }

    void smallMotesHoldLessAndKeepNothingBack() {
        const Summary summary = runExample({rareEvents, "query.deadline=100", "mote.memory=512"});
        QCOMPARE(summary.setup->mainStage().used->name, "auto");
        QCONTAINS(qt(explainPlan(*summary.setup)), "no room to keep readings back");
        QVERIFY(summary.peakMemory <= 512);
        QCOMPARE(summary.progress.completeness(), 1.0);
    }

    void joinPointsKeepWithinAMotesMemory() {
        int placed = 0;
        for (const std::string& query : {nearEqual, oneToMany}) {
            for (const std::size_t size : {1024, 2048, 4096, 10'240}) {
                const Summary summary = runExample({query, "auto.plan=points", fmt::format("mote.memory={}", size)});
                QVERIFY(summary.peakMemory <= size && summary.progress.completeness() == 1);
                placed += summary.count("auto.points_epochs") > 0 ? 1 : 0;
            }
        }
        QVERIFY(placed >= 4);
    }

    void theBoundOfALine() {
        const std::string line = "epochs = 12\n[topology]\nkind = 'line'\nnodes = 4\nspacing = 12.0\n[query]\ntext = "
                                 "'SELECT id, ts FROM sensors WHERE id = 3'\n";
        // Three hops in each epoch, or in each fourth.
        QCOMPARE(lowerBound(*setUp(line)), 36U);
        QCOMPARE(lowerBound(*setUp(line, {"query.deadline=3"})), 9U);
        // Only node 3's reading of epoch 2 and node 1's of epoch 7 are in a row, and the first can wait for the second.
        QCOMPARE(lowerBound(*setUp(line, {"query.text=SELECT p.id FROM sensors p, sensors q WHERE p.id = 3 AND p.ts = "
                                          "2 AND q.id = 1 AND q.ts = p.ts + 5"})),
                 3U);
    }

    void explainListsTheCandidates() {
        const QString text = qt(explainCandidates(*example("auto")));
        for (const char* part : {"predicted", "\n  collect ", "\n  filter ", "\n  band ", "as auto chose"})
            QCONTAINS(text, part);
        QCONTAINS(qt(explainPlan(*example("auto", {rareEvents}))), "q.b >= 28 can join");
        QVERIFY(explainCandidates(*example("auto", {"query.strategy=tpsj"})).empty());
    }
};

QTEST_GUILESS_MAIN(AutoTest)
#include "auto_test.moc"
