#pragma once

#include "strategies/strategy.h"

namespace motelens {

Strategy sneeStrategy();

namespace snee {

struct CompiledPlan;

/// Null unless it was SNEE that made the plan.
std::shared_ptr<const CompiledPlan> compiledPlanOf(const NetworkPlan& network);

/// The network with idle nodes moved next to each relay of the paper's tree, as `overlay.plant` asks. Each is given the
/// relay's links, so the tree has an overlay if there are enough of them.
Topology withPlantedSpares(const Scenario& scenario, const Deployment& deployment);

} // namespace snee
} // namespace motelens
