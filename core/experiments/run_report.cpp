#include "experiments/run_report.h"

#include "io/files.h"
#include "io/loader.h"
#include "io/result_files.h"
#include "run/heat.h"
#include "run/lower_bound.h"
#include "run/route_study.h"

#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>

#include <set>

namespace motelens {
namespace {

constexpr int repairTrials = 40;

QJsonObject summaryOf(const Run& run, std::optional<LifeStudy> life, std::optional<std::uint64_t> leastFrames) {
    Summary summary = summarise(run.simulation, run.results);
    summary.life = std::move(life);
    summary.leastFrames = leastFrames;
    return QJsonDocument::fromJson(QByteArray::fromStdString(summaryJson(summary))).object();
}

/// Gives each number its dotted key. A list counts as its length.
void flatten(const QJsonObject& object, const QString& prefix, QJsonObject& figures) {
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        const QJsonValue value = entry.value();
        if (value.isObject())
            flatten(value.toObject(), prefix + entry.key() + '.', figures);
        else if (value.isBool())
            figures.insert(prefix + entry.key(), value.toBool() ? 1 : 0);
        else if (!value.isString())
            figures.insert(prefix + entry.key(), value.isArray() ? QJsonValue(value.toArray().size()) : value);
    }
}

QJsonObject figuresIn(const QJsonObject& summary) {
    QJsonObject figures;
    flatten(summary, {}, figures);
    figures.remove("fallback");
    return figures;
}

QJsonObject figuresIn(const std::map<std::string, double>& study) {
    QJsonObject figures;
    for (const auto& [name, figure] : study)
        figures[qt(name)] = figure;
    return figures;
}

QJsonArray arrayOf(const Numbers& numbers) {
    QJsonArray array;
    for (const double number : numbers)
        array.append(number);
    return array;
}

Numbers numbersIn(const QJsonValue& array) {
    Numbers numbers;
    for (const auto number : array.toArray())
        numbers.push_back(number.toDouble(null));
    return numbers;
}

/// Cuts one axis of the ground into ten parts, or into a part for each line of a smaller grid.
class Cuts {
public:
    Cuts(const Nodes& nodes, double Position::*axis) : axis_(axis) {
        constexpr std::size_t mostParts = 10;
        std::set<double> lines;
        for (const Position& position : nodes.positions) {
            least_ = std::min(least_, position.*axis);
            greatest_ = std::max(greatest_, position.*axis);
            if (lines.size() < mostParts)
                lines.insert(position.*axis);
        }
        count_ = lines.size();
    }

    std::size_t count() const { return count_; }
    std::size_t partOf(const Position& position) const {
        const double share = count_ > 1 ? (position.*axis_ - least_) / (greatest_ - least_) : 0;
        return std::min(static_cast<std::size_t>(share * static_cast<double>(count_)), count_ - 1);
    }

private:
    double Position::*axis_;
    double least_ = std::numeric_limits<double>::max();
    double greatest_ = std::numeric_limits<double>::lowest();
    std::size_t count_ = 0;
};

QJsonObject nodeFiguresOf(Measure measure, const Simulation& simulation) {
    constexpr std::size_t mostRanks = 100;
    const Nodes& nodes = simulation.setup().topology().nodes;
    const PerNode<Value> values = heatOfNodes(measure, simulation);
    const Cuts columns(nodes, &Position::x), rows(nodes, &Position::y);
    Numbers known, cells(columns.count() * rows.count(), null);
    for (const NodeIndex node : nodes.indices()) {
        if (isNull(values[node]))
            continue;
        known.push_back(values[node]);
        const Position& at = nodes.positions[node];
        double& cell = cells[(rows.count() - 1 - rows.partOf(at)) * columns.count() + columns.partOf(at)];
        cell = std::fmax(cell, values[node]);
    }
    Numbers ranked(std::min(known.size(), mostRanks));
    std::ranges::partial_sort_copy(known, ranked, std::greater());
    return {{"ranked", arrayOf(ranked)}, {"cells", arrayOf(cells)}, {"columns", static_cast<qint64>(columns.count())}};
}

/// Is incomplete if it was stopped.
QJsonObject reportOf(const std::shared_ptr<const Setup>& setup, const Experiment& experiment,
                     const KeepGoing& keepGoing) {
    if (experiment.study != Study::Simulation) {
        const double failing = setup->scenario.faults.nodeRate;
        return {{"figures", figuresIn(experiment.study == Study::Routes
                                          ? studyRoutes(*setup, keepGoing).figures()
                                          : studyRepair(*setup, failing, repairTrials, keepGoing).figures())},
                {"strategy", "innet"}};
    }
    Run run(setup, false);
    QJsonObject nodes;
    const auto measureNodes = [&](bool paths) {
        for (const Measure measure : experiment.nodeMeasures) {
            if (paths == (measure == Measure::Paths))
                nodes[qt(measureNames.at(raw(measure)))] = nodeFiguresOf(measure, run.simulation);
        }
    };
    const auto afterEpoch = [&](double share) {
        // The nodes let go of their paths in the last epoch.
        if (run.simulation.world().epoch().next() == setup->deployment->lastEpoch())
            measureNodes(true);
        return keepGoing(share);
    };
    if (!run.finish(afterEpoch))
        return {};
    measureNodes(false);
    const bool wantsBound = std::ranges::any_of(experiment.measures, [](const std::string& measure) {
        return std::ranges::count(termsOf(measure), "lower_bound") > 0;
    });
    const QJsonObject summary =
        summaryOf(run, setup->scenario.lifetime.run ? studyLife(*setup, keepGoing) : std::nullopt,
                  wantsBound ? lowerBound(*setup, keepGoing) : std::nullopt);
    return {{"figures", figuresIn(summary)},
            {"strategy", summary["strategy"]},
            {"fell_back", summary["fallback"].isString()},
            {"nodes", nodes}};
}

} // namespace

