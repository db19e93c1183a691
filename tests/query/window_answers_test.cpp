#include "run/journeys.h"
#include "support/random_case.h"
#include "support/window_case.h"

using namespace motelens;
using namespace motelens::test;

namespace {

/// A random network and trace, with a random query over windows.
class Trial {
public:
    explicit Trial(std::int64_t seed)
        : seed_(seed), scenario_(RandomCase(seed, 24).scenario()), query(queryFor(seed, scenario_)) {}

    std::shared_ptr<const Setup> with(Names settings) const {
        settings.push_back("query.text=" + query.query());
        return setUp(scenario_, settings);
    }

    /// Over the readings that live nodes take in that run.
    std::optional<Rows> expected(const std::shared_ptr<const Setup>& setup) const {
        struct Readings final : Recipient {
            const Deployment* deployment = nullptr;
            WindowCase::Bag taken;

            void beginEpoch(const World& world, const EpochReadings&) override {
                const std::array sensed{deployment->schema().find("a").value(), deployment->schema().find("b").value()};
                EpochReadings readings;
                deployment->read(world.epoch(), sensed, readings);
                for (const NodeIndex node : deployment->topology().nodes.indices()) {
                    if (const RowView row = readings[node]; !row.empty() && world.network().alive(node))
                        taken.push_back(
                            {world.epoch().number(), row[0], {row[0], row[raw(sensed[0])], row[raw(sensed[1])]}});
                }
            }
        } readings;
        readings.deployment = setup->deployment.get();
        for (Simulation simulation(setup); !simulation.finished();)
            simulation.runEpoch(readings);
        return query.expected(readings.taken, setup->deployment->firstEpoch().number(),
                              setup->deployment->lastEpoch().number());
    }

    QString about(const Names& settings) const {
        return QString("seed %1; %2; %3: ").arg(seed_).arg(qt(query.query()), qt(listed(settings, "and")));
    }

private:
    static WindowCase queryFor(std::int64_t seed, const std::string& scenario) {
        const auto setup = setUp(scenario);
        const Schema& schema = setup->deployment->schema();
        return {seed, std::chrono::round<std::chrono::milliseconds>(schema.period).count(),
                schema.tables.front().members};
    }

    std::int64_t seed_;
    std::string scenario_;

public:
    const WindowCase query;
};

Names someFaults(std::int64_t seed) {
    Random random(seed, Stream::Faults);
    const auto oneOf = [&](const Names& choices) {
        return choices[random.below(static_cast<std::uint32_t>(choices.size()))];
    };
    return {"query.strategy=" + oneOf(strategyNames()),
            "radio.model=" + oneOf({"ideal", "csma"}),
            "radio.loss=" + oneOf({"0", "0", "0.1", "0.3", "0.6"}),
            "faults.node_rate=" + oneOf({"0", "0.01", "0.05"}),
            "faults.link_rate=" + oneOf({"0", "0.02", "0.1"}),
            "faults.downtime=" + oneOf({"0", "2", "10"}),
            "tree.heartbeat=5"};
}

} // namespace

/// Windows, subqueries and the stream operators against brute force, under every strategy in the registry.
class WindowAnswersTest : public QObject {
    Q_OBJECT

private slots:
    void exactWithoutFaults() {
        std::map<std::string, int> covered;
        for (std::int64_t seed = 1; seed <= caseCount(600); ++seed) {
            const Trial trial(seed);
            const auto wanted = trial.expected(trial.with({}));
            if (!wanted)
                continue;
            for (const std::string& strategy : strategyNames()) {
                const Names settings{"query.strategy=" + strategy};
                Outcome outcome(trial.with(settings));
                const QString fault = difference(outcome.rows(), *wanted);
                QVERIFY2(fault.isEmpty(), qPrintable(trial.about(settings) + fault));
                QCOMPARE(outcome.summary.progress, (Progress{wanted->size(), wanted->size(), wanted->size()}));
                QCOMPARE(outcome.summary.partialRows, 0U);
                const Stage& stage = outcome.summary.setup->mainStage();
                if (!wanted->empty() && strategy == "tpsj" && stage.used == stage.asked)
                    ++covered[stage.plan->sinkPart() ? "a join that feeds the sink" : "a join that runs whole"];
            }
            for (const std::string& form : trial.query.forms())
                covered[form] += wanted->empty() ? 0 : 1;
        }
        QCOMPARE(covered.size(), 25U);
        for (const auto& [form, count] : covered)
            QVERIFY2(count >= 3, form.c_str());
    }

