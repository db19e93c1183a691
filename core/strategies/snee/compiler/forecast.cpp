#include "strategies/snee/compiler/forecast.h"

#include "model/input_limits.h"

namespace motelens::snee {

Seconds lifeOf(const Problem& problem, const Site& site, const Batteries& batteries) {
    Seconds life{};
    for (const NodeIndex member : site.members)
        life = std::min(endOfTurn(life, batteries[member], site.work, problem.prices.idle), limits::runLength);
    return life;
}

Seconds lifeOf(const Problem& problem, const Layout& layout, const Batteries& batteries) {
    Seconds life = limits::runLength;
    for (const Site& site : layout.motes())
        life = std::min(life, lifeOf(problem, site, batteries));
    return life;
}

Batteries afterProgramming(const Problem& problem, const Layout& layout, Batteries batteries) {
    const Joules taking = problem.prices.receiving(problem.image());
    const Joules giving = problem.prices.sending(problem.image(), 1);
    // The sites below each, whose programs it takes in and passes on.
    std::vector<double> below(layout.sites.size());
    for (const Site& site : layout.motes()) {
        const double carried = below[raw(layout.indexOf(site))];
        batteries[site.node()] += -((taking + giving) * carried);
        for (const NodeIndex member : site.members)
            batteries[member] += -taking;
        batteries[layout[site.parent].node()] += -(giving * static_cast<double>(site.spares()));
        below[raw(site.parent)] += carried + 1;
    }
    return batteries;
}

Batteries afterRunning(const Problem& problem, const Layout& layout, Batteries batteries, Seconds span) {
    for (const Site& site : layout.motes()) {
        Seconds start{};
        for (const NodeIndex member : site.members) {
            const Seconds end = std::min(endOfTurn(start, batteries[member], site.work, problem.prices.idle), span);
            batteries[member] += -(site.work * (end - start));
            start = end;
        }
    }
    for (Joules& left : batteries)
        left += -(problem.prices.idle * span);
    return batteries;
}

Duration programmingTime(const Problem& problem, const Layout& layout) {
    double hops = 0;
    std::uint32_t depth = 0;
    for (const Site& site : layout.motes()) {
        hops += static_cast<double>(site.depth + site.spares());
        depth = std::max(depth, site.depth);
    }
    const MoteConfig& config = problem.config;
    // On a contended channel, as if no two frames could be on the air at once and most had to be sent again.
    return config.hop * (2 * depth + 2) +
           scaled(config.hop, config.contended ? 4 * hops * problem.image().frames * problem.retrying : 0);
}

} // namespace motelens::snee
