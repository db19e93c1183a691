#pragma once

#include "net/world.h"
#include "strategies/strategy.h"

namespace motelens {

/// Every strategy. Its place in the list is its number on the air.
const std::vector<Strategy>& strategies();
Names strategyNames();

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

/// Has the scenario's strategy plan each stage's query, and makes the motes' programs.
std::shared_ptr<const Firmware> install(const Scenario& scenario, const Deployment& deployment,
                                        std::vector<Stage>& stages);

/// The sensed columns that any of the stages reads.
std::vector<ColumnIndex> sensedColumns(const std::vector<Stage>& stages);

} // namespace motelens
