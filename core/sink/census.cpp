#include "sink/census.h"

#include "io/csv_writer.h"
#include "io/network_tables.h"
#include "model/connectivity.h"

#include <numbers>
#include <utility>

namespace motelens::sink {

namespace {

constexpr Metres usualLink{10};

/// The nodes from the sink outwards, each with a neighbour that is nearer. One with no path hangs from the sink itself.
std::vector<std::pair<NodeIndex, NodeIndex>> outwards(const Topology& topology) {
    const PerNode<std::uint32_t> hops = Connectivity(topology.links).hopsFrom(topology.sink);
    std::vector<std::pair<NodeIndex, NodeIndex>> order;
    for (const NodeIndex node : topology.nodes.indices()) {
        const auto links = topology.links.from(node);
        const auto up = std::ranges::find_if(links, [&](const Link& link) { return hops[link.to] < hops[node]; });
        order.emplace_back(node, up == links.end() ? topology.sink : up->to);
    }
    std::ranges::stable_sort(order, {}, [&](const auto& each) { return hops[each.first]; });
    return order;
}

/// A ring for each depth, on which each subtree has a slice as wide as its share of the leaves.
PerNode<Position> inRings(const Topology& topology) {
    const auto order = outwards(topology);
    PerNode<double> leaves(topology.size()), nextAngle(topology.size()), depth(topology.size());
    for (const auto& [node, parent] : order | std::views::drop(1) | std::views::reverse)
        leaves[parent] += leaves[node] = std::max(leaves[node], 1.0);
    const double slice = 2 * std::numbers::pi / leaves[topology.sink];
    // The first ring is wide enough for its nodes to stand apart.
    const auto inFirstRing = static_cast<double>(topology.links.from(topology.sink).size());
    const double inner = std::max(0.0, inFirstRing / 6 - 1);
    PerNode<Position> positions(topology.size());
    for (const auto& [node, parent] : order | std::views::drop(1)) {
        depth[node] = depth[parent] + 1;
        nextAngle[node] = std::exchange(nextAngle[parent], nextAngle[parent] + leaves[node] * slice);
        const double angle = nextAngle[node] + leaves[node] * slice / 2;
        const double radius = usualLink.count() * (inner + depth[node]);
        positions[node] = {2 * radius * std::cos(angle), radius * std::sin(angle)};
    }
    return positions;
}

PerNode<Position> pinned(const Topology& topology, const Site& site) {
    // Successive nodes turn by it, so that no two of a parent's children coincide.
    constexpr double goldenAngle = 2.39996;
    std::vector<Position> pins;
    std::ranges::copy(site.pins | std::views::values, std::back_inserter(pins));
    const Extent extent = Extent::of(pins);
    const double across = std::max(extent.width(), extent.height());
    const double apart = across > 0 ? across / (std::sqrt(pins.size()) + 1) : usualLink.count();
    PerNode<Position> positions(topology.size(), extent.centre());
    for (const auto& [node, parent] : outwards(topology)) {
        const double angle = goldenAngle * raw(topology.nodes.ids[node]);
        const auto pin = site.pins.find(topology.nodes.ids[node]);
        positions[node] = pin != site.pins.end()
                              ? pin->second
                              : Position{roundedTo(positions[parent].x + apart * std::cos(angle), 0.01),
                                         roundedTo(positions[parent].y + apart * std::sin(angle), 0.01)};
    }
    return positions;
}

} // namespace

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

Topology Census::topology(const Site& site) const {
    const NodeId sink = root();
    auto pairs = links_;
    Topology topology;
    Nodes& nodes = topology.nodes;
    for (const auto& [id, node] : nodes_) {
        nodes.ids.push_back(id);
        if (id != sink && node.parent.value_or(id) == id)
            pairs.insert({{id, sink}, {sink, id}});
    }
    if (!nodes_.contains(sink))
        nodes.ids.insert(std::ranges::upper_bound(nodes.ids, sink), sink);
    topology.sink = *nodes.find(sink);
    std::vector<DirectedLink> links;
    links.reserve(pairs.size());
    for (const auto& [from, to] : pairs)
        links.push_back({*nodes.find(from), {*nodes.find(to)}});
    topology.links = Links(nodes.size(), links);
    nodes.placed = !site.pins.empty();
    nodes.positions = nodes.placed ? pinned(topology, site) : inRings(topology);
    return topology;
}

Scenario Census::scenario(const Site& site) const {
    const Topology network = topology(site);
    Scenario scenario{
        .title = "A captured network", .floorPlan = site.floorPlan, .tables = site.tables, .constants = site.constants};
    scenario.topology.sink = network.nodes.ids[network.sink];
    if (network.nodes.placed || network.size() == 1) {
        Nodes nodes = network.nodes;
        nodes.placed = true;
        scenario.topology.nodeTable = nodeTableText(nodes);
    }
    if (network.size() > 1)
        scenario.topology.linkTable = linkTableText(network.nodes, network.links);
    for (TableSettings& table : scenario.tables) {
        if (table.nodes)
            std::erase_if(*table.nodes, [&](NodeId id) { return !network.nodes.find(id); });
    }
    return scenario;
}

std::uint64_t Census::writeNodes(const std::string& path) const {
    CsvWriter table(path, Names{"id", "parent", "readings", "first_epoch", "last_epoch"});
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

    return total;
}

} // namespace motelens::sink
