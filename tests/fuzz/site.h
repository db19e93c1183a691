#pragma once

#include "model/deployment.h"
#include "model/placement.h"
#include "model/propagation.h"

#include <cstdlib>

namespace motelens::fuzz {

/// Four nodes with the usual generated attributes, a table and a constant.
inline const Deployment& site() {
    static const Deployment deployment = [] {
        Scenario scenario;
        scenario.topology.rows = scenario.topology.columns = 2;
        scenario.tables.push_back({"field", NodeIds{NodeId{1}, NodeId{2}}});
        scenario.constants.push_back({"hot", 20});
        auto topology = std::make_shared<Topology>();
        topology->nodes = placeNodes(scenario, TopologyKind::Grid);
        topology->links = propagate(scenario, topology->nodes);
        return Deployment(scenario, topology, nullptr);
    }();
    return deployment;
}

inline void require(bool holds) {
    if (!holds)
        std::abort();
}

} // namespace motelens::fuzz
