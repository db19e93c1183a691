#include "strategies/snee/compiler/succession.h"

#include "strategies/snee/compiler/costs.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/tree_search.h"

namespace motelens::snee {
namespace {

double tune(const char* name, double usual) {
    const char* v = getenv(name);
    return v ? atof(v) : usual;
}
const double reignsInBound = tune("R", 40);
constexpr std::size_t mostReigns = 100;

/// Until the first active member would be empty.
Seconds firstDepletion(const Problem& problem, const Reign& reign) {
    Seconds first = lifeOf(problem, reign.layout, reign.batteries);
    for (const Site& site : reign.layout.motes()) {
        if (!site.senses)
            first = std::min(first, endOfTurn(Seconds(), reign.batteries[site.node()], site.work, problem.prices.idle));
    }
    return first;
}

} // namespace

Succession keepUntilDeath(const Problem& problem, Layout layout, const Batteries& batteries) {
    Batteries left = afterProgramming(problem, layout, batteries);
    const Seconds life = lifeOf(problem, layout, left);
    return {{{std::move(layout), std::move(left)}}, life};
}

std::optional<Layout> thriftyLayout(const Problem& problem, const Batteries& batteries) {
    constexpr double throughSource = 1e12;
    const RadioGraph& graph = problem.graph;
    const Joules fullest = std::ranges::max(problem.batteries);
    const Parents parents =
        graph
            .pathsToSink([&](NodeIndex child, NodeIndex parent) {
                if (parent == graph.sink())
                    return graph.cost(child, parent);
                if (batteries[parent] <= Joules() || problem.standsInFor[parent] != noNode)
                    return RadioGraph::barred;
                return graph.cost(child, parent) * std::pow(fullest.count() / batteries[parent].count(), 3) +
                       (problem.isSource(parent) ? throughSource : 0);
            })
            .parents;
    Layout start(problem, parents);
    schedule(problem, start);
    std::optional<Layout> layout = searchTrees(problem, parents, start.cycle, batteries, Aim::Thrift);
    if (layout)
        schedule(problem, *layout);
    return layout;
}

Succession planSuccession(const Problem& problem, Layout first, const Batteries& batteries, Seconds bound) {
    const Seconds period = problem.config.calendar.period;
    const std::uint32_t sources = first.sink().sources;
    Succession all = keepUntilDeath(problem, std::move(first), batteries);
    std::size_t worthwhile = 1;
    for (Seconds elapsed{}; all.reigns.size() < mostReigns;) {
        Reign& reign = all.reigns.back();
        const Epochs cycle = reign.layout.cycle;
        const Seconds wanted = std::min(bound / reignsInBound, firstDepletion(problem, reign) * tune("H", 0.6));
        const Epochs length = cycle * static_cast<std::int64_t>(wanted / (period * cycle.count()));
        const Seconds span = period * length.count();
        if (length < cycle * 2 || span < 4 * programmingTime(problem, reign.layout) ||
            span < bound / (10 * reignsInBound))
            break;
        const Batteries left = afterRunning(problem, reign.layout, reign.batteries, span);
        std::optional<Layout> next = thriftyLayout(problem, left);
        if (!next || next->sink().sources < sources)
            break;
        reign.length = length;
        elapsed += span;
        Succession rest = keepUntilDeath(problem, std::move(*next), left);
        all.reigns.push_back(std::move(rest.reigns.front()));
        // A change of plan has to gain more than the forecast could be wrong by.
        constexpr double leastGain = 1.002;
        if (elapsed + rest.life > all.life * leastGain) {
            all.life = elapsed + rest.life;
            worthwhile = all.reigns.size();
        }
    }
    all.reigns.erase(all.reigns.begin() + static_cast<std::ptrdiff_t>(worthwhile), all.reigns.end());
    all.reigns.back().length.reset();
    return all;
}

} // namespace motelens::snee
