#pragma once

#include "strategies/snee/compiler/compiler.h"

namespace motelens::edits {

/// Adds the motes that a plan for this network suggests, with links where their positions alone would not give them.
/// Returns their ids.
NodeIds placeSpares(Scenario& scenario, const Topology& topology, const std::vector<snee::Shortage>& shortages);

} // namespace motelens::edits
