#pragma once

#include "strategies/strategy.h"

namespace motelens {

Strategy baseStrategy();
Strategy yang07Strategy();
Strategy ghtStrategy();
Strategy innetStrategy();

} // namespace motelens
