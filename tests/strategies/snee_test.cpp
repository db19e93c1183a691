#include "io/result_files.h"
#include "io/scenario_reader.h"
#include "io/spare_placing.h"
#include "run/comparison.h"
#include "run/explain.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"
#include "strategies/snee/snee.h"
#include "support/random_case.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>
#include <set>

using namespace motelens;
using namespace motelens::test;
using namespace motelens::snee;

namespace {

constexpr std::array queries{"SELECT * FROM field", "SELECT ts, AVG(temperature), COUNT(*) FROM field",
                             "SELECT e.id, w.id FROM east e, west w WHERE e.temperature < w.temperature"};

const CompiledPlan& planOf(const std::shared_ptr<const Setup>& setup) {
    return *compiledPlanOf(setup->mainStage().network);
}

std::string idsOf(const Setup& setup, const auto& nodes) {
    Names ids;
    for (const NodeIndex node : nodes)
        ids.push_back(std::to_string(raw(setup.topology().nodes.ids[node])));
    return fmt::format("{}", fmt::join(ids, " "));
}

/// Thirty nodes with planted spares, on the radio's own timing.
std::shared_ptr<const Setup> planted(int seed, const std::string& query, Names settings) {
    settings.insert(settings.begin(), {fmt::format("seed={}", seed), "query.text=\"" + query + '"', "snee.timing=radio",
                                       "lifetime.failures=0", "query.deadline=3"});
    return example("overlay-failures", settings);
}

std::shared_ptr<const Setup> withEvents(const Setup& setup, std::vector<ScriptedEvent> events) {
    Scenario scenario = setup.scenario;
    scenario.events = std::move(events);
    return prepare(scenario, setup.deployment);
}

/// The longest life of any overlay with one spare for each relay, by trying them all.
Seconds bestByEnumeration(const Problem& problem, Layout& layout, std::size_t index = 0) {
    if (index == layout.motes().size())
        return lifeOf(problem, layout, problem.batteries);
    Site& site = layout.sites[index];
    if (site.children.empty())
        return bestByEnumeration(problem, layout, index + 1);
    Seconds best{};
    for (const NodeIndex spare : problem.graph.neighbours(layout[site.parent].node())) {
        const auto reaches = [&](SiteIndex child) {
            return std::ranges::all_of(layout[child].members,
                                       [&](NodeIndex node) { return problem.graph.linked(spare, node); });
        };
        const auto uses = [&](const Site& each) { return std::ranges::count(each.members, spare) > 0; };
        if (site.senses || std::ranges::any_of(layout.sites, uses) || !std::ranges::all_of(site.children, reaches))
            continue;
        site.members.push_back(spare);
        best = std::max(best, bestByEnumeration(problem, layout, index + 1));
        site.members.pop_back();
    }
    return best;
}

} // namespace

class SneeTest : public QObject {
    Q_OBJECT

private slots:
    void aPoorLinkIsWorseThanRelayingThroughASource() {
        const Outcome outcome(setUp("query.strategy = 'snee'\ntopology.link_table = "
                                    "\"from,to,delivery\\n0,1,1\\n1,0,1\\n1,2,1\\n2,1,1\\n0,2,0.15\\n2,0,0.15\""));
        QCOMPARE(outcome.node(2).status.parent, NodeIndex{1});
        QCOMPARE(outcome.summary.progress.completeness(), 1);
    }

    void firstExampleHasThePapersPlan() {
        const auto setup = example("snee-example");
        const Layout& layout = planOf(setup).layout();
        QCOMPARE(layout.cycle, Epochs(2));
        QCOMPARE(idsOf(*setup, layout.sites | std::views::transform(&Site::node)), "9 2 6 4 7 5 3 1 0 8");
        Names placed;
        for (const Fragment& fragment : planOf(setup).fragments)
            placed.push_back(idsOf(
                *setup, fragment.sites | std::views::transform([&](SiteIndex site) { return layout[site].node(); })));
        QCOMPARE(placed, (Names{"8", "1", "9 6", "7"}));
        // The paper's slots last 300 or 301 ms for two packets and 359 or 360 ms for four, and follow without a gap.
        for (std::size_t index = 0; index < 7; ++index) {
            QNEAR(Seconds(layout.sites[index].sending.length).count(), index < 6 ? 0.3005 : 0.3595, 0.0006);
            QCOMPARE(layout.sites[index].sending.start,
                     index == 0 ? layout.acquisition : layout.sites[index - 1].sending.end());
        }

        Outcome outcome(setup, true);
        QCOMPARE(outcome.summary.progress.completeness(), 1.0);
        QVERIFY(outcome.frames(Traffic::Query) > std::uint64_t{1200} * 27);
        std::size_t fromJoin = 0;
        for (const auto& [time, frame] : outcome.eventsOf<event::FrameSent>()) {
            if (frame.envelope.traffic != Traffic::Data)
                continue;
            const Slot slot = std::ranges::find(layout.sites, frame.from, &Site::node)->sending;
            const Duration offset = time.time_since_epoch() % std::chrono::seconds(10) - std::chrono::seconds(5);
            QVERIFY(offset >= slot.start && offset < slot.end());
            fromJoin += frame.from == NodeIndex{1} ? 1 : 0;
        }
        // The join holds back readings that have no partner.
        QVERIFY(fromJoin > 0 && fromJoin < std::size_t{3} * 20);
    }

