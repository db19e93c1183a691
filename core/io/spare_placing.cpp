#include "io/spare_placing.h"

#include "io/network_edits.h"

namespace motelens::edits {

NodeIds placeSpares(Scenario& scenario, const Topology& topology, const std::vector<snee::Shortage>& shortages) {
    const bool linksFollowRange = scenario.topology.links.empty() && scenario.topology.linkTable.empty() &&
                                  scenario.radio.propagation == Propagation::Disk;
    Nodes nodes = topology.nodes;
    NodeIds added;
    std::multimap<NodeIndex, NodeId> placedBeside;
    const auto link = [&](NodeId a, NodeId b) {
        if (!linksFollowRange ||
            distance(nodes.positions[*nodes.find(a)], nodes.positions[*nodes.find(b)]) > scenario.radio.range)
            scenario.topology.added.emplace_back(a, b);
    };
    for (const snee::Shortage& shortage : shortages) {
        for (const Position& place : shortage.places) {
            const NodeId id = added.emplace_back(addNode(nodes, place));
            for (const NodeIndex neighbour : shortage.neighbours) {
                link(id, nodes.ids[neighbour]);
                for (auto [other, end] = placedBeside.equal_range(neighbour); other != end; ++other)
                    link(id, other->second);
            }
            placedBeside.emplace(shortage.node, id);
        }
    }
    scenario.topology.sink = nodes.ids[topology.sink];
    setNodes(scenario, nodes);
    return added;
}

} // namespace motelens::edits
