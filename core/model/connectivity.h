#pragma once

#include "model/topology.h"

#include <functional>
#include <memory>

namespace motelens {

inline constexpr std::uint32_t noPath = std::numeric_limits<std::uint32_t>::max();

/// The links that work both ways, as a tree needs them to, as an undirected graph.
class Connectivity {
public:
    using LinkTest = std::function<bool(NodeIndex from, const Link&)>;

    /// Takes a link only if it is usable and passes `works`, and the same holds for its reverse.
    explicit Connectivity(const Links& links, const LinkTest& works = {});
    /// Takes each link as an edge, whether or not it has a reverse.
    static Connectivity ignoringDirection(const Links& links);

    /// Hops from the origin to each node, or `noPath`.
    PerNode<std::uint32_t> hopsFrom(NodeIndex origin) const;
    /// Each node's component, numbered from 0.
    PerNode<std::uint32_t> components() const;
    /// The nodes whose failure would cut some other node off from the sink.
    std::vector<NodeIndex> singlePointsOfFailure(NodeIndex sink) const;

private:
    struct Graph;
    Connectivity() = default;

    std::shared_ptr<const Graph> graph_;
};

} // namespace motelens
