#include "support/random_case.h"

using namespace motelens;
using namespace motelens::test;

namespace {

QString about(std::int64_t seed, const std::string& strategy, const RandomCase& made, const Names& settings = {}) {
    QStringList words{QString("seed %1").arg(seed), qt(strategy), qt(made.query())};
    std::ranges::transform(settings, std::back_inserter(words), qt);
    return words.join("; ") + ": ";
}

Names substrateSettings(Random& random) {
    return {"substrate.trees=" + oneOf(random, {"1", "3", "5"}),
            "substrate.bloom_bits=" + oneOf(random, {"8", "128"}),
            "substrate.ranges=" + oneOf(random, {"interval", "histogram"}),
            "substrate.shortcut=" + oneOf(random, {"true", "true", "false"}),
            "substrate.multicast=" + oneOf(random, {"true", "true", "false"}),
            "substrate.multipath=" + oneOf(random, {"true", "false"}),
            "substrate.repair=" + oneOf(random, {"ring", "ring", "l2", "l1", "tree", "none"}),
            "substrate.join_at=" + oneOf(random, {"nearer", "first", "second"})};
}

/// Which nodes were down when, going by the events alone.
std::function<bool(NodeId, Epoch)> aliveIn(const Outcome& outcome) {
    const Setup& setup = *outcome.summary.setup;
    std::map<NodeId, std::map<Epoch, bool>> changes;
    for (const auto& [time, power] : outcome.eventsOf<event::PowerChanged>())
        changes[setup.topology().nodes.ids[power.node]][setup.calendar().epochAt(time)] = power.alive;
    return [changes](NodeId node, Epoch epoch) mutable {
        const auto after = changes[node].upper_bound(epoch);
        return after == changes[node].begin() || std::prev(after)->second;
    };
}

} // namespace

/// Every strategy in the registry against SQLite, on random networks and queries.
class AnswersTest : public QObject {
    Q_OBJECT

private slots:
    void exactWithoutFaults() {
        std::map<std::string, int> answered;
        for (std::int64_t seed = 1; seed <= caseCount(400); ++seed) {
            const RandomCase made(seed, 30);
            const Rows wanted = made.expected();
            for (const std::string& strategy : strategyNames()) {
                Outcome outcome(setUp(made.scenario(), {"query.strategy=" + strategy}));
                const QString fault = difference(outcome.rows(), wanted);
                QVERIFY2(fault.isEmpty(), qPrintable(about(seed, strategy, made) + fault));
                QCOMPARE(outcome.summary.progress, (Progress{wanted.size(), wanted.size(), wanted.size()}));
                QVERIFY2(outcome.summary.mostDelayEpochs < 1, qPrintable(about(seed, strategy, made) + "late"));
                QCOMPARE(outcome.summary.totals.dropped.total(), 0U);
                answered[outcome.summary.setup->mainStage().used->name] += wanted.empty() ? 0 : 1;
            }
        }
        for (const std::string& strategy : strategyNames())
            QVERIFY2(answered[strategy] > 100, strategy.c_str());
    }

