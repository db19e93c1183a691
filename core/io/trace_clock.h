#pragma once

#include "model/ids.h"
#include "model/units.h"

#include <cmath>
#include <optional>
#include <string_view>

/// What a trace's clocks mean. Each is in seconds, beside the node of its row.
namespace motelens {

inline constexpr double secondsInDay = 86'400;
/// Unix time has been past this since 2001.
inline constexpr double leastUnixTime = 1e9;

/// Whether a clock that was written out has a date, and not just a time of day.
inline bool isDated(double clock) {
    return std::abs(clock) > 2 * secondsInDay;
}

/// The length of a unit of time, as a heading gives it.
std::optional<Seconds> tickOf(std::string_view unit);

/// Moves times of day on by a day at each midnight, if that puts each node's rows in order.
void countDays(const std::vector<NodeIndex>& nodes, std::vector<double>& clocks);

/// The usual time between a node's readings, or half of it where that would put two of them in one epoch. Nothing if
/// no node has two.
std::optional<Seconds> fittingPeriod(const std::vector<NodeIndex>& nodes, const std::vector<double>& clocks);

} // namespace motelens
