#include "model/connectivity.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/biconnected_components.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace motelens {
namespace {

using Edges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
using Compact = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                   boost::no_property, std::uint32_t, std::uint32_t>;

} // namespace

/// Holds each edge in both directions.
struct Connectivity::Graph {
    Graph(const Edges& edges, std::size_t nodes)
        : arcs(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(), static_cast<std::uint32_t>(nodes)) {}

    Compact arcs;
};

Connectivity::Connectivity(const Links& links, const LinkTest& works) {
    const auto passes = [&](NodeIndex from, const Link* link) {
        return link && link->usable() && (!works || works(from, *link));
    };
    Edges edges;
    edges.reserve(links.usableCount());
    for (const NodeIndex from : nodeIndices(links.nodeCount())) {
        for (const Link& link : links.from(from)) {
            if (from < link.to && passes(from, &link) && passes(link.to, links.between(link.to, from))) {
                edges.emplace_back(raw(from), raw(link.to));
                edges.emplace_back(raw(link.to), raw(from));
            }
        }
    }
    graph_ = std::make_shared<Graph>(edges, links.nodeCount());
}

Connectivity Connectivity::ignoringDirection(const Links& links) {
    Edges edges;
    for (const NodeIndex from : nodeIndices(links.nodeCount())) {
        for (const Link& link : links.from(from)) {
            if (link.usable()) {
                edges.emplace_back(raw(from), raw(link.to));
                edges.emplace_back(raw(link.to), raw(from));
            }
        }
    }
    Connectivity connectivity;
    connectivity.graph_ = std::make_shared<Graph>(edges, links.nodeCount());
    return connectivity;
}

PerNode<std::uint32_t> Connectivity::hopsFrom(NodeIndex origin) const {
    PerNode<std::uint32_t> hops(num_vertices(graph_->arcs), noPath);
    hops[origin] = 0;
    boost::breadth_first_search(
        graph_->arcs, raw(origin),
        boost::visitor(boost::make_bfs_visitor(boost::record_distances(hops.data(), boost::on_tree_edge()))));
    return hops;
}

PerNode<std::uint32_t> Connectivity::components() const {
    PerNode<std::uint32_t> component(num_vertices(graph_->arcs));
    boost::strong_components(
        graph_->arcs, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph_->arcs)));
    return component;
}

std::vector<NodeIndex> Connectivity::singlePointsOfFailure(NodeIndex sink) const {
    const PerNode<std::uint32_t> hops = hopsFrom(sink);
    boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> reachable(hops.size());
    for (const auto arc : boost::make_iterator_range(edges(graph_->arcs))) {
        const std::uint32_t from = source(arc, graph_->arcs);
        const std::uint32_t to = target(arc, graph_->arcs);
        if (from < to && hops[NodeIndex{from}] != noPath)
            add_edge(from, to, reachable);
    }
    std::vector<std::size_t> cuts;
    boost::articulation_points(reachable, std::back_inserter(cuts));
    std::vector<NodeIndex> nodes;
    for (const std::size_t cut : cuts) {
        if (cut != raw(sink))
            nodes.push_back(NodeIndex{static_cast<std::uint32_t>(cut)});
    }
    std::ranges::sort(nodes);
    return nodes;
}

} // namespace motelens
