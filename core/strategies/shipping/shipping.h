#pragma once

#include "strategies/strategy.h"

namespace motelens {

Strategy centralizedStrategy();
Strategy naiveStrategy();

/// Has nodes apply the selections and merge any aggregate that needs no join. Returns that in words.
std::string pushDown(NodeQuery& query, const Plan& plan);

} // namespace motelens
