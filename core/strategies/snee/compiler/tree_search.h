#pragma once

#include "strategies/snee/compiler/layout.h"

namespace motelens::snee {

/// Chooses a tree and its spares together, by simulated annealing from the given tree. Spares for every relay come
/// first, and then the longest life. Nothing if no tree that it tried has an agenda with that cycle.
std::optional<Layout> searchTrees(const Problem& problem, Parents parents, Epochs cycle);

} // namespace motelens::snee