    void pairsAreExactUnderEverySetting() {
        std::map<std::string, int> inNetwork;
        for (std::int64_t seed = 1; seed <= caseCount(300); ++seed) {
            const RandomCase made(200'000 + seed, 20, true);
            const Rows wanted = made.expected();
            Random random(seed, Stream::Faults);
            for (const std::string strategy : {"base", "ght", "innet"}) {
                Names settings = substrateSettings(random);
                settings.push_back("query.strategy=" + strategy);
                Outcome outcome(setUp(made.scenario(), settings));
                const QString name = about(seed, strategy, made, settings);
                QVERIFY2(difference(outcome.rows(), wanted).isEmpty(),
                         qPrintable(name + difference(outcome.rows(), wanted)));
                QVERIFY2(outcome.summary.mostDelayEpochs < 1, qPrintable(name + "late"));
                QVERIFY2(strategy == "ght" || outcome.summary.count("substrate.open_nodes") == 0,
                         qPrintable(name + "initiation failed"));
                inNetwork[strategy] +=
                    !wanted.empty() && outcome.summary.count("substrate.tuples_received") > 0 ? 1 : 0;
            }
        }
        QVERIFY(inNetwork["ght"] > 30 && inNetwork["innet"] > 80);
    }

    void neverWrongUnderFaults() {
        constexpr int stormEpochs = 25;
        /// docs/failures.md promises this: two heartbeat intervals and two epochs.
        constexpr int healingEpochs = 2 * 5 + 2;
        int incomplete = 0;
        int recovered = 0;
        std::uint64_t repeatsIgnored = 0;
        for (std::int64_t seed = 1; seed <= caseCount(1500); ++seed) {
            const bool paired = seed % 3 == 0;
            const RandomCase made(100'000 + seed, 55, paired);
            Random random(seed, Stream::Faults);
            const Epoch calm = setUp(made.scenario())->deployment->firstEpoch() + Epochs(stormEpochs);
            const std::string strategy = oneOf(random, paired ? Names{"base", "ght", "innet", "innet", "auto", "auto"}
                                                       : seed % 4 == 0 ? Names{"auto"}
                                                                       : strategyNames());
            Names settings{"query.strategy=" + strategy,
                           "radio.model=" + oneOf(random, {"ideal", "csma"}),
                           "radio.loss=" + oneOf(random, {"0", "0", "0.1", "0.3", "0.6"}),
                           "faults.node_rate=" + oneOf(random, {"0", "0.01", "0.05"}),
                           "faults.link_rate=" + oneOf(random, {"0", "0.02", "0.1"}),
                           "faults.region_rate=" + oneOf(random, {"0", "0.1"}),
                           "faults.downtime=" + oneOf(random, {"0", "2", "10"}),
                           "faults.until=" + std::to_string(calm.number()),
                           "tree.heartbeat=5"};
            std::ranges::copy(paired ? substrateSettings(random) : Names(), std::back_inserter(settings));
            std::ranges::copy(strategy == "auto" ? autoSettings(random) : Names(), std::back_inserter(settings));
            // A query that starts in the storm has to find its pairs while nodes fail.
            const Epoch start =
                calm - Epochs(paired && seed % 2 == 0 ? 1 + random.below(stormEpochs - 1) : stormEpochs);
            settings.push_back("events=[{start=true, epoch=" + std::to_string(start.number()) + "}]");
            Outcome outcome(setUp(made.scenario(), settings));
            const QString name = about(seed, strategy, made, settings);
            const Rows wanted = made.expected([start, alive = aliveIn(outcome)](NodeId node, Epoch epoch) {
                return epoch >= start && alive(node, epoch);
            });
            const Rows got = outcome.rows(outcome.summary.setup->stages.size() - 1);
            const Rows missing = minus(wanted, got);

            // Only an aggregate may differ from the exact answer, and then it must be listed as partial.
            Rows unflagged;
            Results::OfStage& stage = outcome.run->results.stages().back();
            std::uint64_t row = 0;
            stage.answer.forEachRow(0, got.size(), [&](RowView values, auto) {
                if (std::ranges::count(stage.audit.partialRows(), row++, &PartialRow::row) == 0)
                    unflagged.emplace_back(values.begin(), values.end());
            });
            QVERIFY2(made.isAggregate() || unflagged.size() == got.size(), qPrintable(name));
            QVERIFY2(minus(normalised(unflagged), wanted).empty(), qPrintable(name + difference(got, wanted)));
            // A partial mean can be right to the six places that are compared here, and still not to the last bit.
            const auto [rows, rightRows, exactRows] = outcome.summary.progress;
            QVERIFY2(rows == got.size() && exactRows == wanted.size() && rightRows >= unflagged.size() &&
                         rightRows <= wanted.size() - missing.size(),
                     qPrintable(name + "completeness"));

            // Loss is a fault that never stops. What is acknowledged hop by hop outlasts a little of it.
            const RadioSettings& radio = outcome.summary.setup->scenario.radio;
            const bool acknowledged =
                !made.isAggregate() && outcome.summary.setup->mainStage().used->name != "flooding";
            if (acknowledged ? radio.loss <= 0.1 : radio.loss == 0 && radio.model == RadioModel::Ideal) {
                const auto healed = static_cast<Value>(calm.number() + healingEpochs);
                const auto late =
                    std::ranges::find_if(missing, [&](RowView lost) { return made.earliestEpochOf(lost) >= healed; });
                QVERIFY2(
                    late == missing.end(),
                    qPrintable(name +
                               QString("a row of epoch %1 is missing").arg(late == missing.end() ? 0 : late->front())));
                recovered += missing.empty() ? 0 : 1;
            }
            incomplete += missing.empty() ? 0 : 1;
            repeatsIgnored += outcome.summary.repeats;
        }
        QVERIFY(incomplete > 100);
        QVERIFY(recovered > 30);
        QVERIFY(repeatsIgnored > 0);
    }
};

QTEST_GUILESS_MAIN(AnswersTest)
#include "answers_test.moc"
