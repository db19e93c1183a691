#pragma once

#include "routing/beacon.h"

namespace motelens {

struct Neighbour {
    NodeIndex node{};
    /// Its own route, as last heard.
    Route route;
    std::uint16_t linkCost = 0;
    /// Times that it stopped answering.
    std::uint8_t failures = 0;
    /// False if it has no route, routes through us, or has not been heard since it failed.
    bool usable = false;
    /// Nodes that have been overheard to take it as their parent, with their descendants.
    std::uint16_t followers = 0;

    Route through() const { return {route.depth + 1, route.cost + linkCost}; }
    /// The cost that candidates are compared by, in which a link that has failed before counts for more.
    std::uint64_t rank() const { return route.cost + (std::uint64_t{linkCost} << failures); }
};

/// The most promising neighbours that a node has heard.
class NeighbourTable {
public:
    static constexpr std::size_t capacity = 12;
    /// The cost of a link that loses nothing.
    static constexpr std::uint16_t hopCost = 16;
    /// On a mote: address, depth, cost, link cost and flags.
    static constexpr std::size_t entryBytes = 10;

    const std::vector<Neighbour>& entries() const { return entries_; }
    const Neighbour* find(NodeIndex node) const;

    /// Never evicts `parent`. With `byHops`, fewer hops beat a lower cost.
    void hear(NodeIndex node, const std::optional<Route>& route, float quality, NodeIndex parent, bool byHops);
    void fail(NodeIndex node);
    void forgetRoutes();
    void addFollowers(NodeIndex node, std::uint64_t count);
    /// The best usable neighbour whose own route is no deeper and no dearer than `limit`; the lowest id among equals.
    const Neighbour* best(Route limit, bool byHops) const;

private:
    std::vector<Neighbour> entries_;
};

} // namespace motelens
