#include "strategies/snee/compiler/radio_graph.h"
#include "strategies/snee/compiler/workload.h"
#include "strategies/snee/snee.h"

#include <set>

namespace motelens::snee {
namespace {

/// Each node has the links that `twinOf` had in the first network, and twins hear each other.
Topology withTwins(Topology topology, const PerNode<NodeIndex>& twinOf, Metres apart) {
    PerNode<std::vector<NodeIndex>> standingAt(topology.size());
    for (const NodeIndex node : topology.nodes.indices())
        standingAt[twinOf[node]].push_back(node);
    std::vector<DirectedLink> links;
    for (const NodeIndex node : topology.nodes.indices()) {
        for (Link link : topology.links.from(twinOf[node])) {
            for (const NodeIndex to : standingAt[link.to]) {
                link.to = to;
                links.push_back({node, link});
            }
        }
        for (const NodeIndex twin : standingAt[twinOf[node]]) {
            if (twin != node)
                links.push_back({node, {twin}});
        }
        // A little to one side, so that both can be seen.
        if (twinOf[node] != node) {
            const auto turn = static_cast<double>(std::ranges::find(standingAt[twinOf[node]], node) -
                                                  standingAt[twinOf[node]].begin());
            const Position at = topology.nodes.positions[twinOf[node]];
            topology.nodes.positions[node] = {roundedTo(at.x + apart.count() * std::cos(turn), 0.01),
                                              roundedTo(at.y + apart.count() * std::sin(turn), 0.01), at.z};
        }
    }
    topology.links = Links(topology.size(), links, topology.links.deliveryFollowsSignal());
    return topology;
}

} // namespace

Topology withPlantedSpares(const Scenario& scenario, const Deployment& deployment) {
    const Topology& first = deployment.topology();
    std::shared_ptr<const Plan> plan;
    try {
        plan = compile(scenario.query.text, deployment.schema());
    } catch (const QueryError&) {
        // It is reported, with its place, when the run is prepared.
        return first;
    }
    const PerNode<Sides> sides = sidesByNode(*plan, deployment);
    std::vector<NodeIndex> sources;
    std::ranges::copy_if(first.nodes.indices(), std::back_inserter(sources),
                         [&](NodeIndex node) { return !sides[node].none(); });
    const auto wanted = std::max<std::int64_t>(scenario.overlay.k, 1);

    PerNode<NodeIndex> twinOf;
    std::ranges::copy(first.nodes.indices(), std::back_inserter(twinOf));
    Topology planted = first;
    // Moving nodes can change which of equally short trees is chosen, so it goes on until the tree has what it needs.
    for (bool moved = true; moved;) {
        const Parents parents = steinerTree(RadioGraph(planted.links, planted.sink), sources);
        std::set<NodeIndex> used{first.sink}, relays;
        for (const NodeIndex source : sources) {
            for (NodeIndex node = source; node != noNode && used.insert(node).second; node = parents[node]) {
                if (sides[node].none())
                    relays.insert(node);
            }
        }
        std::vector<NodeIndex> idle;
        std::ranges::copy_if(first.nodes.indices(), std::back_inserter(idle), [&](NodeIndex node) {
            return !used.contains(node) && std::ranges::count(twinOf, node) == 1 && twinOf[node] == node;
        });
        moved = false;
        for (const NodeIndex relay : relays) {
            // Ids say nothing of where a node of a random network is, so the last idle ones are a fair draw.
            for (; std::ranges::count(twinOf, twinOf[relay]) <= wanted && !idle.empty(); idle.pop_back()) {
                twinOf[idle.back()] = twinOf[relay];
                moved = true;
            }
        }
        planted = withTwins(first, twinOf, scenario.radio.range * 0.12);
    }
    return planted;
}

} // namespace motelens::snee
