#include "strategies/snee/compiler/compiler.h"

#include "strategies/snee/compiler/costs.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"
#include "strategies/snee/compiler/tree_search.h"

#include <fmt/format.h>
#include <numbers>

namespace motelens::snee {
namespace {

std::string obstacleText(const Obstacle& obstacle, const Problem& problem, const Topology& topology) {
    if (obstacle.node != noNode)
        return fmt::format("memory is too small: {} needs {} bytes to buffer one epoch, and has {}",
                           topology.nameOf(obstacle.node), obstacle.memoryBytes, problem.memory[obstacle.node]);
    return fmt::format(
        "the acquisition interval is too short: one epoch's agenda takes {:.3g} s, and a period of {:g} s "
        "leaves it {:.3g} s",
        Seconds(obstacle.needed).count(), Seconds(problem.config.calendar.period).count(),
        Seconds(obstacle.available).count());
}

/// The paper's layout, unless the mode allows a search and that finds a better one.
std::variant<Layout, Obstacle> chooseLayout(const Problem& problem) {
    const Parents steiner = steinerTree(problem.graph, problem.sources, problem.standIns());
    Layout paper(problem, steiner);
    const std::optional<Obstacle> obstacle = schedule(problem, paper);
    if (!obstacle)
        addSpares(problem, paper, problem.batteries);
    std::optional<Layout> joint;
    if (problem.mode != OverlayMode::Paper && problem.k > 0)
        joint = searchTrees(problem, steiner, paper.cycle);
    if (!joint)
        return obstacle ? std::variant<Layout, Obstacle>(*obstacle) : std::move(paper);
    schedule(problem, *joint);
    const auto rank = [&](const Layout& layout) {
        return std::pair(levelOf(problem, layout), keepUntilDeath(problem, layout, problem.batteries).life);
    };
    return obstacle || rank(*joint) > rank(paper) ? std::move(*joint) : std::move(paper);
}

/// A stand-in that the overlay could not use is an ordinary source. True if there was any.
bool promoteUnused(Problem& problem, const Layout& layout) {
    std::vector<NodeIndex> unused = problem.standIns();
    for (const Site& site : layout.motes())
        std::erase_if(unused, [&](NodeIndex node) { return std::ranges::count(site.members, node) > 0; });
    for (const NodeIndex node : unused)
        problem.promote(node);
    return !unused.empty();
}

std::vector<Fragment> fragmentsOf(const Plan& plan, const Problem& problem, const Layout& layout) {
    const Workload& workload = problem.workload;
    const auto where = [&](auto runs) {
        std::vector<SiteIndex> sites;
        for (const Site& site : layout.sites) {
            if (runs(site))
                sites.push_back(layout.indexOf(site));
        }
        return sites;
    };
    std::vector<Fragment> fragments{{.operators = {"deliver"}, .sites = {layout.indexOf(layout.sink())}}};
    if (plan.aggregate())
        fragments[0].operators.emplace_back(workload.merges ? "evaluate aggregate" : "aggregate");
    if (workload.join)
        fragments[0].operators.emplace_back("pair");
    if (workload.join || workload.merges)
        fragments.push_back({.operators = {workload.join ? "join" : "merge aggregate"},
                             .sites = where([&](const Site& site) { return layout.isConfluence(problem, site); })});
    for (const Side side : plan.sides()) {
        Fragment& leaf = fragments.emplace_back(Fragment{.acquires = true});
        leaf.sites = where([&](const Site& site) { return site.senses && workload.sides[site.node()].has(side); });
        if (workload.merges)
            leaf.operators.emplace_back("start aggregate");
        if (!plan.isStatic(plan.selection(side)))
            leaf.operators.emplace_back("select");
        leaf.operators.push_back("acquire " + plan.scan(side).table);
    }
    for (std::size_t index = 0; index < fragments.size(); ++index)
        fragments[index].name = fragmentName(index);
    return fragments;
}

/// A mote beside a relay hears what the relay hears. Each may stray by half of what the longest link has to spare,
/// since the mote at the other end may be a new one too.
std::vector<Shortage> shortagesOf(const Problem& problem, const Layout& layout, const Nodes& nodes, Metres range) {
    std::vector<Shortage> shortages;
    for (const Site& site : layout.motes()) {
        if (shortfall(problem, site) == 0)
            continue;
        Shortage& shortage = shortages.emplace_back(Shortage{site.node(), shortfall(problem, site)});
        std::ranges::copy(layout[site.parent].members, std::back_inserter(shortage.neighbours));
        for (const SiteIndex child : site.children)
            std::ranges::copy(layout[child].members, std::back_inserter(shortage.neighbours));
        const Position& centre = nodes.positions[site.node()];
        Metres stray = range * 0.12;
        for (const NodeIndex neighbour : shortage.neighbours)
            stray = std::clamp((range - distance(centre, nodes.positions[neighbour])) * 0.45, Metres(), stray);
        // A source cannot have new motes as spares, but they can relay in its place.
        const std::size_t count = problem.sources.size() + 1 >= nodes.size() && problem.isSource(problem.graph.sink())
                                      ? 0
                                  : site.senses ? problem.k + 1
                                                : shortage.missing;
        for (std::size_t index = 0; index < count; ++index) {
            const double angle = 1 + 2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(count);
            const auto offset = [&](double share) { return std::trunc(stray.count() * share * 100) / 100; };
            shortage.places.push_back({roundedTo(centre.x + offset(std::cos(angle)), 1e-6),
                                       roundedTo(centre.y + offset(std::sin(angle)), 1e-6), centre.z});
        }
    }
    std::ranges::sort(shortages, {}, &Shortage::node);
    return shortages;
}

} // namespace

std::variant<CompiledPlan, std::string> compilePlan(const Scenario& scenario, const Plan& plan, const NodeQuery& query,
                                                    const MoteConfig& config, const Deployment& deployment) {
    CompiledPlan compiled{Problem(scenario, plan, query, config, deployment)};
    Problem& problem = compiled.problem;
    auto chosen = chooseLayout(problem);
    while (std::holds_alternative<Layout>(chosen) && promoteUnused(problem, std::get<Layout>(chosen)))
        chosen = chooseLayout(problem);
    if (const auto* obstacle = std::get_if<Obstacle>(&chosen))
        return obstacleText(*obstacle, problem, deployment.topology());

    const Layout& layout = std::get<Layout>(chosen);
    compiled.bound = lifetimeBound(problem, layout);
    compiled.succession =
        std::make_shared<Succession>(problem.mode == OverlayMode::Replan
                                         ? planSuccession(problem, layout, problem.batteries, Seconds(), compiled.bound)
                                         : keepUntilDeath(problem, layout, problem.batteries));
    compiled.fragments = fragmentsOf(plan, problem, layout);
    compiled.shortages = shortagesOf(problem, layout, deployment.topology().nodes, scenario.radio.range);
    return compiled;
}

} // namespace motelens::snee
