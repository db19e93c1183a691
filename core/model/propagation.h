#pragma once

#include "model/scenario.h"
#include "model/topology.h"

namespace motelens {

/// Bit error rate of 802.15.4's O-QPSK at a signal-to-noise ratio (not in decibels).
double bitErrorRate(double signalToNoise);

/// Above this ratio no bit is ever wrong, to within 1e-16.
inline constexpr double errorFreeSignal = 4;

/// The natural logarithm of the chance that one bit survives, from a table.
double logBitSurvival(double signalToNoise);

/// The links that the scenario's propagation model gives between nodes at these positions.
Links propagate(const Scenario& scenario, const Nodes& nodes);

} // namespace motelens
