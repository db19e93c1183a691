#pragma once

#include "model/geometry.h"
#include "routing/path.h"

namespace motelens {

/// A position on the ground, in whole centimetres, so that all nodes compute alike.
struct Spot {
    std::int64_t x = 0;
    std::int64_t y = 0;

    static Spot of(const Position& at) { return {std::llround(100 * at.x), std::llround(100 * at.y)}; }
    void write(ByteWriter& out) const;
    static Spot read(ByteReader& in) { return {in.integer(), in.integer()}; }
    bool operator==(const Spot&) const = default;
};

struct Located {
    NodeIndex node{};
    Spot at;
};

/// What a packet carries for greedy perimeter stateless routing.
struct Bearing {
    /// Where greedy forwarding failed, and the first hop round the face from there.
    struct Perimeter {
        Located entered;
        NodeIndex firstHop{};
    };

    Spot goal;
    std::optional<Perimeter> perimeter;
    /// Counted so that a graph which cannot be made planar does not keep it for ever.
    std::uint32_t hops = 0;

    void write(ByteWriter& out) const;
    static Bearing read(ByteReader& in);
};

/// The next hop, or `noNode` if the packet has been all round the goal and this node is the nearest to it.
///
/// Faces are those of the Gabriel graph. An edge of that which crosses the line to the goal has an end that is nearer,
/// where greedy forwarding resumes, so a packet never has to change faces.
NodeIndex nextHop(Bearing& bearing, const Located& self, std::span<const Located> neighbours, NodeIndex sender);

/// Where a geographic hash table keeps a key.
Spot hashedSpot(Value key, const Extent& extent);

} // namespace motelens
