#pragma once

#include "run/heat.h"

/// What the views draw: plain values, made on the simulation's thread.
namespace motelens {

enum class NodeState : std::uint8_t { OnTree, OffTree, Down };

struct PacketView {
    NodeIndex from{};
    /// `everyone` for a broadcast.
    NodeIndex to{};
    Traffic traffic{};
    /// How far along it is drawn, from 0 to 1.
    float progress = 0.6F;
    /// Its line in the epoch's script.
    std::size_t line = 0;
};

struct MarkView {
    enum class Kind : std::uint8_t { Chosen, Collision, Loss, Drop, NewParent, Congestion, Repair, Activation };

    Kind kind{};
    NodeIndex node{};
    /// For a missed frame, its sender; for a new parent, that parent.
    NodeIndex other = noNode;
};

/// The network under one strategy.
struct NetworkView {
    std::shared_ptr<const Setup> setup;
    std::string label;
    std::string sentence;
    PerNode<NodeIndex> parents;
    PerNode<NodeState> states;
    /// For a live network: 1 for a node that is heard, falling as it stays silent.
    PerNode<float> presence;
    std::vector<std::pair<NodeIndex, NodeIndex>> cutLinks;
    /// Single points of failure, if asked for.
    std::vector<NodeIndex> critical;
    Heat heat;
    Sketch sketch;
    std::vector<PacketView> packets;
    std::vector<MarkView> marks;

    Progress progress;
    NetworkCounters totals;
    Joules energy;
};

/// What the user has chosen to look at.
struct ViewChoice {
    HeatChoice heat;
    bool critical = false;
    std::optional<NodeId> inspected;
    /// The part of the timeline that is in sight.
    Epoch timelineFrom;
    Epoch timelineTo;
    /// The page of the answer to show; the latest if not given.
    std::optional<std::uint64_t> page;
};

struct Snapshot {
    static constexpr std::uint64_t pageRows = 500;

    /// The scenario's strategy; in a comparison, also the other and the difference.
    std::vector<NetworkView> views;
    Moment moment;
    EpochPoint clock;
    Epoch frontier;
    bool finished = false;
    bool playing = false;
    /// Whether it shows a real network, and not a simulation.
    bool live = false;

    std::size_t stage = 0;
    std::uint64_t stageRows = 0;
    std::uint64_t page = 0;
    std::vector<std::vector<Value>> rows;
    /// The rows of the page that are aggregates over part of their inputs.
    std::vector<PartialRow> partialRows;
    OutlineView outline;
    /// Null in fast play. Only its first `linesPast` lines have happened.
    std::shared_ptr<const EpochScript> script;
    std::size_t linesPast = 0;
    std::vector<StateTable> inspected;

    const NetworkView& main() const { return views.front(); }
    const Setup& setup() const { return *main().setup; }
};

} // namespace motelens
