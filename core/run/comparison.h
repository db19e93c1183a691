#pragma once

#include "run/summary.h"

namespace motelens {

/// The same scenario and data under another strategy.
std::shared_ptr<const Setup> underStrategy(const Setup& setup, const std::string& strategy);

/// Runs the scenario to its end and, if it asks, to the network's death. Nothing if it was stopped.
std::optional<Summary> runToEnd(const std::shared_ptr<const Setup>& setup, const KeepGoing& keepGoing = {});

/// A whole run under each strategy that applies to the query, several at once. Empty if it was stopped.
std::vector<Summary> compareStrategies(const Setup& setup, const KeepGoing& keepGoing = {});

} // namespace motelens
