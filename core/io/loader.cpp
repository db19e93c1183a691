#include "io/loader.h"

#include "io/files.h"
#include "io/network_tables.h"
#include "io/trace_reader.h"
#include "model/layout.h"
#include "model/placement.h"
#include "model/propagation.h"
#include "model/random.h"
#include "model/settings.h"
#include "query/timing.h"
#include "strategies/snee/snee.h"

#include <QDateTime>
#include <QFileInfo>

#include <fmt/format.h>
#include <set>

namespace motelens {
namespace {

/// Changes whenever the settings whose keys begin so do, or a file that one of them names.
std::string fingerprint(const Scenario& scenario, std::initializer_list<std::string_view> prefixes) {
    std::string text;
    for (const Setting<Scenario>& setting : scenarioSettings()) {
        if (std::ranges::none_of(prefixes, [&](std::string_view prefix) { return setting.key.starts_with(prefix); }))
            continue;
        const SettingValue value = setting.get(scenario);
        text += (setting.type == SettingType::Text ? std::get<std::string>(value) : tomlText(value)) + '\0';
        if (setting.namesFile() && !std::get<std::string>(value).empty()) {
            const QFileInfo file(qt(resolvePath(std::get<std::string>(value), scenario.path)));
            text += fmt::format("{} {} {}\n", file.absoluteFilePath().toStdString(), file.size(),
                                file.lastModified().toMSecsSinceEpoch());
        }
    }
    return text;
}

/// Applies `topology.removed` and `topology.added`.
Links amended(const Scenario& scenario, const Topology& topology) {
    const auto bothWays = [&](const std::string& key, const NodePairs& pairs) {
        std::set<std::pair<NodeIndex, NodeIndex>> links;
        for (const auto& [first, second] : pairs) {
            const NodeIndex a = namedNode(scenario, key, topology.nodes, first);
            const NodeIndex b = namedNode(scenario, key, topology.nodes, second);
            if (a == b)
                scenario.reject(key, fmt::format("a link needs two nodes, but this names node {} twice", raw(first)));
            links.insert({{a, b}, {b, a}});
        }
        return links;
    };
    const auto removed = bothWays("topology.removed", scenario.topology.removed);
    std::vector<DirectedLink> links;
    for (const auto& [from, to] : bothWays("topology.added", scenario.topology.added))
        links.push_back({from, {to}});
    for (const NodeIndex from : topology.nodes.indices()) {
        for (const Link& link : topology.links.from(from)) {
            if (!removed.contains({from, link.to}))
                links.push_back({from, link});
        }
    }
    return {topology.size(), links, topology.links.deliveryFollowsSignal()};
}

NodeIndex nearestTo(SinkPlace place, const Nodes& nodes) {
    const Extent extent = Extent::of(nodes.positions);
    const Position wanted = place == SinkPlace::Centre ? extent.centre() : extent.least;
    return std::ranges::min(nodes.indices(), {},
                            [&](NodeIndex node) { return distance(wanted, nodes.positions[node]); });
}

Topology buildTopology(const Scenario& scenario) {
    const TopologySettings& settings = scenario.topology;
    const auto nodeSource =
        TableSource::of(scenario, "topology.file", settings.file, "topology.node_table", settings.nodeTable);
    const auto linkSource =
        TableSource::of(scenario, "topology.links", settings.links, "topology.link_table", settings.linkTable);
    if (!settings.kind && !nodeSource && !linkSource)
        scenario.reject("topology",
                        "there is no topology; under [topology] give kind = \"grid\", or file = \"nodes.csv\"");
    if (settings.kind && nodeSource)
        scenario.reject("topology.kind", "the topology has both a kind and a table of nodes; keep one");

    Topology topology;
    const LinkList links = linkSource ? readLinkTable(*linkSource, scenario.data) : LinkList(scenario.path);
    Names leftOut;
    if (settings.kind)
        topology.nodes = placeNodes(scenario, *settings.kind);
    else if (nodeSource)
        topology.nodes = readNodeTable(*nodeSource, scenario.data, leftOut);
    else
        topology.nodes = numberNodes(linkSource->path, links.nodes());
    for (std::uint32_t left = settings.kind && settings.shuffle ? static_cast<std::uint32_t>(topology.size()) : 0;
         left > 1; --left) {
        const NodeIndex drawn{Random(scenario.seed, Stream::Layout).fork(-1).fork(left).below(left)};
        std::swap(topology.nodes.positions[drawn], topology.nodes.positions[NodeIndex{left - 1}]);
    }
    if (!leftOut.empty())
        topology.notes.push_back("text columns of the node table are left out: " + listed(leftOut, "and"));

    if (!linkSource && !topology.nodes.placed)
        scenario.reject("topology.file", "the node table has no columns x and y; add them, or give topology.links");
    std::size_t unknown = 0;
    topology.links = linkSource ? links.resolve(topology.nodes, unknown) : propagate(scenario, topology.nodes);
    if (unknown > 0 && topology.links.size() == 0 && topology.size() > 1)
        throw InputError({linkSource->path, links.nodes().front().line},
                         "none of the links is between nodes of the network; check the node ids");
    if (unknown > 0)
        topology.notes.push_back(fmt::format("links to nodes that are not in the network are left out: {}", unknown));
    if (!topology.nodes.placed)
        topology.nodes.positions = layOut(topology.links, scenario.radio.range * 0.7);
    if (!settings.removed.empty() || !settings.added.empty())
        topology.links = amended(scenario, topology);
    if (settings.sink)
        topology.sink = namedNode(scenario, "topology.sink", topology.nodes, *settings.sink);
    else if (settings.sinkAt)
        topology.sink = nearestTo(*settings.sinkAt, topology.nodes);
    return topology;
}

/// The query's SAMPLE PERIOD sets the period, and its FOR the length of a run that nothing else gives one.
Scenario sampledAsAsked(Scenario scenario, bool hasTrace) {
    const Sampling asked = samplingOf(scenario.query.text, scenario.period);
    scenario.period = asked.period;
    if (!scenario.epochs && !hasTrace && scenario.events.empty())
        scenario.epochs = asked.lifetime;
    return scenario;
}

} // namespace

std::shared_ptr<const Topology> Loader::topology(const Scenario& scenario) {
    std::string key =
        fingerprint(scenario, {"seed", "topology.", "data.decimal", "radio.range", "radio.p", "radio.reference_loss",
                               "radio.exponent", "radio.shadowing", "radio.noise_floor"});
    if (key != topology_.key)
        topology_ = {std::move(key), std::make_shared<Topology>(buildTopology(scenario))};
    return topology_.value;
}

std::shared_ptr<const Deployment> Loader::deployment(const Scenario& scenario) {
    const std::shared_ptr<const Topology> network = topology(scenario);
    const auto deploy = [&](const std::shared_ptr<const Trace>& trace) {
        const Scenario sampled = sampledAsAsked(scenario, trace != nullptr);
        auto given = std::make_shared<Deployment>(sampled, network, trace);
        if (!scenario.overlay.plant)
            return given;
        return std::make_shared<Deployment>(
            sampled, std::make_shared<Topology>(snee::withPlantedSpares(sampled, *given)), trace);
    };
    if (!scenario.data.hasTrace())
        return deploy(nullptr);
    // A trace depends on which nodes there are, but not on where.
    std::string key = fingerprint(scenario, {"data.", "period"}) + tomlText(NodeIds(network->nodes.ids)) +
                      tomlText(Names(network->nodes.labels));
    if (key != trace_.key) {
        const auto source =
            TableSource::of(scenario, "data.file", scenario.data.file, "data.table", scenario.data.table);
        trace_ = {std::move(key), std::make_shared<Trace>(readTrace(scenario, source.value(), network->nodes))};
    }
    return deploy(trace_.value);
}

} // namespace motelens
