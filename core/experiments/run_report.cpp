#include "experiments/run_report.h"

#include "io/files.h"
#include "io/loader.h"
#include "io/result_files.h"

#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>

namespace motelens {
namespace {

QJsonObject summaryOf(const Run& run) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(summaryJson(summarise(run.simulation, run.results))))
        .object();
}

/// Gives each number its dotted key. A list counts as its length.
void flatten(const QJsonObject& object, const QString& prefix, QJsonObject& figures) {
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
        const QJsonValue value = entry.value();
        if (value.isObject())
            flatten(value.toObject(), prefix + entry.key() + '.', figures);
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

QJsonArray loadOf(const World& world) {
    constexpr std::size_t mostRanks = 100;
    Numbers sent;
    for (const NodeCounters& counters : world.network().counters)
        sent.push_back(static_cast<double>(counters.sent));
    Numbers busiest(std::min(sent.size(), mostRanks));
    std::ranges::partial_sort_copy(sent, busiest, std::greater());
    QJsonArray load;
    for (const double frames : busiest)
        load.append(frames);
    return load;
}

} // namespace

std::optional<QJsonObject> reportRun(const Scenario& scenario, Loader& loader, const KeepGoing& keepGoing) {
    QElapsedTimer clock;
    clock.start();
    QJsonObject report;
    try {
        Run run(loader.setup(scenario), false);
        if (!run.finish(keepGoing))
            return std::nullopt;
        const QJsonObject summary = summaryOf(run);
        report = {{"figures", figuresIn(summary)},
                  {"strategy", summary["strategy"]},
                  {"fell_back", summary["fallback"].isString()},
                  {"load", loadOf(run.simulation.world())}};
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
    if (std::ranges::count(experiment.charts, ChartPlan::Kind::Load, &ChartPlan::kind) > 0) {
        for (const auto frames : report["load"].toArray())
            outcome.load.push_back(frames.toDouble());
    }
    return outcome;
}

Names measuresOf(const std::shared_ptr<const Setup>& setup) {
    Names names;
    for (const QString& key : figuresIn(summaryOf(Run(setup, false))).keys())
        names.push_back(key.toStdString());
    return names;
}

} // namespace motelens
