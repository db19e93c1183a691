#pragma once

#include "run/lifetime.h"
#include "run/results.h"

namespace motelens {

/// One node at one moment.
struct NodeReport {
    bool alive = true;
    ProgramStatus status;
    NodeCounters counters;
    EnergyByUse energy;
    Joules batteryLeft;
};

NodeReport reportOn(const World& world, NodeIndex node);

/// A run's figures so far.
struct Summary {
    std::shared_ptr<const Setup> setup;
    Progress progress;
    std::vector<Progress> stageProgress;
    std::uint64_t partialRows = 0;
    std::uint64_t repeats = 0;
    double meanDelayEpochs = 0;
    double mostDelayEpochs = 0;
    NetworkCounters totals;
    std::uint64_t busiestFrames = 0;
    NodeIndex busiestNode{};
    /// Sent and received.
    std::uint64_t sinkFrames = 0;
    /// Of the nodes that run on batteries, which the sink does not.
    EnergyByUse energy;
    std::uint64_t peakMemory = 0;
    Seconds radioBusy{};
    /// Until the first battery is empty, if each node goes on as it has since the first epoch.
    std::optional<Seconds> lifetime;
    NodeIndex firstToDie{};
    std::vector<NodeIndex> unreachable;
    std::vector<NodeIndex> dead;
    /// Alive, but with no parent.
    std::vector<NodeIndex> offTree;
    NamedCounts strategyCounts;
    /// Where the scenario asks for a run to the network's death, and that has been made.
    std::optional<LifeStudy> life;
    /// See `lowerBound`, where that has been worked out.
    std::optional<std::uint64_t> leastFrames;

    std::uint64_t count(std::string_view name) const;
};

Summary summarise(const Simulation& simulation, const Results& results);

/// The summary as a few lines for people.
std::string summaryText(const Summary& summary);

/// "nodes 3, 4 and 9", cut short if there are many.
std::string nodeList(const Topology& topology, const std::vector<NodeIndex>& nodes);
/// The trace's rows, and those that were moved or set aside.
std::string traceText(const Deployment& deployment);
/// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);
/// "1 row", "2 rows".
std::string counted(std::uint64_t number, std::string_view noun);
/// Never rounds up to 100% or down to 0%.
std::string percent(double share);
std::string spanText(Seconds span);

} // namespace motelens
