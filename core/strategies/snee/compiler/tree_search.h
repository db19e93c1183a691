#pragma once

#include "strategies/snee/compiler/layout.h"

namespace motelens::snee {

enum class Aim {
    /// The longest life with no change of plan, for which busy relays get more than k spares.
    Endurance,
    /// The least strain on batteries that are low, for a plan that will be replaced.
    Thrift
};

/// Chooses a tree and its spares together, by simulated annealing from the given tree. Spares for every relay come
/// before the aim. Nothing if no tree that it tried has an agenda with that cycle.
std::optional<Layout> searchTrees(const Problem& problem, Parents parents, Epochs cycle, const Batteries& batteries,
                                  Aim aim);

/// How far the layout is from k-resilience: the spares that relays lack, and k for each node that a source relays for.
std::size_t deficitOf(const Problem& problem, const Layout& layout);

} // namespace motelens::snee
