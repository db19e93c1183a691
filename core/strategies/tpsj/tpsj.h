#pragma once

#include "strategies/strategy.h"

namespace motelens {

/// The two-phase self-join of Yang, Lim, Özsu and Tan (SIGMOD 2007).
Strategy tpsjStrategy();

} // namespace motelens
