#pragma once

#include "net/world.h"
#include "strategies/registry.h"

namespace motelens {

/// A query, the epochs that it runs in, and how the network answers it.
struct Stage {
    Epoch from;
    Epoch to;
    /// Empty while the query is stopped.
    std::string text;
    std::shared_ptr<const Plan> plan;
    const Strategy* asked = nullptr;
    /// `naive`, if the one asked for could not be used.
    const Strategy* used = nullptr;
    std::string fallbackReason;
    NetworkPlan network;

    /// The strategy's name, with the reason if it is not the one asked for.
    std::string strategyText() const;
};

/// The memory of the smallest mote, if the scenario gives any a size. The sink is a computer.
std::optional<double> memoryLimit(const Scenario& scenario, const Topology& topology);

/// Has the scenario's strategy plan each stage's query, and makes the motes' programs.
std::shared_ptr<const Firmware> install(const Scenario& scenario, const std::shared_ptr<const MoteConfig>& config,
                                        std::optional<double> memory, std::vector<Stage>& stages,
                                        const Deployment* deployment = nullptr);

/// The sensed columns that any of the stages reads.
std::vector<ColumnIndex> sensedColumns(const std::vector<Stage>& stages);

} // namespace motelens
