#pragma once

#include "net/port.h"
#include "strategies/auto/dimension.h"

namespace motelens::adaptive {

/// A node that sends its readings to a join point.
struct Member {
    /// From itself to the join point, which may be itself.
    std::vector<NodeIndex> route;
    /// Those on which the sink has allowed for it.
    Sides sides;

    NodeIndex node() const { return route.front(); }
};

/// Which readings nodes keep from the sink. No two of those can join, unless they meet at a join point.
struct Silence {
    /// A reading is quiet if it lies in the box of each side that it passes.
    PerSide<std::optional<Box>> quiet;
    std::vector<Member> members;

    bool isQuiet(Side side, const Point& point) const { return quiet[side] && quiet[side]->contains(point); }
};

/// A silence for some epochs. It overrides earlier ones from its first epoch on, and where there is none nodes send
/// everything, so a node that misses one is not wrongly silent for long.
struct Hush {
    Epoch from;
    Epoch to;
    Silence silence;
};

/// Asks for the quiet readings in a box.
struct Call {
    Side side = Side::First;
    Box box;
    Epoch from;
    Epoch to;

    bool admits(Epoch epoch, Sides sides, const PerSide<Point>& points) const {
        return from <= epoch && epoch <= to && sides.has(side) && box.contains(points[side]);
    }
};

/// One of auto's bulletins.
struct Orders {
    std::optional<Hush> hush;
    std::vector<Call> calls;

    bool empty() const { return !hush && calls.empty(); }
    /// The first epoch that they speak of, and the last.
    std::pair<Epoch, Epoch> span() const;

    Bytes encode(const PerSide<Dimensions>& dimensions, const MoteConfig& config) const;
    static Orders decode(ByteView bytes, const PerSide<Dimensions>& dimensions, const MoteConfig& config);
};

std::string describe(const Silence& silence, const PerSide<Dimensions>& dimensions, const Schema& schema);
std::string describe(const Orders& orders, const PerSide<Dimensions>& dimensions, const Schema& schema);

} // namespace motelens::adaptive
