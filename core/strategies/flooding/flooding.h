#pragma once

#include "strategies/strategy.h"

namespace motelens {

Strategy floodingStrategy();

} // namespace motelens
