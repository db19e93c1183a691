#pragma once

#include "model/topology.h"

#include <functional>
#include <memory>

namespace motelens::snee {

/// Each node's next hop towards the sink; `noNode` for the sink and for nodes with no route.
using Parents = PerNode<NodeIndex>;

/// The links that work both ways, which is all that the compiler may use.
class RadioGraph {
public:
    struct Paths {
        Parents parents;
        PerNode<double> lengths;
    };
    /// What it costs to send from the child to the parent; `barred` where it must not.
    using Weight = std::function<double(NodeIndex child, NodeIndex parent)>;
    static constexpr double barred = std::numeric_limits<double>::infinity();

    RadioGraph(const Links& links, NodeIndex sink);

    std::size_t size() const { return neighbours_.size(); }
    NodeIndex sink() const { return sink_; }
    /// In rising order.
    const std::vector<NodeIndex>& neighbours(NodeIndex node) const { return neighbours_[node]; }
    bool linked(NodeIndex a, NodeIndex b) const {
        return matrix_.empty() ? std::ranges::binary_search(neighbours_[a], b) : matrix_[raw(a) * size() + raw(b)] != 0;
    }
    /// How often, on average, a frame has to be sent over the link.
    double tries(NodeIndex from, NodeIndex to) const;
    /// The same for a frame and its acknowledgement, which is what routes are chosen by.
    double cost(NodeIndex a, NodeIndex b) const { return tries_.empty() ? 1 : tries(a, b) * tries(b, a); }

    Paths pathsToSink(const Weight& weight) const;

private:
    struct Arcs;

    NodeIndex sink_;
    PerNode<std::vector<NodeIndex>> neighbours_;
    /// Beside `neighbours_`; empty where no link is lossy.
    PerNode<std::vector<float>> tries_;
    /// Speeds up `linked` in a network that is small enough.
    std::vector<std::uint8_t> matrix_;
    std::shared_ptr<const Arcs> arcs_;
};

/// Approximates the least tree that joins the sources to the sink, by attaching the nearest source again and again.
/// A source relays only for those that have no other way, and a reserved node never does. Nodes off the tree are given
/// their way to it.
Parents steinerTree(const RadioGraph& graph, const std::vector<NodeIndex>& sources,
                    const std::vector<NodeIndex>& reserved = {});

} // namespace motelens::snee