    void secondExampleHasThePapersOverlay() {
        const auto setup = example("overlay-example");
        const Problem& problem = planOf(setup).problem;
        Layout bare(problem, steinerTree(problem.graph, problem.sources));
        const Overlay super(problem, bare, problem.batteries);
        QCOMPARE(idsOf(*setup, super.candidates(SiteIndex{1})), "7 8");
        QCOMPARE(idsOf(*setup, super.candidates(SiteIndex{2})), "3");
        QCOMPARE(idsOf(*setup, planOf(setup).layout().sites[1].members), "2 7");
        QCOMPARE(idsOf(*setup, planOf(setup).layout().sites[2].members), "1 3");

        Outcome outcome(setup);
        QCOMPARE(outcome.summary.progress, (Progress{20, 20, 20}));
        QCOMPARE(outcome.summary.count("overlay.activations"), 2U);
        QVERIFY(outcome.frames(Traffic::Control) > 0);
        QStringList told;
        for (const auto& [time, decision] : outcome.eventsOf<event::Decision>())
            told << qt(decision.text);
        QCONTAINS(told.join(' '),
                  "The sink gets no answer from node 1, and calls on its cheapest spare, node 3. Node 3 is "
                  "activated by the sink, and redirects its children.");
        QCOMPARE(Outcome(example("overlay-example", {"overlay.k=0"})).summary.progress.rows, 4U);
    }

    void searchFindsWhatEnumerationDoes() {
        int found = 0;
        for (int seed = 1; seed <= 40; ++seed) {
            const auto setup =
                planted(seed, "SELECT * FROM east",
                        {"overlay.plant=false", "topology.degree=12", "attributes.temperature.kind=uniform"});
            Problem problem = planOf(setup).problem;
            Random random(seed, Stream::Faults);
            for (Joules& battery : problem.batteries)
                battery = Joules(100 + 900 * random.unit());
            Layout layout = planOf(setup).layout();
            for (Site& site : layout.sites)
                site.members = {NodeIndex(site.node())};
            const Seconds best = bestByEnumeration(problem, layout);
            QCOMPARE(Overlay(problem, layout, problem.batteries).complete(1), best > Seconds());
            if (best > Seconds())
                QCOMPARE(lifeOf(problem, layout, problem.batteries).count(), best.count());
            found += best > Seconds() ? 1 : 0;
        }
        QVERIFY(found > 5 && found < 40);
    }

    void jointOverlaysAreSoundAndCommon() {
        int full = 0;
        for (int seed = 1; seed <= 8; ++seed) {
            const auto setup = example("overlay-lifetime", {fmt::format("seed={}", seed), "overlay.plant=false",
                                                            "tables.field=[1,2,3,4,5,6,7,8,9,10]"});
            const Layout& layout = planOf(setup).layout();
            std::set<NodeIndex> used;
            for (const Site& site : layout.motes()) {
                for (const NodeIndex member : site.members) {
                    QVERIFY(used.insert(member).second);
                    for (const NodeIndex above : layout[site.parent].members)
                        QVERIFY(setup->topology().links.between(member, above));
                }
            }
            full += std::ranges::all_of(layout.motes(),
                                        [](const Site& site) { return site.children.empty() || site.spares() > 0; });
        }
        QVERIFY(full >= 6);
    }

    void exactWithinAnyDeadline() {
        int buffered = 0;
        for (std::int64_t seed = 1; seed <= 150; ++seed) {
            const RandomCase made(500 + seed, 30);
            const std::int64_t deadline = seed % 12;
            Outcome outcome(setUp(made.scenario(), {"query.strategy=snee", fmt::format("query.deadline={}", deadline),
                                                    fmt::format("overlay.k={}", seed % 3),
                                                    seed % 2 == 0 ? "mote.memory=600" : "mote.battery=1000",
                                                    seed % 5 == 0 ? "overlay.mode=paper" : "overlay.mode=joint"}));
            QSAME_ROWS(outcome.rows(), made.expected());
            QVERIFY(outcome.summary.mostDelayEpochs < static_cast<double>(deadline + 1));
            QVERIFY(seed % 2 == 1 || !compiledPlanOf(outcome.summary.setup->mainStage().network) ||
                    outcome.summary.peakMemory <= 600);
            buffered += outcome.summary.mostDelayEpochs > 1 ? 1 : 0;
        }
        QVERIFY(buffered > 80);
    }

