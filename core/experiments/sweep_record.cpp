#include "experiments/sweep_record.h"

#include "experiments/experiment_reader.h"
#include "experiments/run_report.h"
#include "io/files.h"
#include "io/loader.h"
#include "io/scenario_reader.h"
#include "model/input_limits.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>

#include <fmt/format.h>
#include <set>

namespace motelens {
namespace {

constexpr auto digestKind = QCryptographicHash::Sha1;

std::string shortDigest(const QByteArray& digest) {
    return digest.toHex().left(20).toStdString();
}

std::string digestOfFile(const QString& path) {
    QCryptographicHash hash(digestKind);
    QFile file(path);
    return file.open(QIODevice::ReadOnly) && hash.addData(&file) ? shortDigest(hash.result()) : "unreadable";
}

std::string recordPath(const std::string& folder) {
    return folder + "/record.json";
}

/// All but the scenario that decides what a run reports.
std::string methodOf(const Experiment& experiment, const std::string& build) {
    std::set<int> nodeMeasures;
    for (const Measure measure : experiment.nodeMeasures)
        nodeMeasures.insert(raw(measure));
    return fmt::format("{} {} {}", build, studyNames[raw(experiment.study)], fmt::join(nodeMeasures, " "));
}

/// `fileDigests` saves reading a trace again for each point.
std::string keyOf(Scenario scenario, const std::string& method, std::map<std::string, std::string>& fileDigests) {
    scenario.title = scenario.description = {};
    scenario.seed = 1;
    std::string text = method;
    const auto add = [&](const std::vector<Assignment>& assignments) {
        for (const auto& [path, value] : assignments)
            text += fmt::format("\n{}={}", fmt::join(path, "."), tomlText(value));
        text += '\n';
    };
    add(assignmentsOf(scenario));
    for (const ScriptedEvent& event : scenario.events)
        add(assignmentsOf(event));
    for (const Setting<Scenario>& setting : scenarioSettings()) {
        if (!setting.namesFile() || std::get<std::string>(setting.get(scenario)).empty())
            continue;
        const auto [file, isNew] =
            fileDigests.try_emplace(resolvePath(std::get<std::string>(setting.get(scenario)), scenario.path));
        if (isNew)
            file->second = digestOfFile(qt(file->first));
        text += file->second;
    }
    return shortDigest(QCryptographicHash::hash(QByteArray::fromStdString(text), digestKind));
}

Place placeOf(const Experiment& experiment, const std::string& name) {
    const auto found = experiment.places.find(name);
    return found == experiment.places.end() ? Place{experiment.path} : found->second;
}

/// A scenario takes a constant of any name, so a misspelt one would be varied to no effect.
void checkConstants(const Experiment& experiment, const Scenario& scenario) {
    Names known;
    for (const Constant& constant : scenario.constants)
        known.push_back("constants." + constant.name);
    for (const auto& [key, place] : experiment.places) {
        const std::string& name = key;
        if (lowered(key).starts_with("constants.") &&
            std::ranges::none_of(known, [&](const std::string& each) { return sameName(each, name); }))
            throw InputError(place, fmt::format("the scenario's [constants] lacks {}{}", inQuotes(key),
                                                known.empty() ? "" : suggestion(key, known)));
    }
}

/// Sets up points until each measure has been seen in one. If none can be set up, no run would work.
void checkMeasures(const SweepRecord& record) {
    const Experiment& experiment = *record.experiment;
    std::set<std::string> keys;
    // The first term of a measure that no point has given yet, and that measure.
    const auto unknown = [&]() -> std::optional<std::pair<std::string, std::string>> {
        for (const std::string& measure : experiment.measures) {
            for (const std::string& term : termsOf(measure)) {
                if (!keys.contains(term))
                    return std::pair(term, measure);
            }
        }
        return std::nullopt;
    };
    // Points of one kind give the same measures, unless the strategy fell back.
    using Kind = std::tuple<std::string, bool, bool>;
    constexpr int mostTries = 100;
    std::map<Kind, int> tries;
    std::exception_ptr firstFault;
    Loader loader;
    for (std::size_t point = 0; point < experiment.pointCount() && unknown(); ++point) {
        const Scenario scenario = record.scenarioOfRun(point * experiment.seeds.size());
        int& tried = tries[{scenario.query.strategy, scenario.lifetime.run, scenario.data.file.empty()}];
        if (tried >= mostTries)
            continue;
        try {
            const auto setup = loader.setup(scenario);
            for (const bool withCounts : {false, true}) {
                if (unknown())
                    std::ranges::copy(measuresOf(setup, experiment.study, withCounts), std::inserter(keys, keys.end()));
            }
            tried = setup->mainStage().used == setup->mainStage().asked ? mostTries : tried + 1;
        } catch (const InputError&) {
            if (!firstFault)
                firstFault = std::current_exception();
        }
    }
    if (keys.empty())
        std::rethrow_exception(firstFault);
    if (const auto lacking = unknown()) {
        const auto& [term, measure] = *lacking;
        const bool needsLife = term.starts_with("life.") && !keys.contains("life.days");
        const std::string hint = suggestion(term, Names(keys.begin(), keys.end()));
        throw InputError(placeOf(experiment, measure),
                         fmt::format("unknown measure {}{}", inQuotes(term),
                                     needsLife             ? "; it needs lifetime.run = true under [set]"
                                     : hint.ends_with('?') ? hint
                                                           : " for these strategies" + hint));
    }
}

} // namespace

SweepRecord SweepRecord::of(Experiment experiment, Shard shard) {
    static const std::string thisBuild = digestOfFile(QCoreApplication::applicationFilePath());
    const std::string path = resolvePath(experiment.scenario, experiment.path);
    SweepRecord record{std::make_shared<Experiment>(std::move(experiment)),
                       readText(path, limits::scenarioBytes),
                       MOTELENS_VERSION,
                       thisBuild,
                       {},
                       shard};
    checkConstants(*record.experiment, parseScenario(record.scenarioText, path));
    checkMeasures(record);
    const std::string method = methodOf(*record.experiment, record.build);
    std::map<std::string, std::string> fileDigests;
    for (std::size_t point = 0; point < record.experiment->pointCount(); ++point)
        record.pointKeys.push_back(keyOf(record.scenarioAt(point), method, fileDigests));
    return record;
}

SweepRecord SweepRecord::read(const std::string& folder) {
    const std::string path = recordPath(folder);
    if (!QFile::exists(qt(path)))
        throw InputError({folder}, "this is not the output of a sweep: it has no record.json");
    const QJsonObject object =
        QJsonDocument::fromJson(QByteArray::fromStdString(readText(path, limits::importBytes))).object();
    const auto text = [&](const char* key) { return object[QLatin1String(key)].toString().toStdString(); };
    const int number = object["shard"].toInt(), count = object["shards"].toInt();
    const auto damaged = [&] { return InputError({path}, "the record is damaged; run the sweep again"); };
    if (number < 1 || number > count || std::cmp_greater(count, mostRuns))
        throw damaged();
    SweepRecord record{std::make_shared<Experiment>(parseExperiment(text("experiment"), text("experiment_file"))),
                       text("scenario"),
                       text("version"),
                       text("build"),
                       {},
                       {static_cast<std::size_t>(number), static_cast<std::size_t>(count)}};
    for (const auto key : object["points"].toArray())
        record.pointKeys.push_back(key.toString().toStdString());
    if (record.pointKeys.size() != record.experiment->pointCount())
        throw damaged();
    return record;
}

void SweepRecord::write(const std::string& folder) const {
    QJsonArray points;
    for (const std::string& key : pointKeys)
        points.append(qt(key));
    const QJsonObject object{{"version", qt(version)},
                             {"build", qt(build)},
                             {"experiment_file", qt(experiment->path)},
                             {"experiment", qt(experiment->text)},
                             {"scenario", qt(scenarioText)},
                             {"shard", static_cast<qint64>(shard.number)},
                             {"shards", static_cast<qint64>(shard.count)},
                             {"points", points}};
    writeFile(recordPath(folder), QJsonDocument(object).toJson().toStdString());
}

Scenario SweepRecord::scenarioAt(std::size_t point) const {
    return parseScenario(scenarioText, resolvePath(experiment->scenario, experiment->path),
                         experiment->settingsAt(point));
}

Scenario SweepRecord::scenarioOfRun(std::size_t run) const {
    Scenario scenario = scenarioAt(experiment->pointOf(run));
    scenario.seed = experiment->seedOf(run);
    return scenario;
}

} // namespace motelens
