#pragma once

#include "strategies/snee/compiler/layout.h"

/// The time, memory and energy models, and the agenda that comes of them.
namespace motelens::snee {

/// In the worst case, at the layout's cycle.
std::size_t memoryNeeded(const Problem& problem, const Layout& layout, const Site& site);

/// What stands in the way of an agenda.
struct Obstacle {
    /// A node that has too little memory; `noNode` if it is time that is short.
    NodeIndex node = noNode;
    std::size_t memoryBytes = 0;
    Duration needed{};
    Duration available{};
};

/// Works out each site's slots, memory, load and work for a cycle of that length.
std::optional<Obstacle> schedule(const Problem& problem, Layout& layout, Epochs cycle);
/// The same for the longest cycle that the deadline, the period and every member's memory allow.
std::optional<Obstacle> schedule(const Problem& problem, Layout& layout);

} // namespace motelens::snee