std::optional<QJsonObject> reportRun(const Scenario& scenario, const Experiment& experiment, Loader& loader,
                                     const KeepGoing& keepGoing) {
    QElapsedTimer clock;
    clock.start();
    QJsonObject report;
    bool stopped = false;
    try {
        report = reportOf(loader.setup(scenario), experiment, [&](double share) {
            stopped = stopped || (keepGoing && !keepGoing(share));
            return !stopped;
        });
        if (stopped)
            return std::nullopt;
    } catch (const InputError& error) {
        // Without its place, whose path differs between machines.
        report = {{"error", qt(error.cause())}};
    } catch (const std::bad_alloc&) {
        report = {{"error", "out of memory"}};
    } catch (const std::exception& error) {
        report = {{"error", error.what()}};
    }
    report["seconds"] = std::round(static_cast<double>(clock.nsecsElapsed()) / 1e3) / 1e6;
    return report;
}

RunOutcome outcomeOf(const QJsonObject& report, const Experiment& experiment) {
    const double seconds = report["seconds"].toDouble();
    if (report.contains("error"))
        return {RunOutcome::State::Failed, seconds, report["error"].toString().toStdString()};
    RunOutcome outcome{RunOutcome::State::Done, seconds, report["strategy"].toString().toStdString(),
                       report["fell_back"].toBool()};
    const QJsonObject figures = report["figures"].toObject();
    for (const std::string& measure : experiment.measures) {
        double& sum = outcome.measures.emplace_back();
        for (const std::string& term : termsOf(measure))
            sum += figures[qt(term)].toDouble(null);
    }
    for (const Measure measure : experiment.nodeMeasures) {
        const QJsonValue nodes = report["nodes"][qt(measureNames.at(raw(measure)))];
        outcome.nodes.push_back({numbersIn(nodes["ranked"]), numbersIn(nodes["cells"]),
                                 static_cast<std::size_t>(std::max(nodes["columns"].toInt(), 1))});
    }
    return outcome;
}

Names measuresOf(const std::shared_ptr<const Setup>& setup, Study study, bool withCounts) {
    QJsonObject figures;
    if (study == Study::Simulation) {
        Run run(setup, false);
        if (withCounts)
            run.finish([&](double) { return run.simulation.world().epoch() < setup->stages.back().from; });
        figures =
            figuresIn(summaryOf(run, setup->scenario.lifetime.run ? std::optional(LifeStudy()) : std::nullopt, 0));
    } else {
        figures = figuresIn(study == Study::Routes ? blankRouteStudy(setup->topology().nodes).figures()
                                                   : RepairStudy().figures());
    }
    Names names;
    for (const QString& key : figures.keys())
        names.push_back(key.toStdString());
    return names;
}

} // namespace motelens
