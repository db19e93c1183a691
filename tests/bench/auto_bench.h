#pragma once

#include "run/summary.h"

#include <string>

namespace motelens::bench {

/// Frames, control aside.
double cost(const Summary& summary);
/// The cheapest of the papers' strategies, and its name.
std::pair<double, std::string> bestRival(const Setup& setup);

} // namespace motelens::bench
