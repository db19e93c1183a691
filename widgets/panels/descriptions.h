#pragma once

#include "run/journeys.h"
#include "run/snapshot.h"
#include "run/summary.h"

/// What the inspector and the cost panel say.
namespace motelens {

/// What the inspector says while nothing is selected.
std::vector<StateTable> overviewTables(const Setup& setup);

/// The cost so far and, once it is known, of the whole run.
std::vector<StateTable> costTables(const NetworkView& now, const Summary* whole);

std::vector<StateTable> rowTables(const TracedRow& row, const Names& headings, const Setup& setup);

/// What the user should know of a scenario that does run.
Names warningsAbout(const Setup& setup);

} // namespace motelens
