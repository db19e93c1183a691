#pragma once

#include "model/scenario.h"
#include "model/topology.h"

namespace motelens::sink {

/// What the user knows of a network that its packets do not say.
struct Site {
    std::map<NodeId, Position> pins;
    FloorPlanSettings floorPlan;
    std::vector<TableSettings> tables;
    std::vector<Constant> constants;

    /// A scenario's positions, floor plan, tables and constants.
    static Site of(const Scenario& scenario, const Nodes& nodes);
};

} // namespace motelens::sink
