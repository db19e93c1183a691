#include "strategies/snee/compiler/succession.h"

#include "strategies/snee/compiler/costs.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"

#include <array>
#include <utility>

namespace motelens::snee {
namespace {

constexpr std::size_t mostReigns = 120;
/// A change of plan has to gain more than the forecast could be wrong by.
constexpr double leastGain = 1.002;
constexpr double allButDead = 0.995;

/// One way of passing the load on. Which is best depends on the network, so each is forecast.
struct Policy {
    /// A relay is avoided once it has less than this share of a battery to give. At 1, the load goes to the fullest.
    /// Near 0, each is used up in turn, which saves what it would have spent on idling until the end.
    double wary;
    /// A layout is kept for this share of the bound, or until its weakest relay has given this share of what it can.
    double shareOfBound;
    double shareOfWeakest;
    /// The share of the time to the bound for which a source keeps energy back.
    double reserve;
};
constexpr std::array<Policy, 6> policies{{{1, 0.04, 0.6, 0.9},
                                          {0.03, 0.2, 0.98, 0.9},
                                          {0.08, 0.1, 0.95, 0.95},
                                          {0.015, 0.2, 0.99, 0.94},
                                          {0.03, 0.1, 0.99, 0.97},
                                          {0.04, 0.05, 0.98, 0.93}}};

/// What each node can give to relaying, once a source has kept back its own needs for that long.
Batteries spareEnergy(const Problem& problem, const Layout& layout, Batteries batteries, Seconds horizon) {
    Watts leafWork;
    for (const Site& site : layout.motes())
        leafWork = std::max(leafWork, site.children.empty() ? site.work : Watts());
    for (const NodeIndex source : problem.sources)
        batteries[source] += -((leafWork + problem.prices.idle) * horizon);
    return batteries;
}

/// Until the first relay that is active has no more to give.
Seconds firstDepletion(const Problem& problem, const Reign& reign, Seconds horizon) {
    const Batteries spare = spareEnergy(problem, reign.layout, reign.batteries, horizon);
    Seconds first = lifeOf(problem, reign.layout, reign.batteries);
    for (const Site& site : reign.layout.motes()) {
        // One that relays with nothing to give does so because there is no other way.
        if (!site.children.empty() && spare[site.node()] > Joules())
            first = std::min(first, endOfTurn(Seconds(), spare[site.node()], site.work,
                                              site.senses ? Watts() : problem.prices.idle));
    }
    return first;
}

std::optional<Layout> nextLayout(const Problem& problem, const Layout& before, const Batteries& batteries,
                                 Seconds horizon, double wary) {
    constexpr double leastShare = 1e-4;
    // A source has no spare, and has to idle until the end in any case, so it is used last.
    constexpr double sourceToll = 1.5;
    const RadioGraph& graph = problem.graph;
    const Joules fullest = std::ranges::max(problem.batteries);
    const Batteries spare = spareEnergy(problem, before, batteries, horizon);
    PerNode<double> toll;
    for (const NodeIndex node : nodeIndices(graph.size())) {
        const double share = std::clamp(spare[node].count() / fullest.count() / wary, leastShare, 1.0);
        const bool unusable = batteries[node] <= Joules() || problem.standsInFor[node] != noNode;
        toll.push_back(node == graph.sink() ? 1
                       : unusable           ? RadioGraph::barred
                                            : std::pow(share, -3) * (problem.isSource(node) ? sourceToll : 1));
    }
    const auto weight = [&](NodeIndex child, NodeIndex parent) { return graph.cost(child, parent) * toll[parent]; };
    Layout layout(problem, graph.pathsToSink(weight).parents);
    if (layout.sink().sources < before.sink().sources || schedule(problem, layout))
        return std::nullopt;
    Overlay overlay(problem, layout, batteries);
    overlay.topUp();
    overlay.rank();
    return layout;
}

/// Goes on from the last layout by the policy, and keeps the layouts up to the one that it is best to stop at.
/// With `usesUpSpares`, that last layout is first kept until it is all but dead.
Succession follow(const Problem& problem, Succession all, const Policy& policy, Seconds bound, bool usesUpSpares) {
    const Seconds period = problem.config.calendar.period;
    all.life = all.reigns.back().start + lifeOf(problem, all.reigns.back().layout, all.reigns.back().batteries);
    std::size_t worthwhile = all.reigns.size();
    for (Seconds age = all.reigns.back().start; all.reigns.size() < mostReigns;) {
        Reign& reign = all.reigns.back();
        const auto horizon = [&] { return std::max(bound * policy.reserve - age, Seconds()); };
        const Epochs cycle = reign.layout.cycle;
        const Seconds wanted = std::exchange(usesUpSpares, false)
                                   ? lifeOf(problem, reign.layout, reign.batteries) * allButDead
                                   : std::min(bound * policy.shareOfBound,
                                              firstDepletion(problem, reign, horizon()) * policy.shareOfWeakest);
        const Seconds shortest =
            std::max<Seconds>(period * (2 * cycle.count()), 4 * programmingTime(problem, reign.layout));
        const Epochs length =
            cycle * static_cast<std::int64_t>(std::ceil(std::max(wanted, shortest) / (period * cycle.count())));
        const Seconds span = period * length.count();
        if (span >= lifeOf(problem, reign.layout, reign.batteries))
            break;
        age += span;
        const Batteries left = afterRunning(problem, reign.layout, reign.batteries, span);
        std::optional<Layout> next = nextLayout(problem, reign.layout, left, horizon(), policy.wary);
        if (!next)
            break;
        reign.length = length;
        Succession rest = keepUntilDeath(problem, std::move(*next), left);
        all.reigns.emplace_back(std::move(rest.reigns.front())).start = age;
        if (age + rest.life > all.life * leastGain) {
            all.life = age + rest.life;
            worthwhile = all.reigns.size();
        }
    }
    all.reigns.erase(all.reigns.begin() + static_cast<std::ptrdiff_t>(worthwhile), all.reigns.end());
    all.reigns.back().length.reset();
    return all;
}

} // namespace

Succession keepUntilDeath(const Problem& problem, Layout layout, const Batteries& batteries) {
    Batteries left = afterProgramming(problem, layout, batteries);
    const Seconds life = lifeOf(problem, layout, left);
    return {{{std::move(layout), std::move(left)}}, life};
}

std::optional<Layout> thriftyLayout(const Problem& problem, const Layout& before, const Batteries& batteries,
                                    Seconds horizon) {
    return nextLayout(problem, before, batteries, horizon, policies.front().wary);
}

Succession planSuccession(const Problem& problem, Layout first, const Batteries& batteries, Seconds age,
                          Seconds bound) {
    Succession best = keepUntilDeath(problem, std::move(first), batteries);
    best.reigns.front().start = age;
    best.life += age;
    const auto tryPolicies = [&](std::size_t kept, bool usesUpSpares) {
        const Seconds before = best.life;
        const Succession beginning{{best.reigns.begin(), best.reigns.begin() + static_cast<std::ptrdiff_t>(kept)}};
        for (const Policy& policy : policies) {
            if (Succession tried = follow(problem, beginning, policy, bound, usesUpSpares); tried.life > best.life)
                best = std::move(tried);
        }
        return best.life > before;
    };
    // The policy that begins best need not end best, so all are tried again from later and later on.
    tryPolicies(1, false);
    for (const double share : {0.25, 0.5, 0.7, 0.85}) {
        if (const auto later = static_cast<std::size_t>(share * static_cast<double>(best.reigns.size())); later > 0)
            tryPolicies(later + 1, false);
    }
    while (tryPolicies(best.reigns.size(), true)) {
    }
    return best;
}

} // namespace motelens::snee
