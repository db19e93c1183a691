#pragma once

#include "strategies/installation.h"

namespace motelens {

/// What the motes run while the query is stopped.
inline constexpr std::string_view idleQuery = "SELECT id FROM sensors WHERE FALSE";

/// All that a run starts from. It never changes, so runs on any thread can share it.
struct Setup {
    Scenario scenario;
    std::shared_ptr<const Deployment> deployment;
    /// One, unless events start, stop or replace the query. Together they cover the run.
    std::vector<Stage> stages;
    std::shared_ptr<const Firmware> firmware;
    FaultScript faults;

    const Topology& topology() const { return deployment->topology(); }
    const Calendar& calendar() const { return deployment->calendar(); }
    /// The stage that the epoch belongs to; the nearest, for one outside the run.
    std::size_t stageAt(Epoch epoch) const;
    /// The stages in which a query runs; the first stage alone if there is none.
    std::vector<std::size_t> queryStages() const;
    const Stage& mainStage() const { return stages[queryStages().front()]; }
    /// Whether every reading that is sent arrives once, within its epoch.
    bool isFaultless() const;
};

/// Compiles the scenario's queries and checks its events. Throws InputError, or QueryError for `query.text`.
std::shared_ptr<const Setup> prepare(Scenario scenario, std::shared_ptr<const Deployment> deployment);

/// The scenario less the events that start, stop or replace its query.
Scenario withOneQuery(Scenario scenario);

/// The nodes with no path to the sink over links that work both ways, before any failure.
std::vector<NodeIndex> unreachableNodes(const Topology& topology);

} // namespace motelens
