#include "strategies/tpsj/scheduler.h"
#include "strategies/tpsj/terms.h"
#include "support/support.h"

#include <bit>

using namespace motelens;
using namespace motelens::test;
using namespace motelens::tpsj;

namespace {

using State = event::WindowChanged::State;

Filter filterOf(Bound::Kind kind, const std::vector<Value>& values) {
    std::vector<Parameters> parameters;
    std::ranges::transform(values, std::back_inserter(parameters), [](Value value) { return Parameters{value}; });
    return {{Bound(kind, std::move(parameters))}};
}

/// Feeds a scheduler a filter, or none, each epoch, and returns those that it injects.
std::vector<WindowQuery> schedule(Scheduler& scheduler, int epochs, int window,
                                  const std::function<std::optional<Filter>(int)>& arrival) {
    std::vector<WindowQuery> injected;
    const auto note = [&](const std::vector<Change>& changes) {
        for (const Change& change : changes) {
            if (change.kind == Change::Kind::Injected)
                injected.push_back(change.query);
        }
    };
    for (int epoch = 0; epoch < epochs; ++epoch) {
        scheduler.forgetBefore(Epoch(epoch - window));
        note(scheduler.advance(Epoch(epoch)));
        if (auto filter = arrival(epoch))
            note(scheduler.trigger(Epoch(epoch), Epoch(epoch), std::move(*filter)));
    }
    return injected;
}

/// The paper's experiment on its scheduler: how many queries were formed, and how many injected.
std::pair<double, double> meanCounts(TpsjRules rules, bool tables, double arrival, int window, int epochs, int seeds) {
    std::pair<double, double> mean;
    for (int seed = 0; seed < seeds; ++seed) {
        Random random(seed, Stream::Readings);
        Scheduler scheduler(rules, {Epochs(1), Epochs(window)});
        schedule(scheduler, epochs, window, [&](int) -> std::optional<Filter> {
            std::vector<Value> values(tables ? 1 + random.below(10) : 1);
            std::ranges::generate(values, [&] { return 1 + random.below(tables ? 30 : 100); });
            return random.chance(arrival)
                       ? std::optional(filterOf(tables ? Bound::Kind::Equals : Bound::Kind::Least, values))
                       : std::nullopt;
        });
        mean.first += static_cast<double>(scheduler.triggeredCount()) / seeds;
        mean.second += static_cast<double>(scheduler.injectedCount()) / seeds;
    }
    return mean;
}

} // namespace

class TpsjTest : public QObject {
    Q_OBJECT

private slots:
    void table1() {
        const Outcome outcome(example("tpsj-table-1"));
        QStringList story;
        for (const auto& [time, window] : outcome.eventsOf<event::WindowChanged>()) {
            const QString span = QString(" %1-%2").arg(window.from.number()).arg(window.to.number());
            const QString what = window.state == State::Active    ? "start"
                                 : window.state == State::Delayed ? "delay" + span
                                 : window.state == State::Hidden  ? "hide"
                                                                  : "stop";
            story << QString("%1: q%2 %3")
                         .arg(outcome.summary.setup->calendar().epochAt(time).number())
                         .arg(window.number)
                         .arg(what);
        }
        QCOMPARE(story, (QStringList{"5: q1 start", "7: q2 delay 16-17", "8: q2 hide", "8: q3 start", "8: q1 stop",
                                     "10: q4 delay 19-20", "12: q5 delay 21-22", "14: q4 hide", "14: q5 hide",
                                     "14: q6 delay 19-24", "19: q6 start"}));
        QCOMPARE(outcome.summary.count("tpsj.triggered"), 6U);
        QCOMPARE(outcome.summary.count("tpsj.injected"), 3U);
        QCOMPARE(Outcome(example("tpsj-table-1", {"tpsj.rules=naive"})).summary.count("tpsj.injected"), 6U);
    }

    void workedExample() {
        const Rows sixPairs{{510, 1, 520, 3}, {510, 1, 535, 4}, {510, 1, 520, 5},
                            {510, 1, 550, 9}, {530, 1, 535, 4}, {530, 1, 550, 9}};
        for (const std::string strategy : {"tpsj", "flooding"})
            QSAME_ROWS(Outcome(example("tpsj-example", {"query.strategy=" + strategy})).rows(), sixPairs);
        const auto windows = Outcome(example("tpsj-example")).eventsOf<event::WindowChanged>();
        QCOMPARE(windows.size(), 1U);
        QCOMPARE(windows[0].second.filter, "pressure > 510");
        QCOMPARE(windows[0].second.to, Epoch(11));
        // Continuously, the 520 of epoch 5 also joins with the 550 of epoch 9.
        QVERIFY(minus({{520, 5, 550, 9}}, Outcome(example("tpsj-example", {"tpsj.once=false"})).rows()).empty());
    }

