#include "strategies/snee/compiler/radio_graph.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/property_map/function_property_map.hpp>

namespace motelens::snee {
namespace {

using Compact = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                   boost::no_property, std::uint32_t, std::uint32_t>;

constexpr std::size_t mostNodesInMatrix = 2048;
constexpr float mostTries = 100;

} // namespace

struct RadioGraph::Arcs : Compact {
    using Compact::Compact;
};

RadioGraph::RadioGraph(const Links& links, NodeIndex sink)
    : sink_(sink), neighbours_(links.nodeCount()), tries_(links.anyLossy() ? size() : 0),
      matrix_(size() <= mostNodesInMatrix ? size() * size() : 0) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> arcs;
    for (const NodeIndex from : nodeIndices(size())) {
        for (const Link& link : links.from(from)) {
            const Link* back = links.between(link.to, from);
            if (!link.usable() || !back || !back->usable())
                continue;
            arcs.emplace_back(raw(from), raw(link.to));
            neighbours_[from].push_back(link.to);
            if (!tries_.empty())
                tries_[from].push_back(std::min(1 / link.delivery, mostTries));
            if (!matrix_.empty())
                matrix_[raw(from) * size() + raw(link.to)] = 1;
        }
    }
    arcs_ =
        std::make_shared<Arcs>(boost::edges_are_sorted, arcs.begin(), arcs.end(), static_cast<std::uint32_t>(size()));
}

double RadioGraph::tries(NodeIndex from, NodeIndex to) const {
    if (tries_.empty())
        return 1;
    const std::vector<NodeIndex>& all = neighbours_[from];
    return tries_[from].at(static_cast<std::size_t>(std::ranges::lower_bound(all, to) - all.begin()));
}

RadioGraph::Paths RadioGraph::pathsToSink(const Weight& weight) const {
    const Compact& graph = *arcs_;
    const auto weights = boost::make_function_property_map<Compact::edge_descriptor>([&](Compact::edge_descriptor arc) {
        return weight(NodeIndex{target(arc, graph)}, NodeIndex{source(arc, graph)});
    });
    std::vector<std::uint32_t> previous(size());
    Paths paths{Parents(size(), noNode), PerNode<double>(size())};
    boost::dijkstra_shortest_paths_no_color_map(graph, raw(sink_), previous.data(), paths.lengths.data(), weights,
                                                get(boost::vertex_index, graph), std::less(), std::plus(), barred, 0.0,
                                                boost::default_dijkstra_visitor());
    for (const NodeIndex node : nodeIndices(size())) {
        if (previous[raw(node)] != raw(node))
            paths.parents[node] = NodeIndex{previous[raw(node)]};
    }
    return paths;
}

Parents steinerTree(const RadioGraph& graph, const std::vector<NodeIndex>& sources,
                    const std::vector<NodeIndex>& reserved) {
    // A link of the tree is next to free, so that of two equal ways the one that joins nearer the sink wins.
    constexpr double alongTree = 1e-6;
    constexpr double throughSource = 1e6;
    constexpr double mostTriesOfGoodLink = 2;
    constexpr double sameLength = 0.5;
    constexpr std::size_t mostRounds = 256;

    // What ties are left go to the lower id.
    PerNode<double> toll;
    for (const NodeIndex node : nodeIndices(graph.size()))
        toll.push_back(alongTree / 10 * raw(node) / static_cast<double>(graph.size()));
    for (const NodeIndex source : sources)
        toll[source] += source == graph.sink() ? 0 : throughSource;
    for (const NodeIndex node : reserved)
        toll[node] = RadioGraph::barred;
    Parents tree(graph.size(), noNode);
    const auto onTree = [&](NodeIndex node) { return node == graph.sink() || tree[node] != noNode; };
    for (std::vector<NodeIndex> waiting = sources;;) {
        RadioGraph::Paths paths = graph.pathsToSink([&](NodeIndex child, NodeIndex parent) {
            if (tree[child] == parent)
                return alongTree;
            if (onTree(child))
                return RadioGraph::barred;
            // A link that loses most frames is worse than relaying through a source.
            const double tries = std::max(graph.tries(child, parent), graph.tries(parent, child));
            return graph.cost(child, parent) + toll[parent] +
                   (tries > mostTriesOfGoodLink ? throughSource * tries * tries : 0);
        });
        std::erase_if(waiting, [&](NodeIndex source) { return onTree(source) || paths.parents[source] == noNode; });
        if (waiting.empty())
            return std::move(paths.parents);
        std::ranges::stable_sort(waiting, {}, [&](NodeIndex source) { return paths.lengths[source]; });
        // Sources that are as near and need no new relay go in the same round, as do a few more if there are very many.
        for (std::size_t rank = 0; rank < waiting.size(); ++rank) {
            const NodeIndex source = waiting[rank];
            const bool asNear = paths.lengths[source] < paths.lengths[waiting.front()] + sameLength;
            if (rank > sources.size() / mostRounds && !(asNear && onTree(paths.parents[source])))
                continue;
            for (NodeIndex node = source; !onTree(node); node = tree[node])
                tree[node] = paths.parents[node];
        }
    }
}

} // namespace motelens::snee
