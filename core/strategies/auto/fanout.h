#pragma once

#include "model/ids.h"
#include "net/bits.h"

#include <vector>

namespace motelens::adaptive {

/// Ways from one node, such as a source to its join points. Ways that share a stop share the frames that reach it.
struct Fanout {
    struct Stop {
        NodeIndex node{};
        /// The place of the stop before it, which is always an earlier one.
        std::size_t before = 0;
        bool joins = false;

        bool operator==(const Stop&) const = default;
    };

    /// The first is the source.
    std::vector<Stop> stops;

    NodeIndex source() const { return stops.front().node; }
    std::size_t hops() const { return stops.size() - 1; }
    bool joinsAt(NodeIndex node) const;
    std::uint32_t depthOf(std::size_t place) const;
    /// For each stop, whether it passes readings on.
    std::vector<bool> senders() const;

    void write(BitWriter& out, std::size_t nodeCount) const;
    /// Throws MalformedMessage.
    static Fanout read(BitReader& in, std::size_t nodeCount);
};

} // namespace motelens::adaptive
