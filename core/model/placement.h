#pragma once

#include "model/scenario.h"
#include "model/topology.h"

namespace motelens {

/// The nodes of the scenario's `topology.kind`, numbered from 0.
Nodes placeNodes(const Scenario& scenario, TopologyKind kind);

} // namespace motelens
