#include "strategies/snee/compiler/tree_search.h"

#include "strategies/snee/compiler/costs.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"

#include <utility>

namespace motelens::snee {
namespace {

/// The search tries so many trees for each site, but looks at no more than so many sites for each node.
constexpr double treesPerSite = 1000;
constexpr double sitesPerNode = 10'000;
/// These are all in logarithms of a lifetime.
constexpr double hot = 0.05;
constexpr double cold = 0.004;
constexpr double missingSpare = 0.15;
constexpr double noAgenda = 10;

/// The spares that relays lack. A source that relays counts once for each child, so that shedding any is a gain.
std::size_t deficitOf(const Problem& problem, const Layout& layout) {
    std::size_t deficit = 0;
    for (const Site& site : layout.motes())
        deficit += shortfall(problem, site) * (site.senses ? site.children.size() : 1);
    return deficit;
}

class Annealer {
public:
    Annealer(const Problem& problem, Parents parents, Epochs cycle)
        : problem_(problem), parents_(std::move(parents)), cycle_(cycle), random_(problem.random) {}

    std::optional<Layout> run() {
        Trial current = judge();
        std::optional<Trial> best = current.fits ? std::optional(current) : std::nullopt;
        const auto sites = static_cast<double>(current.layout.sites.size());
        const double nodes = std::min(static_cast<double>(parents_.size()), 500.0);
        const double steps = sites < 2 ? 0 : std::min(treesPerSite * sites, sitesPerNode * nodes / sites);
        for (std::int64_t step = 0; static_cast<double>(step) < steps; ++step) {
            if (!move(current.layout))
                continue;
            Trial next = judge();
            if (next.fits && (!best || std::pair(next.deficit, -next.merit) < std::pair(best->deficit, -best->merit)))
                best = next;
            const double temperature = hot * std::pow(cold / hot, static_cast<double>(step) / steps);
            if (random_.chance(std::exp((next.score - current.score) / temperature)))
                current = std::move(next);
            else
                undo();
        }
        if (!best)
            return std::nullopt;
        Overlay(problem_, best->layout, problem_.batteries).rank();
        return std::move(best->layout);
    }

private:
    struct Trial {
        Layout layout;
        bool fits = false;
        std::size_t deficit = 0;
        /// The best tree is kept by its merit, and the search is steered by the smoother score.
        double merit = 0;
        double score = 0;
    };

    Trial judge() const {
        Trial trial{Layout(problem_, parents_)};
        Layout& layout = trial.layout;
        trial.fits = !schedule(problem_, layout, cycle_);
        Overlay overlay(problem_, layout, problem_.batteries);
        overlay.topUp();
        overlay.followLoad();
        // A norm of the sites' rates of dying, which heeds the weakest most but not alone.
        constexpr double power = 8;
        double strain = 0;
        Seconds shortest = Seconds::max();
        for (const Site& site : layout.motes()) {
            const Seconds life = std::max(Seconds(1), lifeOf(problem_, site, problem_.batteries));
            strain += std::pow(life.count(), -power);
            shortest = std::min(shortest, life);
        }
        const double ease = -std::log(strain) / power;
        trial.deficit = deficitOf(problem_, layout);
        trial.merit = std::log(shortest.count()) + ease / 100;
        trial.score = ease - missingSpare * static_cast<double>(trial.deficit) - (trial.fits ? 0 : noAgenda);
        return trial;
    }

    template <class Range>
    auto pick(const Range& range) {
        return range[random_.below(static_cast<std::uint32_t>(range.size()))];
    }

    bool mayRelay(NodeIndex node) const {
        return node == problem_.graph.sink() || (parents_[node] != noNode && problem_.workload.sides[node].none() &&
                                                 problem_.batteries[node] > Joules());
    }

    /// False if that would close a loop.
    bool attach(NodeIndex node, NodeIndex parent) {
        NodeIndex above = parent;
        while (above != node && parents_[above] != noNode)
            above = parents_[above];
        if (above != problem_.graph.sink() || parents_[node] == parent)
            return false;
        changes_.emplace_back(node, std::exchange(parents_[node], parent));
        return true;
    }

    void undo() {
        for (; !changes_.empty(); changes_.pop_back())
            parents_[changes_.back().first] = changes_.back().second;
    }

    /// Gives a site another parent, directly or through a new relay; or has another node take over its children.
    bool move(const Layout& layout) {
        const RadioGraph& graph = problem_.graph;
        changes_.clear();
        const Site* site = &layout.motes()[random_.below(static_cast<std::uint32_t>(layout.motes().size()))];
        const auto onTree = [&](NodeIndex node) { return std::ranges::count(layout.sites, node, &Site::node) > 0; };
        const auto drawNeighbour = [&](NodeIndex of, auto wanted) {
            constexpr int mostDraws = 16;
            for (int draw = 0; draw < mostDraws; ++draw) {
                if (const NodeIndex node = pick(graph.neighbours(of)); node != site->node() && wanted(node))
                    return node;
            }
            return noNode;
        };
        const auto usedRelay = [&](NodeIndex node) { return mayRelay(node) && onTree(node); };
        const auto idleRelay = [&](NodeIndex node) { return mayRelay(node) && !onTree(node); };
        const std::uint32_t kind = random_.below(3);
        if (kind == 0) {
            // A source relays only for a node that already depends on one.
            const bool anySource = layout[site->parent].senses && site->depth > 1;
            const NodeIndex parent =
                drawNeighbour(site->node(), [&](NodeIndex node) { return anySource ? onTree(node) : usedRelay(node); });
            return parent != noNode && attach(site->node(), parent);
        }
        const NodeIndex relay = drawNeighbour(site->node(), idleRelay);
        if (relay == noNode)
            return false;
        const NodeIndex above = layout[site->parent].node();
        if (kind == 1 || site->children.empty()) {
            if (const NodeIndex parent = drawNeighbour(relay, usedRelay); parent != noNode)
                attach(relay, parent);
            if (!attach(site->node(), relay))
                undo();
        } else if (graph.linked(relay, above)) {
            attach(relay, above);
            for (const SiteIndex child : site->children) {
                if (graph.linked(layout[child].node(), relay))
                    attach(layout[child].node(), relay);
            }
        }
        return !changes_.empty();
    }

    const Problem& problem_;
    Parents parents_;
    Epochs cycle_;
    Random random_;
    /// What the last move replaced.
    std::vector<std::pair<NodeIndex, NodeIndex>> changes_;
};

} // namespace

std::optional<Layout> searchTrees(const Problem& problem, Parents parents, Epochs cycle) {
    return Annealer(problem, std::move(parents), cycle).run();
}

} // namespace motelens::snee