    void fallsBackNamingTheExpectation() {
        const auto reason = [](const Names& settings) {
            return qt(example("snee-example", settings)->mainStage().strategyText());
        };
        QCONTAINS(reason({"period=1"}), "naive, since snee does not apply: the acquisition interval is too short");
        QCONTAINS(reason({"mote.memory=10"}), "memory is too small: node 3 needs 12 bytes");
        QCOMPARE(planOf(example("overlay-example", {"mote.memory=20", "query.deadline=50"})).layout().cycle, Epochs(3));
    }

    void survivesAnyKFailuresInALogicalNode() {
        int tried = 0;
        for (int seed = 1; seed <= 90; ++seed) {
            const int k = 1 + seed % 3;
            const auto calm = planted(seed, queries.at(seed / 3 % 3),
                                      {fmt::format("overlay.k={}", k), "topology.nodes=50", "epochs=60",
                                       seed % 2 == 0 ? "radio.model=csma" : "radio.model=ideal"});
            Random random(seed, Stream::Faults);
            std::vector<Site> protectedSites;
            std::ranges::copy_if(planOf(calm).layout().motes(), std::back_inserter(protectedSites),
                                 [&](const Site& site) { return std::ssize(site.members) > k; });
            if (protectedSites.empty())
                continue;
            auto members = protectedSites[random.below(static_cast<std::uint32_t>(protectedSites.size()))].members;
            // Any member may be the one that is left, and the others may fail in any order or at once.
            members.erase(members.begin() + 1 + random.below(static_cast<std::uint32_t>(k)));
            std::vector<ScriptedEvent> events;
            for (const NodeIndex member : members)
                events.push_back({.epoch = Epoch(random.below(seed % 4 == 0 ? 2 : 40)),
                                  .fail = {calm->topology().nodes.ids[member]}});
            Outcome outcome(withEvents(*calm, events), false);
            const Progress& progress = outcome.summary.progress;
            const double lostEpochs = 60 * (1 - progress.completeness());
            QVERIFY2(lostEpochs <= 2 * 4 * k, qPrintable(QString("seed %1 lost %2 epochs").arg(seed).arg(lostEpochs)));
            QVERIFY(outcome.summary.count("overlay.activations") > 0);
            for (const NodeIndex source : planOf(calm).problem.sources) {
                NodeIndex node = source;
                while (node != noNode && node != calm->topology().sink)
                    node = outcome.node(raw(node)).status.parent;
                QVERIFY2(node != noNode, qPrintable(QString("seed %1").arg(seed)));
            }
            ++tried;
        }
        QVERIFY(tried > 80);
    }

    /// Cut links and restarts can leave two members active, or none.
    void overlaySettlesAfterAStorm() {
        for (int seed = 1; seed <= 60; ++seed) {
            Outcome outcome(planted(seed, "SELECT ts, id FROM field",
                                    {"overlay.k=2", "topology.nodes=40", "epochs=100", "faults.node_rate=0.02",
                                     "faults.link_rate=0.02", "faults.downtime=6", "faults.until=60",
                                     seed % 3 == 0 ? "overlay.mode=replan" : "overlay.mode=paper"}));
            const auto late = std::ranges::count_if(outcome.rows(), [](const auto& row) { return row[0] >= 84; });
            QVERIFY2(late == std::ptrdiff_t{6} * 16, qPrintable(QString("seed %1 has %2 rows").arg(seed).arg(late)));
        }
    }

    void equipotentSourceStandsIn() {
        const Names settings{"tables.field=[2,7]", "overlay.equipotent=[[2,7]]"};
        Outcome outcome(example("overlay-example", settings));
        // Epoch 10 is lost with its node, and epoch 11 is not read.
        QCOMPARE(outcome.summary.progress, (Progress{18, 18, 19}));
        for (const auto& row : outcome.rows())
            QCOMPARE(row[0], row[1] < 11 ? 2 : 7);
        QCOMPARE(outcome.rows().back()[1], 19);
        QCONTAINS(errorOf([] { example("overlay-example", {"overlay.equipotent=[[6,99]]"}); }), "there is no node 99");
        QCONTAINS(errorOf([] { example("overlay-example", {"overlay.equipotent=[[6,7],[7,8]]"}); }),
                  "node 7 stands in for node 6");
    }

