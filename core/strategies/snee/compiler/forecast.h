#pragma once

#include "strategies/snee/compiler/layout.h"

/// Lifetimes as the energy model foresees them, where nodes fail only by running out.
namespace motelens::snee {

/// How long a site lasts once one more member takes over at `start`, having idled until then.
inline Seconds endOfTurn(Seconds start, Joules battery, Watts work, Watts idle) {
    const Joules left = battery - idle * start;
    return left > Joules() ? start + left / (work + idle) : start;
}

/// Each member works in turn until its battery is empty.
Seconds lifeOf(const Problem& problem, const Site& site, const Batteries& batteries);
/// Until the first site has no member left.
Seconds lifeOf(const Problem& problem, const Layout& layout, const Batteries& batteries);

/// The batteries once every member's program has been sent down the tree.
Batteries afterProgramming(const Problem& problem, const Layout& layout, Batteries batteries);
Batteries afterRunning(const Problem& problem, const Layout& layout, Batteries batteries, Seconds span);
/// Ample time for sending out those programs.
Duration programmingTime(const Problem& problem, const Layout& layout);

/// No plan of any kind outlives this, even one that is changed for free.
Seconds lifetimeBound(const Problem& problem, const Layout& layout);

} // namespace motelens::snee
