#pragma once

#include "net/port.h"
#include "strategies/auto/dimension.h"
#include "strategies/auto/fanout.h"

namespace motelens::adaptive {

inline constexpr Sides eitherSide{3};

constexpr bool overlap(Sides some, Sides others) {
    return (some.bits & others.bits) != 0;
}

/// A node whose readings are joined in the network.
struct Member {
    Fanout fanout;
    /// Those on which the sink has allowed for it.
    Sides sides;
    /// Only readings on these sides leave it for the fanout's other stops.
    Sides travelling;
    /// Readings on these sides also go to the sink, as for a partner that only the sink can pair them with.
    Sides toSink;
    /// Whether its readings are paired only with a join point's own, and not with others that come there.
    bool meetsOnlyHosts = false;
    /// Whether each stop sends once for all those after it, with no acknowledgement.
    bool broadcasts = false;
    /// Whether it tells the sink now and then how many readings have left it.
    bool tallies = false;
    /// How many leave it in an epoch, as the sink believes. Nodes are not told.
    double rate = 0;

    NodeIndex node() const { return fanout.source(); }
    /// Whether a reading of its own on those sides is joined at that node.
    bool joinsAt(NodeIndex point, Sides passed) const {
        return (point == node() || overlap(passed, travelling)) && fanout.joinsAt(point);
    }
    /// One of the nodes that would send such a reading to the sink.
    NodeIndex uplinkFor(Sides passed) const;
};

/// The nodes that the sink knows how to reach with a call.
struct Roll {
    /// It knows nothing of a node that has started after this epoch.
    Epoch asOf;
    /// Rising addresses, at which runs of those on it begin and end in turn.
    std::vector<NodeIndex> edges;

    bool has(NodeIndex node) const { return (std::ranges::upper_bound(edges, node) - edges.begin()) % 2 == 1; }
};

/// Which readings nodes keep from the sink. No two of those can join, unless they meet at a join point.
struct Silence {
    /// A reading is quiet if it lies in the box of each side that it passes.
    PerSide<std::optional<Box>> quiet;
    std::vector<Member> members;
    /// Where a side has one, its calls may go only to the nodes that they concern, and only those on it keep quiet.
    PerSide<std::optional<Roll>> rolls;

    bool hasRoll() const { return rolls[Side::First] || rolls[Side::Second]; }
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
    /// From the sink to a few sources: the ways that their data is to come by. It is sent alone.
    std::optional<Fanout> trunk;
    /// Asks every node for its links. It is sent alone too.
    bool surveys = false;

    /// Whether it has neither a hush nor a call.
    bool empty() const { return !hush && calls.empty(); }
    /// The first epoch that they speak of, and the last.
    std::pair<Epoch, Epoch> span() const;

    Bytes encode(const PerSide<Dimensions>& dimensions, const MoteConfig& config) const;
    static Orders decode(ByteView bytes, const PerSide<Dimensions>& dimensions, const MoteConfig& config);
};

std::string describe(const Member& member, const PerNode<NodeId>& ids);
std::string describe(const Silence& silence, const PerSide<Dimensions>& dimensions, const Schema& schema);
std::string describe(const Orders& orders, const PerSide<Dimensions>& dimensions, const Schema& schema);

} // namespace motelens::adaptive
