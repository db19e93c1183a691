#pragma once

#include "strategies/auto/cost_model.h"
#include "strategies/common/task.h"

namespace motelens::adaptive {

/// Sends the query with the beacons where it picks few nodes: with no reports, or with a survey for a trunk.
void chooseOpening(NetworkPlan& network, const Scenario& scenario, const MoteConfig& config, Epochs length);

/// Whether frames may be lost even while nothing is broken.
bool isLossy(const Scenario& scenario, const MoteConfig& config);

/// About how many frames it takes to start the query.
double setUpFrames(const NodeQuery& query, const MoteConfig& config, const CostModel& model);

} // namespace motelens::adaptive
