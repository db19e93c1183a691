#include "sink/census.h"

#include "io/csv_writer.h"
#include "io/scenario_writer.h"

#include <QJsonDocument>
#include <QJsonObject>

namespace motelens::sink {

void Census::add(Epoch epoch, const Report& reading) {
    const NodeId id = reading.node();
    Node& node = nodes_[id];
    node.first = node.readings == 0 ? epoch : std::min(node.first, epoch);
    node.last = node.readings == 0 ? epoch : std::max(node.last, epoch);
    ++node.readings;
    if (const auto parent = asNode(reading["parent"])) {
        node.parent = parent;
        nodes_.try_emplace(*parent);
        if (*parent != id)
            links_.insert({{id, *parent}, {*parent, id}});
    }
}

NodeId Census::root() const {
    std::map<NodeId, int> children;
    for (const auto& [id, node] : nodes_) {
        if (node.parent == id)
            return id;
        if (node.parent && !nodes_.at(*node.parent).parent)
            ++children[*node.parent];
    }
    if (!children.empty())
        return std::ranges::max_element(children, {}, [](const auto& each) { return each.second; })->first;
    NodeId unused{0};
    while (nodes_.contains(unused))
        unused = NodeId{raw(unused) + 1};
    return unused;
}

Scenario Census::scenario(Seconds period, const std::string& trace) const {
    const NodeId sink = root();
    auto links = links_;
    for (const auto& [id, node] : nodes_) {
        if (id != sink && node.parent.value_or(id) == id)
            links.insert({{id, sink}, {sink, id}});
    }
    CsvText table(Names{"from", "to", "delivery"});
    for (const auto& [from, to] : links)
        table.number(raw(from)).number(raw(to)).number(1).endRow();

    Scenario scenario;
    scenario.title = "A captured network";
    scenario.period = period;
    scenario.data.file = trace;
    scenario.topology.sink = sink;
    if (links.empty())
        scenario.topology.nodeTable = "id,x,y\n" + std::to_string(raw(sink)) + ",0,0\n";
    else
        scenario.topology.linkTable = table.take();
    return scenario;
}

void Census::write(const std::string& folder, const Recording& readings, const StreamCounts& counts,
                   Seconds period) const {
    OutputFile trace(folder + "/readings.csv");
    readings.readTrace([&](std::string_view piece) { trace.write(piece); });
    trace.commit();

    CsvWriter table(folder + "/nodes.csv", Names{"id", "parent", "readings", "first_epoch", "last_epoch"});
    std::uint64_t total = 0;
    for (const auto& [id, node] : nodes_) {
        const auto ifHeard = [heard = node.readings > 0](Epoch epoch) {
            return heard ? static_cast<Value>(epoch.number()) : null;
        };
        table.row()
            .number(raw(id))
            .number(node.parent.value_or(id) == id ? null : raw(*node.parent))
            .number(node.readings)
            .number(ifHeard(node.first))
            .number(ifHeard(node.last))
            .endRow();
        total += node.readings;
    }
    table.commit();

    const auto json = [](std::uint64_t count) { return static_cast<qint64>(count); };
    const QJsonObject summary{{"nodes", json(nodes_.size())},    {"readings", json(total)},
                              {"period", period.count()},        {"bytes", json(counts.bytes)},
                              {"packets", json(counts.packets)}, {"bad_frames", json(counts.badFrames)},
                              {"lines", json(counts.lines)}};
    writeFile(folder + "/summary.json", QJsonDocument(summary).toJson().toStdString());
    if (total > 0)
        writeFile(folder + "/captured.toml", scenarioText(scenario(period, "readings.csv")));
}

} // namespace motelens::sink
