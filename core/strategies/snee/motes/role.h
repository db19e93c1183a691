#pragma once

#include "strategies/common/task.h"

namespace motelens::snee {

/// A stretch of the last epoch of a cycle, from that epoch's start.
struct Slot {
    Duration start{};
    Duration length{};

    Duration end() const { return start + length; }
};

/// F1 delivers; F2 joins or merges, where the query does either; the rest acquire.
std::string fragmentName(std::size_t index);

/// One logical node's part of a plan: its fragments, its neighbours and its column of the agenda.
struct Role {
    struct Child {
        /// In the order in which they are to be woken.
        std::vector<NodeIndex> members;
        Slot slot;
    };

    /// Tells a copy that was sent twice from a new plan.
    std::uint32_t serial = 0;
    Epoch from;
    /// The query's last epoch, where another follows.
    std::optional<Epoch> until;
    Epochs cycle{1};
    /// The first is active to begin with. None for a node that is to stop work.
    std::vector<NodeIndex> members;
    NodeIndex parent = noNode;
    std::uint32_t depth = 0;
    /// Those that it acquires.
    Sides sides;
    bool confluence = false;
    bool listensThroughSlots = false;
    /// Even a child with no spares is asked after, so that the sink can plan round it.
    bool watchesEveryChild = false;
    Slot slot;
    std::vector<Child> children;
    std::optional<Join> join;
    std::shared_ptr<const NodeQuery> query;

    bool runsIn(Epoch epoch) const { return !members.empty() && (!until || epoch <= *until); }
    bool endsCycle(Epoch epoch) const { return (epoch.next() - from).count() % cycle.count() == 0 || epoch == until; }
    Names fragments() const;

    void write(ByteWriter& out, const MoteConfig& config) const;
    static Role read(ByteReader& in, const MoteConfig& config);
};

} // namespace motelens::snee
