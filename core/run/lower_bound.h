#pragma once

#include "run/simulation.h"

namespace motelens {

/// The fewest frames that could bring the sink what the answer depends on, by the deadline, with no failures. Nothing
/// if it was stopped.
///
/// It assumes that nodes know which readings will be in a row, so that no query, tree or filter is sent; that each such
/// reading's node sends at least once by the time its first row is due; and that a sensed value which the rows show
/// takes at least log2(1 + d) bits, where d is its change from the node's last such value, in steps of its resolution.
std::optional<std::uint64_t> lowerBound(const Setup& setup, const KeepGoing& keepGoing = {});

} // namespace motelens
