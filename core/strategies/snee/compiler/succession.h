#pragma once

#include "strategies/snee/compiler/layout.h"

namespace motelens::snee {

/// A layout, and its time in force.
struct Reign {
    Layout layout;
    /// As forecast for when its programs have been sent out.
    Batteries batteries;
    /// A whole number of cycles. The last of a succession has none, and runs until it dies.
    std::optional<Epochs> length;
};

struct Succession {
    std::vector<Reign> reigns;
    Seconds life{};
};

/// One layout, for as long as it lasts. The batteries are those before it is sent out.
Succession keepUntilDeath(const Problem& problem, Layout layout, const Batteries& batteries);

/// The layout, and then others that move the load to fuller batteries, for as long as they repay their programming.
Succession planSuccession(const Problem& problem, Layout first, const Batteries& batteries, Seconds bound);

/// A tree that spares low batteries and leaves out empty ones. Nothing if it has no agenda.
std::optional<Layout> thriftyLayout(const Problem& problem, const Batteries& batteries);

} // namespace motelens::snee