    void suggestedMotesCompleteTheOverlay() {
        for (int seed = 1; seed <= 10; ++seed) {
            const auto before = planted(seed, queries[0], {"overlay.plant=false", "overlay.k=2", "overlay.mode=joint"});
            QVERIFY(!planOf(before).shortages.empty());
            QCONTAINS(qt(explainPlan(*before)), "too few for node");
            QCONTAINS(qt(explainPlan(*before)), "add motes at (");
            Scenario scenario = before->scenario;
            edits::placeSpares(scenario, before->topology(), planOf(before).shortages);
            const auto after = Loader().setup(scenario);
            QVERIFY2(planOf(after).shortages.empty(), qPrintable(QString("seed %1").arg(seed)));
        }
    }

    void queriesFollowEachOther() {
        const auto first = planted(2, queries[0], {"epochs=40", "snee.code=500"});
        Outcome outcome(withEvents(*first, {{.epoch = Epoch(9), .query = queries[1]},
                                            {.epoch = Epoch(18), .stop = true},
                                            {.epoch = Epoch(25), .query = queries[2]}}));
        QCOMPARE(outcome.summary.setup->stages.back().used->name, "snee");
        QCOMPARE(outcome.summary.stageProgress[0].rows, 9U * 6);
        QCOMPARE(outcome.summary.stageProgress[1].rows, 9U);
        QCOMPARE(outcome.summary.progress.completeness(), 1.0);
    }

    void replanRoutesRoundARelayWithNoSpare() {
        const auto rows = [](const char* mode) {
            return Outcome(example("overlay-example", {"overlay.k=0", "epochs=30", mode})).summary.progress.rows;
        };
        QCOMPARE(rows("overlay.mode=joint"), 4U);
        QVERIFY(rows("overlay.mode=replan") >= 30 - 2 * 3 * 2);
    }

    void forecastAndSkippingAgreeWithAFullSimulation() {
        for (int seed = 1; seed <= 9; ++seed) {
            const std::string mode = std::array{"paper", "joint", "replan"}.at((seed - 1) / 3);
            const auto setup = [&](const char* skip) {
                return planted(seed, queries.at(seed % 3),
                               {"mote.battery=40", "attributes.temperature.kind=uniform", "query.deadline=9",
                                "snee.code=200", "overlay.mode=" + mode, skip});
            };
            const Life full = studyLife(*setup("lifetime.skip=false"))->life;
            const auto skipping = setup("lifetime.skip=true");
            const Life quick = studyLife(*skipping)->life;
            QCOMPARE(full.end, Life::End::SourceLost);
            QNEAR(planOf(skipping).succession->life / full.length, 1.0, 0.02);
            QNEAR(quick.length / full.length, 1.0, 0.01);
            // A join's rows are extrapolated from a small sample of random readings.
            QNEAR(static_cast<double>(quick.rows) / static_cast<double>(full.rows), 1.0, seed % 3 == 2 ? 0.1 : 0.01);
            QVERIFY(quick.simulated < full.simulated);
            QVERIFY(full.length <= planOf(skipping).bound * 1.001);
        }
    }

    void skippingIsNotMisledByALongSetUp() {
        const auto setup = example("overlay-failures", {"seed=8", "lifetime.failures=0"});
        QNEAR(studyLife(*setup)->life.length / planOf(setup).succession->life, 1.0, 0.001);
    }

    void laterModesLiveLonger() {
        Seconds before{};
        for (const std::string mode : {"paper", "joint", "replan"}) {
            const auto setup = example("overlay-lifetime", {"overlay.mode=" + mode});
            const Life life = studyLife(*setup)->life;
            QVERIFY(life.length > before * (mode == "joint" ? 1.5 : 1));
            QVERIFY(life.length < planOf(setup).bound);
            before = life.length;
        }
    }

    void summaryHasThePapersFigures() {
        const QJsonObject life =
            QJsonDocument::fromJson(summaryJson(*runToEnd(example("overlay-failures"))).c_str())["life"].toObject();
        QVERIFY(life["died"].toBool());
        QVERIFY(life["added_cycles"].toDouble() > life["plain_cycles"].toDouble());
        QVERIFY(life["added_rows"].toDouble() > life["plain_rows"].toDouble());
    }

    void aNetworkThatIsCutOffHasNoLife() {
        const Life life = studyLife(*example("overlay-example", {"topology.removed=[[0,1],[0,3]]"}))->life;
        QCOMPARE(life.end, Life::End::SourceLost);
        QCOMPARE(life.cycles, 0U);
    }

    void anyStrategyRunsToDeath() {
        const auto setup = example("overlay-example", {"query.strategy=naive", "mote.battery=50"});
        const auto calm = withEvents(*setup, {});
        Scenario scenario = calm->scenario;
        scenario.lifetime.skip = false;
        QNEAR(studyLife(*calm)->life.length / studyLife(*prepare(scenario, calm->deployment))->life.length, 1.0, 0.01);
    }
};

QTEST_GUILESS_MAIN(SneeTest)
#include "snee_test.moc"
