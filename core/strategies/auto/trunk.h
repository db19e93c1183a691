#pragma once

#include "strategies/strategy.h"

namespace motelens::adaptive {

/// Where static predicates leave few sources, gives auto's query ways to the sink that share as many hops as they can.
void addTrunk(NetworkPlan& network, const MoteConfig& config, const Deployment& deployment);

} // namespace motelens::adaptive