    /// As a subquery, a query that the network could run whole is evaluated at the sink instead.
    void subqueriesAgreeWithSqlite() {
        int atTheSink = 0;
        for (std::int64_t seed = 1; seed <= caseCount(200); ++seed) {
            const RandomCase made(seed, 24);
            const std::string query = "SELECT * FROM (" + made.query() + ')';
            const std::string strategy = strategyNames()[seed % strategies().size()];
            Outcome outcome(setUp(made.scenario(), {"query.text=" + query, "query.strategy=" + strategy}));
            const QString fault = difference(outcome.rows(), made.expected());
            QVERIFY2(fault.isEmpty(),
                     qPrintable(QString("seed %1; %2; %3: ").arg(seed).arg(qt(strategy), qt(query)) + fault));
            atTheSink +=
                outcome.summary.setup->mainStage().plan->sinkPart() && outcome.summary.progress.rows > 0 ? 1 : 0;
        }
        QVERIFY(atTheSink > 80);
    }

    void neverWrongUnderFaults() {
        int incomplete = 0;
        int withPartialRows = 0;
        for (std::int64_t seed = 1; seed <= caseCount(600); ++seed) {
            const Trial trial(200'000 + seed);
            const Names settings = someFaults(seed);
            const auto setup = trial.with(settings);
            const auto wanted = trial.expected(setup);
            if (!wanted)
                continue;
            const QString name = trial.about(settings);
            Outcome outcome(setup);
            Results::OfStage& stage = outcome.run->results.stages().front();
            std::set<std::uint64_t> flagged;
            for (const PartialRow& partial : stage.audit.partialRows()) {
                QVERIFY2(partial.inputs < partial.ofInputs, qPrintable(name + "a partial row lacks nothing"));
                flagged.insert(partial.row);
            }
            QVERIFY2(flagged.empty() || !trial.query.onlyLosesRows(), qPrintable(name + "a row was invented"));
            Rows unflagged;
            std::uint64_t row = 0;
            stage.answer.forEachRow(0, stage.answer.rowCount(), [&](RowView values, auto) {
                if (!flagged.contains(row++))
                    unflagged.emplace_back(values.begin(), values.end());
            });
            QVERIFY2(minus(normalised(unflagged), *wanted).empty(), qPrintable(name + difference(unflagged, *wanted)));
            const Progress progress = outcome.summary.progress;
            QVERIFY2(progress.exactRows == wanted->size() && progress.rightRows >= unflagged.size() &&
                         progress.rightRows <= wanted->size() - minus(*wanted, outcome.rows()).size(),
                     qPrintable(name + "completeness"));
            incomplete += progress.completeness() < 1 ? 1 : 0;
            withPartialRows += flagged.empty() ? 0 : 1;
        }
        QVERIFY(incomplete > 100);
        QVERIFY(withPartialRows > 50);
    }

    void missingRowsAreListedWithAReason() {
        int withMissing = 0;
        for (std::int64_t seed = 1; seed <= 80; ++seed) {
            const Trial trial(300'000 + seed);
            const Names settings = someFaults(seed);
            const auto setup = trial.with(settings);
            const auto wanted = trial.expected(setup);
            if (!wanted)
                continue;
            History history(setup);
            history.seek({Epoch(1'000'000), Moment::end});
            const MissingRows missing = findMissingRows(history, 0, 1'000'000);
            Rows listed;
            for (const TracedRow& row : missing.rows) {
                QVERIFY2(!row.why.empty() && !qt(row.why).contains("tpsj.once"), qPrintable(trial.about(settings)));
                listed.push_back(row.values);
            }
            QCOMPARE(listed.size(), missing.total);
            listed = normalised(listed);
            QVERIFY2(minus(listed, *wanted).empty() && minus(minus(*wanted, Outcome(setup).rows()), listed).empty(),
                     qPrintable(trial.about(settings)));
            withMissing += listed.empty() ? 0 : 1;
        }
        QVERIFY(withMissing > 15);
    }
};

QTEST_GUILESS_MAIN(WindowAnswersTest)
#include "window_answers_test.moc"