    void savings_data() {
        QTest::addColumn<double>("arrival");
        QTest::addColumn<int>("window");
        QTest::addColumn<double>("saving");
        for (const auto& [window, saving] : {std::pair(5, 0.04), {10, 0.12}, {20, 0.30}, {40, 0.54}, {100, 0.81}})
            QTest::addRow("window %d", window) << 0.1 << window << saving;
        for (const auto& [arrival, saving] : {std::pair(0.05, 0.11), {0.2, 0.56}, {0.5, 0.82}, {1.0, 0.91}})
            QTest::addRow("arrival %g", arrival) << arrival << 20 << saving;
    }

    void savings() {
        QFETCH(double, arrival);
        QFETCH(int, window);
        QFETCH(double, saving);
        const auto [formed, injected] = meanCounts(TpsjRules::Delay, false, arrival, window, 10'000, 10);
        qInfo("saving %.3f", 1 - injected / formed);
        QNEAR(1 - injected / formed, saving, 0.03);
    }

    void unionImprovementInjectsFewer() {
        const double plain = meanCounts(TpsjRules::Delay, true, 0.9, 30, 3000, 2).second;
        const double improved = meanCounts(TpsjRules::Union, true, 0.9, 30, 3000, 2).second;
        qInfo("%.3f fewer", 1 - improved / plain);
        QVERIFY(improved < 0.8 * plain);
    }

    /// No smaller set of the queries covers every epoch of every window, and the one injected does.
    void theorem1AgainstBruteForce() {
        for (int seed = 0; seed < 1500; ++seed) {
            Random random(seed, Stream::Readings);
            const int window = 1 + static_cast<int>(random.below(7));
            std::map<int, Value> thresholds;
            for (int count = 0; count < 10; ++count)
                thresholds[static_cast<int>(random.below(16))] = random.below(5);
            std::vector<WindowQuery> all;
            Scheduler scheduler(TpsjRules::Delay, {Epochs(1), Epochs(window)});
            const auto injected = schedule(scheduler, 17 + window, window, [&](int epoch) -> std::optional<Filter> {
                if (!thresholds.contains(epoch))
                    return std::nullopt;
                all.push_back({0, Epoch(epoch), Epoch(epoch + 1), Epoch(epoch + window),
                               filterOf(Bound::Kind::Least, {thresholds[epoch]})});
                return all.back().filter;
            });
            const auto loosestAt = [](const std::vector<WindowQuery>& queries, unsigned chosen, int epoch) {
                Value least = 99;
                for (std::size_t index = 0; index < queries.size(); ++index) {
                    if ((chosen >> index & 1) != 0 && queries[index].from <= Epoch(epoch) &&
                        Epoch(epoch) <= queries[index].to)
                        least = std::min(least, queries[index].filter.bounds[0].values()[0][0]);
                }
                return least;
            };
            const auto suffices = [&](const std::vector<WindowQuery>& queries, unsigned chosen) {
                return std::ranges::all_of(std::views::iota(0, 17 + window), [&](int epoch) {
                    return loosestAt(queries, chosen, epoch) == loosestAt(all, ~0U, epoch);
                });
            };
            int fewest = 99;
            for (unsigned chosen = 0; chosen < 1U << all.size(); ++chosen)
                fewest = std::popcount(chosen) < fewest && suffices(all, chosen) ? std::popcount(chosen) : fewest;
            QVERIFY(suffices(injected, ~0U));
            QCOMPARE(std::ssize(injected), fewest);
        }
    }

    /// The printed rules would treat {5, 9} as admitting only what differs from both.
    void twoDistinctValuesAdmitEverythingUnderNotEqual() {
        QVERIFY(filterOf(Bound::Kind::Differs, {5, 9}).includes(filterOf(Bound::Kind::Differs, {7})));
        QVERIFY(!filterOf(Bound::Kind::Differs, {5}).includes(filterOf(Bound::Kind::Differs, {5, 9})));
        const Filter five = filterOf(Bound::Kind::Differs, {5});
        const Filter nine = filterOf(Bound::Kind::Differs, {9});
        QVERIFY(filterOf(Bound::Kind::Differs, {7}).isCoveredByUnion(std::array{&five, &nine}));
    }

    void resultTableGoesAsTheShorterOfListAndBitmap() {
        const auto setup = example(
            "tpsj-grid",
            {"query.text=SELECT p.id FROM sensors p, sensors q WHERE p.A < 9 AND q.B = p.B AND window(p.ts, q.ts, 5)"});
        const FilterTerms terms(setup->mainStage().plan->join()->predicates);
        const Schema& schema = setup->deployment->schema();
        std::vector<Value> many(40);
        std::iota(many.begin(), many.end(), 30);
        // A count, then two bytes a value; or a count, the first value and a bit for each of forty.
        for (const auto& [values, size] : {std::pair(std::vector<Value>{3, 97}, 5U), {many, 8U}}) {
            Bytes bytes;
            ByteWriter out(bytes);
            terms.writeFilter(out, filterOf(Bound::Kind::Equals, values), schema);
            QCOMPARE(bytes.size(), size);
            ByteReader in(bytes);
            QCOMPARE(terms.readFilter(in, schema).bounds[0].values(),
                     filterOf(Bound::Kind::Equals, values).bounds[0].values());
        }
    }

    void oneWindowOnThePapersGrid_data() {
        QTest::addColumn<bool>("merge");
        QTest::addColumn<double>("saving");
        // The paper's claims. How much merging saves depends on the tree, which it does not give.
        QTest::newRow("alone") << false << 0.5;
        QTest::newRow("merged") << true << 0.3;
    }

    void oneWindowOnThePapersGrid() {
        QFETCH(bool, merge);
        QFETCH(double, saving);
        std::map<std::string, double> frames;
        for (int seed = 1; seed <= 20; ++seed) {
            for (const std::string strategy : {"tpsj", "centralized"}) {
                const Outcome outcome(example(
                    "tpsj-grid", {"epochs=11", "constants.D=10", "tpsj.once=true", "workload.arrival=0",
                                  "workload.join=0.4", "seed=" + std::to_string(seed),
                                  merge ? "radio.merge=true" : "radio.merge=false", "query.strategy=" + strategy}));
                frames[strategy] +=
                    static_cast<double>(outcome.frames(Traffic::Query) + outcome.frames(Traffic::Data)) / 20;
                if (!merge && strategy == "centralized")
                    QCOMPARE(outcome.frames(Traffic::Data), 11 * 185U);
            }
        }
        qInfo("%.0f against %.0f", frames["tpsj"], frames["centralized"]);
        QVERIFY(1 - frames["tpsj"] / frames["centralized"] > saving);
    }

    void fallsBackWhereItHasNothingToOffer() {
        QCOMPARE(example("volcano", {"query.text=SELECT MAX(pressure) FROM sensors"})->mainStage().used->name, "naive");
        QCOMPARE(example("volcano", {"mote.platform=mica2"})->mainStage().used->name, "tpsj");
        Outcome cramped(example("volcano", {"mote.memory=100"}));
        QCONTAINS(qt(cramped.summary.setup->mainStage().fallbackReason), "a node has 100");
        QSAME_ROWS(cramped.rows(), Outcome(example("volcano")).rows());
    }

    void readingsThatLeaveTheTableTooSoonAreCounted() {
        const Names late{"events=[{epoch=4, cut=[[0,1],[0,2]]}, {epoch=12, restore=[[0,1],[0,2]]}]",
                         "tree.heartbeat=2"};
        QCOMPARE(Outcome(example("tpsj-table-1", late)).summary.progress.completeness(), 1);
        const Outcome cramped(example("tpsj-table-1", {late[0], late[1], "tpsj.table=2"}));
        QVERIFY(cramped.summary.progress.completeness() < 1);
        QVERIFY(cramped.summary.totals.dropped[DropCause::TableOverflow] > 0);
    }

    void survivesLossAndItsBusiestRelay() {
        for (int seed = 1; seed <= 10; ++seed) {
            const std::string seeded = "seed=" + std::to_string(seed);
            const Outcome before(example("failures", {seeded, "epochs=60"}));
            const NodeId busiest = before.summary.setup->topology().nodes.ids[before.summary.busiestNode];
            const Outcome outcome(
                example("failures", {seeded, "events=[{epoch=60, fail=[" + std::to_string(raw(busiest)) + "]}]"}));
            qInfo("completeness %.5f", outcome.summary.progress.completeness());
            QVERIFY(outcome.summary.count("tpsj.triggered") > 120);
            QVERIFY(outcome.summary.progress.completeness() >= 0.99);
        }
    }

    void intelLabDay() {
        const std::string trace = publicData("intel-lab/data_epochs_0-2880.txt");
        if (trace.empty())
            QSKIP("MOTELENS_PUBLIC_DATA does not name the public data sets.");
        const Names files{"data.file=" + trace, "topology.file=" + publicData("intel-lab/mote_locs.txt")};
        Outcome ours(example("intel-lab", files));
        Outcome central(example("intel-lab", {files[0], files[1], "query.strategy=centralized"}));
        QVERIFY(ours.rows().size() > 1000);
        QSAME_ROWS(ours.rows(), central.rows());
        QVERIFY(20 * (ours.frames(Traffic::Query) + ours.frames(Traffic::Data)) <=
                central.frames(Traffic::Query) + central.frames(Traffic::Data));
    }
};

QTEST_GUILESS_MAIN(TpsjTest)
#include "tpsj_test.moc"
