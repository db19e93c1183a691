#pragma once

#include "sink/journal.h"

namespace motelens::sink {

/// What a stretch of a journal says of each node.
class Tallies {
public:
    struct Node {
        std::optional<NodeId> parent;
        std::uint64_t messages = 0;
        /// Its own messages and those that passed through it, going by the parents reported at the time.
        std::uint64_t carried = 0;
        std::uint64_t lost = 0;
        EpochPoint firstHeard;
        EpochPoint lastHeard;
        /// The latest value in each column.
        std::vector<Value> values;

        /// 1 while it keeps to its usual pace, and falling to a quarter as it stays silent.
        float presence(EpochPoint now) const;
    };

    /// Says whether the node had another parent before.
    bool add(const Journal::Entry& entry);
    /// Blank for one that has not been heard of.
    const Node& operator[](NodeId id) const;
    /// Hops to a node with no further parent.
    std::uint32_t depthOf(NodeId id) const;

private:
    std::unordered_map<NodeId, Node> nodes_;
};

} // namespace motelens::sink
