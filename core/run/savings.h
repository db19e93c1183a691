#pragma once

#include "run/summary.h"

namespace motelens {

/// From the runs of `compareStrategies`: the frames that each saves against sending every reading, cheapest first, and
/// why the other strategies do not apply.
std::vector<StateTable> savingsTables(const std::vector<Summary>& runs);
std::string savingsText(const std::vector<Summary>& runs);

} // namespace motelens
