#include "io/result_files.h"

#include "io/csv_writer.h"
#include "io/import/import.h"
#include "io/network_tables.h"
#include "model/input_limits.h"

#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>
#include <list>

namespace motelens {
namespace {

QJsonValue json(std::uint64_t count) {
    return static_cast<qint64>(count);
}

template <class Tally, class NameList>
QJsonObject json(const Tally& tally, const NameList& names) {
    QJsonObject object{{"total", json(tally.total())}};
    for (std::size_t index = 0; index < names.size(); ++index)
        object[qt(names[index])] = json(tally.counts[index]);
    return object;
}

QJsonArray json(const Topology& topology, const std::vector<NodeIndex>& nodes) {
    QJsonArray ids;
    for (const NodeIndex node : nodes)
        ids.append(json(raw(topology.nodes.ids[node])));
    return ids;
}

QJsonArray json(const Names& names) {
    QJsonArray array;
    for (const std::string& name : names)
        array.append(qt(name));
    return array;
}

QJsonObject traceJson(const Deployment& deployment) {
    const TraceReport& report = deployment.trace()->report;
    return {{"rows", json(report.rows)},
            {"moved", json(report.moved)},
            {"repeated", json(report.repeated)},
            {"unknown_node", json(report.unknownNode)},
            {"incomplete", json(report.incomplete)},
            {"after_end", json(deployment.rowsAfterEnd())},
            {"values_rounded", json(deployment.valuesRounded())},
            {"columns_left_out", json(report.columnsLeftOut)}};
}

QJsonObject lifeJson(const LifeStudy& study, const Topology& topology) {
    const Life& life = study.life;
    const auto days = [](Seconds span) { return span.count() / 86'400; };
    QJsonArray casualties;
    for (const Casualty& casualty : life.casualties)
        casualties.append(QJsonObject{{"days", days(casualty.time)},
                                      {"node", json(raw(topology.nodes.ids[casualty.node]))},
                                      {"cause", casualty.batteryEmpty ? "battery" : "failure"},
                                      {"rows", json(casualty.rows)}});
    const Life& plain = study.withoutSpares ? *study.withoutSpares : life;
    const auto added = [](std::uint64_t with, std::uint64_t without) {
        return static_cast<qint64>(with) - static_cast<qint64>(without);
    };
    return {{"days", days(life.length)},
            {"cycles", json(life.cycles)},
            {"rows", json(life.rows)},
            {"died", life.end == Life::End::SourceLost},
            {"simulated_epochs", static_cast<qint64>(life.simulated.count())},
            {"plain_days", days(plain.length)},
            {"plain_cycles", json(plain.cycles)},
            {"plain_rows", json(plain.rows)},
            {"added_cycles", added(life.cycles, plain.cycles)},
            {"added_rows", added(life.rows, plain.rows)},
            {"casualties", casualties}};
}

void writeNodes(const std::string& path, const Simulation& simulation) {
    const Topology& topology = simulation.setup().topology();
    const Nodes& nodes = topology.nodes;
    const std::vector<NodeIndex> critical = simulation.connectivity().singlePointsOfFailure(topology.sink);
    Names headings{"id",    "x", "y",      "parent",  "depth",     "tx",           "rx",       "energy_j",
                   "alive", "z", "missed", "dropped", "battery_j", "memory_bytes", "critical", "label"};
    CsvWriter file(path, headings);
    for (const NodeIndex node : nodes.indices()) {
        CsvText& csv = file.row();
        const auto [alive, status, counters, energy, batteryLeft] = reportOn(simulation.world(), node);
        csv.number(raw(nodes.ids[node])).number(nodes.positions[node].x).number(nodes.positions[node].y);
        csv.number(status.parent == noNode ? null : raw(nodes.ids[status.parent]))
            .number(status.depth ? *status.depth : null);
        csv.number(counters.sent).number(counters.received).number(node == topology.sink ? 0 : energy.total().count());
        csv.number(alive).number(nodes.positions[node].z).number(counters.missed).number(counters.dropped);
        csv.number(node == topology.sink ? null : batteryLeft.count()).number(counters.peakMemory);
        csv.number(std::ranges::binary_search(critical, node))
            .text(nodes.labels.empty() ? "" : nodes.labels[node])
            .endRow();
    }
    file.commit();
}

void writePartialRows(const std::string& path, const Audit& audit) {
    CsvWriter csv(path, Names{"row", "epoch", "inputs", "of_inputs"});
    for (const PartialRow& row : audit.partialRows())
        csv.row().number(row.row + 1).number(row.epoch.number()).number(row.inputs).number(row.ofInputs).endRow();
    csv.commit();
}

} // namespace

std::string summaryJson(const Summary& summary) {
    const Setup& setup = *summary.setup;
    const Topology& topology = setup.topology();
    const Stage& stage = setup.mainStage();
    QJsonObject energy;
    for (std::size_t use = 0; use < energyUseNames.size(); ++use)
        energy[qt(energyUseNames.at(use))] = summary.energy.joules.at(use).count();
    QJsonObject transmissions = json(summary.totals.frames, trafficNames);
    QJsonObject object{
        {"nodes", json(topology.size())},
        {"links", json(topology.links.usableCount())},
        {"epochs", static_cast<qint64>(setup.deployment->epochs().count())},
        {"seed", static_cast<qint64>(setup.scenario.seed)},
        {"strategy", qt(stage.used->name)},
        {"requested_strategy", qt(stage.asked->name)},
        {"fallback", stage.used == stage.asked ? QJsonValue() : qt(stage.fallbackReason)},
        {"rows", json(summary.progress.rows)},
        {"exact_rows", json(summary.progress.exactRows)},
        {"partial_rows", json(summary.partialRows)},
        {"completeness", summary.progress.completeness()},
        {"transmissions", transmissions},
        {"retries", json(summary.totals.retries)},
        {"missed", json(summary.totals.missed, missCauseNames)},
        {"dropped", json(summary.totals.dropped, dropCauseNames)},
        {"repeats_ignored", json(summary.repeats)},
        {"max_node_transmissions", json(summary.busiestFrames)},
        {"sink_frames", json(summary.sinkFrames)},
        {"radio_busy_s", summary.radioBusy.count()},
        {"max_node_memory_bytes", json(summary.peakMemory)},
        {"energy_j", summary.energy.total().count()},
        {"energy_by_use_j", energy},
        {"lifetime_days", summary.lifetime ? QJsonValue(summary.lifetime->count() / 86'400) : QJsonValue()},
        {"delay_epochs", QJsonObject{{"mean", summary.meanDelayEpochs}, {"max", summary.mostDelayEpochs}}},
        {"tpsj", QJsonObject{{"triggered", json(summary.count("tpsj.triggered"))},
                             {"injected", json(summary.count("tpsj.injected"))}}},
        {"unreachable", json(topology, summary.unreachable)},
        {"down", json(topology, summary.dead)},
        {"off_tree", json(topology, summary.offTree)},
        {"notes", json(topology.notes)}};
    std::map<std::string, double> figures = stage.network.figures;
    for (const auto& [name, count] : summary.strategyCounts)
        figures[name] = static_cast<double>(count);
    for (const auto& [name, figure] : figures) {
        QJsonObject group = object[qt(name).section('.', 0, 0)].toObject();
        group[qt(name).section('.', 1)] = figure;
        object[qt(name).section('.', 0, 0)] = group;
    }
    QJsonArray queries;
    for (const std::size_t index : setup.queryStages()) {
        const Stage& each = setup.stages[index];
        queries.append(QJsonObject{{"text", qt(each.text)},
                                   {"from", static_cast<qint64>(each.from.number())},
                                   {"to", static_cast<qint64>(each.to.number())},
                                   {"strategy", qt(each.used->name)},
                                   {"rows", json(summary.stageProgress[index].rows)},
                                   {"completeness", summary.stageProgress[index].completeness()}});
    }
    object["queries"] = queries;
    if (summary.leastFrames)
        object["lower_bound"] = json(*summary.leastFrames);
    if (summary.life)
        object["life"] = lifeJson(*summary.life, topology);
    if (setup.deployment->trace())
        object["trace"] = traceJson(*setup.deployment);
    return QJsonDocument(object).toJson().toStdString();
}

void writeMissingRows(const std::string& path, const MissingRows& missing, const Setup& setup) {
    Names headings = missing.headings;
    headings.insert(headings.end(), {"lost_at", "why"});
    CsvWriter file(path, headings);
    for (const TracedRow& row : missing.rows) {
        CsvText& csv = file.row();
        for (const Value value : row.values)
            csv.number(value);
        csv.number(row.lostAt == noNode ? null : raw(setup.topology().nodes.ids[row.lostAt])).text(row.why).endRow();
    }
    file.commit();
}

void exportNetwork(const std::string& path, const Topology& topology) {
    if (lowered(path).ends_with(".graphml"))
        return writeFile(path, graphMlText(topology));
    if (!lowered(path).ends_with(".csv"))
        throw InputError({path}, "a network is exported as .csv or .graphml");
    Nodes nodes = topology.nodes;
    nodes.placed = true;
    writeFile(path, nodeTableText(nodes));
    writeFile(path.substr(0, path.size() - 4) + "-links.csv", linkTableText(nodes, topology.links));
}

void writeResultFiles(const std::string& folder, const Simulation& simulation, Results& results,
                      const KeepGoing& keepGoing, const std::optional<LifeStudy>& life,
                      std::optional<std::uint64_t> leastFrames) {
    constexpr std::uint64_t rowsAtOnce = 1 << 20;
    const std::uint64_t rows = results.progress().rows;
    if (rows > limits::rowsWritten)
        throw InputError(
            {folder},
            fmt::format("the answer has {} rows, over the limit of {} for a file; narrow the query or lower epochs",
                        grouped(rows), grouped(limits::rowsWritten)));
    makeFolder(folder);
    const std::vector<std::size_t> stages = simulation.setup().queryStages();
    const auto pathOf = [&](std::string_view name, std::size_t place) {
        return fmt::format("{}/{}{}.csv", folder, name, place == 0 ? "" : fmt::format("-{}", place + 1));
    };
    std::list<CsvWriter> files;
    std::uint64_t written = 0;
    for (const std::size_t index : stages) {
        Answer& answer = results.stages()[index].answer;
        CsvWriter& file = files.emplace_back(pathOf("results", files.size()), answer.plan().project().names);
        for (std::uint64_t first = 0; first < answer.rowCount(); first += rowsAtOnce) {
            if (keepGoing && !keepGoing(static_cast<double>(written + first) / static_cast<double>(rows)))
                return;
            answer.forEachRow(first, rowsAtOnce, [&](RowView row, std::span<const Origin>) {
                CsvText& csv = file.row();
                for (const Value value : row)
                    csv.number(value);
                csv.endRow();
            });
        }
        written += answer.rowCount();
    }
    std::ranges::for_each(files, &CsvWriter::commit);
    // Files left by an earlier run would seem to belong to this one.
    for (std::size_t place = 0; place < stages.size() || QFile::remove(qt(pathOf("results", place))); ++place) {
        if (place < stages.size() && results.stages()[stages[place]].answer.plan().closesEpochs())
            writePartialRows(pathOf("partial", place), results.stages()[stages[place]].audit);
        else
            QFile::remove(qt(pathOf("partial", place)));
    }
    writeNodes(folder + "/nodes.csv", simulation);
    Summary summary = summarise(simulation, results);
    summary.life = life;
    summary.leastFrames = leastFrames;
    writeFile(folder + "/summary.json", summaryJson(summary));
}

} // namespace motelens
