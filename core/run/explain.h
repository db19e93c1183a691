#pragma once

#include "run/setup.h"

namespace motelens {

/// The logical plan, what the strategy makes of it, and what travels.
std::string explainPlan(const Setup& setup);

/// The frames that the run should take, from a trial on a faultless ideal radio, scaled up if the run is long.
std::string explainCost(const Setup& setup);

} // namespace motelens
