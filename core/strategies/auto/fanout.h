#pragma once

#include "model/ids.h"
#include "net/bits.h"

#include <ranges>
#include <unordered_map>
#include <utility>
#include <vector>

namespace motelens::adaptive {

inline void writeAddress(BitWriter& out, NodeIndex node, std::size_t nodeCount) {
    out.bits(raw(node), bitsFor(nodeCount - 1));
}

inline NodeIndex readAddress(BitReader& in, std::size_t nodeCount) {
    return static_cast<NodeIndex>(BitReader::atMost(in.bits(bitsFor(nodeCount - 1)), nodeCount - 1));
}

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
    /// The ways on from each stop that follows the source.
    std::vector<Fanout> branches() const;

    void write(BitWriter& out, std::size_t nodeCount) const;
    /// Throws MalformedMessage.
    static Fanout read(BitReader& in, std::size_t nodeCount);
};

/// Grows a fanout by following nodes' ways back towards its source.
class FanoutBuilder {
public:
    explicit FanoutBuilder(NodeIndex source) : fanout_{{{source}}}, places_{{source, 0}} {}

    const Fanout& fanout() const { return fanout_; }

    /// `before` gives the node before one, and must lead to the source.
    template <class Before>
    void add(NodeIndex end, Before before) {
        std::vector<NodeIndex> way;
        for (; !places_.contains(end); end = before(end))
            way.push_back(end);
        for (const NodeIndex node : std::views::reverse(way)) {
            places_[node] = fanout_.stops.size();
            fanout_.stops.push_back({node, places_[std::exchange(end, node)]});
        }
    }

private:
    Fanout fanout_;
    std::unordered_map<NodeIndex, std::size_t> places_;
};

} // namespace motelens::adaptive
