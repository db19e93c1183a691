#pragma once

#include "run/setup.h"
#include "run/simulation.h"

namespace motelens {

/// The logical plan, what the strategy makes of it, and what travels.
std::string explainPlan(const Setup& setup);

/// The frames that the run should take, from a trial on a faultless ideal radio, scaled up if the run is long.
std::string explainCost(const Setup& setup);

/// Each plan that `auto` priced, with what it predicted and what a trial of that plan takes. Empty for another
/// strategy, for an aggregate, which has one plan, and if it was stopped.
std::string explainCandidates(const Setup& setup, const KeepGoing& keepGoing = {});

std::string explainBound(std::uint64_t frames);

} // namespace motelens
