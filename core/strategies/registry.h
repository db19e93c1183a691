#pragma once

#include "strategies/strategy.h"

namespace motelens {

/// Every strategy. Its place in the list is its number on the air.
const std::vector<Strategy>& strategies();
Names strategyNames();

} // namespace motelens
