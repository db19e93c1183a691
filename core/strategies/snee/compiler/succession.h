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
    /// The query's age when it begins.
    Seconds start{};
};

struct Succession {
    std::vector<Reign> reigns;
    Seconds life{};
};

/// One layout, for as long as it lasts. The batteries are those before it is sent out.
Succession keepUntilDeath(const Problem& problem, Layout layout, const Batteries& batteries);

/// The layout, and then others that move the load to fuller batteries, for as long as they repay their programming.
/// The query is `age` old, and cannot outlive `bound`.
Succession planSuccession(const Problem& problem, Layout first, const Batteries& batteries, Seconds age, Seconds bound);

/// A layout to follow `before`, which spares low batteries and leaves out empty ones. A source relays only with energy
/// that it will not need itself within the horizon. Nothing if it would lose a source or has no agenda.
std::optional<Layout> thriftyLayout(const Problem& problem, const Layout& before, const Batteries& batteries,
                                    Seconds horizon);

} // namespace motelens::snee
