#pragma once

#include "strategies/strategy.h"

namespace motelens {

Strategy centralizedStrategy();
Strategy naiveStrategy();

} // namespace motelens
