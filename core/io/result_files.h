#pragma once

#include "run/journeys.h"
#include "run/summary.h"

namespace motelens {

std::string summaryJson(const Summary& summary);

/// Writes results.csv, nodes.csv and summary.json, and partial.csv for an aggregate. `keepGoing` is asked now and then;
/// if it says no, the folder's earlier files stay as they were.
void writeResultFiles(const std::string& folder, const Simulation& simulation, Results& results,
                      const KeepGoing& keepGoing = {}, const std::optional<LifeStudy>& life = {},
                      std::optional<std::uint64_t> leastFrames = {});

void writeMissingRows(const std::string& path, const MissingRows& missing, const Setup& setup);

/// By the path's ending: one GraphML file, or a CSV file of the nodes and, with "-links" in its name, one of the links.
void exportNetwork(const std::string& path, const Topology& topology);

} // namespace motelens
