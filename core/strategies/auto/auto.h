#pragma once

#include "strategies/strategy.h"

namespace motelens {

/// Ours: it prices several exact plans as the query runs, and uses the cheapest.
Strategy autoStrategy();

} // namespace motelens
