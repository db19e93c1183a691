#include "strategies/snee/compiler/overlay.h"

#include "strategies/snee/compiler/forecast.h"

#include <queue>

namespace motelens::snee {

template <class Visit>
void Overlay::forEachAdjacent(SiteIndex site, Visit visit) const {
    visit(layout_[site].parent);
    for (const SiteIndex child : layout_[site].children)
        visit(child);
}

Overlay::Overlay(const Problem& problem, Layout& layout, const Batteries& batteries)
    : problem_(problem), layout_(layout), batteries_(batteries), candidates_(layout.sites.size()),
      taken_(problem.graph.size()), demand_(problem.graph.size()) {
    const RadioGraph& graph = problem.graph;
    for (const Site& site : layout.sites)
        taken_[site.node()] = 1;
    for (const Site& site : layout.motes()) {
        const NodeIndex mustStandInFor = site.senses ? site.node() : noNode;
        for (const NodeIndex node : graph.neighbours(layout[site.parent].node())) {
            if (problem.standsInFor[node] == mustStandInFor && isFree(node) && batteries[node] > Joules() &&
                problem.memory[node] >= static_cast<double>(site.memoryBytes) &&
                std::ranges::all_of(site.children,
                                    [&](SiteIndex child) { return graph.linked(layout[child].node(), node); })) {
                candidates_[raw(layout.indexOf(site))].push_back(node);
                demand_[node] += site.work;
            }
        }
    }
}

Overlay::Candidates Overlay::candidates(SiteIndex site) const {
    Candidates free;
    std::ranges::copy_if(candidates_[raw(site)], std::back_inserter(free),
                         [this](NodeIndex node) { return isFree(node); });
    return free;
}

void Overlay::add(SiteIndex site, NodeIndex spare) {
    layout_[site].members.push_back(spare);
    taken_[spare] = 1;
    forEachAdjacent(site, [&](SiteIndex adjacent) {
        Candidates& theirs = candidates_[raw(adjacent)];
        theirs.erase(
            std::remove_if(theirs.begin(), theirs.end(),
                           [&](NodeIndex node) { return !isFree(node) || !problem_.graph.linked(spare, node); }),
            theirs.end());
    });
}

/// Depth first, always at the site with the fewest candidates to spare. Each overlay found raises the lifetime that
/// the next must beat, so the last is the best, and most of the others are never looked at.
class Overlay::Search {
public:
    Search(Overlay& overlay, std::size_t level) : overlay_(overlay), level_(level) {
        for (const Site& site : overlay.layout_.motes()) {
            const SiteIndex index = overlay.layout_.indexOf(site);
            std::ranges::stable_sort(overlay.candidates_[raw(index)], std::greater(),
                                     [&](NodeIndex node) { return overlay.batteries_[node]; });
            if (!site.children.empty())
                relays_.push_back(index);
        }
        extend();
    }

    /// For each relay, its spares.
    const std::optional<std::vector<std::pair<SiteIndex, NodeIndex>>>& best() const { return best_; }

private:
    /// Proving that there is no overlay, or no better one, can take exponential time.
    static constexpr std::size_t mostSiteVisits = 2'000'000;

    void extend() {
        std::optional<SiteIndex> tightest;
        std::size_t leastSlack = std::numeric_limits<std::size_t>::max();
        Seconds hope = Seconds::max();
        visits_ += relays_.size();
        for (const SiteIndex index : relays_) {
            Site hoped{.members = overlay_.layout_[index].members, .work = overlay_.layout_[index].work};
            const Candidates free = overlay_.candidates(index);
            const std::size_t wanted = level_ - hoped.spares();
            if (free.size() < wanted)
                return;
            hoped.members.insert(hoped.members.end(), free.begin(), free.begin() + static_cast<std::ptrdiff_t>(wanted));
            hope = std::min(hope, lifeOf(overlay_.problem_, hoped, overlay_.batteries_));
            if (wanted > 0 && free.size() - wanted < leastSlack) {
                leastSlack = free.size() - wanted;
                tightest = index;
            }
        }
        if (best_ && hope <= bestLife_)
            return;
        if (tightest)
            return tryEach(*tightest, hope);
        best_ = chosen_;
        bestLife_ = hope;
    }

    void tryEach(SiteIndex site, Seconds hope) {
        auto& lists = overlay_.candidates_;
        const Candidates own = lists[raw(site)];
        std::vector<std::pair<SiteIndex, Candidates>> adjacent;
        overlay_.forEachAdjacent(site, [&](SiteIndex each) { adjacent.emplace_back(each, lists[raw(each)]); });
        for (auto spare = own.begin(); spare != own.end() && visits_ < mostSiteVisits && !(best_ && hope <= bestLife_);
             ++spare) {
            if (!overlay_.isFree(*spare))
                continue;
            // Leaving out those before it makes this a search of sets, and not of their orders.
            lists[raw(site)].assign(spare + 1, own.end());
            overlay_.add(site, *spare);
            chosen_.emplace_back(site, *spare);
            extend();
            chosen_.pop_back();
            overlay_.layout_[site].members.pop_back();
            overlay_.taken_[*spare] = 0;
            for (const auto& [each, before] : adjacent)
                lists[raw(each)] = before;
        }
        lists[raw(site)] = own;
    }

    Overlay& overlay_;
    std::size_t level_;
    std::vector<SiteIndex> relays_;
    std::vector<std::pair<SiteIndex, NodeIndex>> chosen_;
    std::optional<std::vector<std::pair<SiteIndex, NodeIndex>>> best_;
    Seconds bestLife_{};
    std::size_t visits_ = 0;
};

bool Overlay::complete(std::size_t level) {
    const Search search(*this, level);
    if (!search.best())
        return false;
    for (const auto& [site, spare] : *search.best())
        add(site, spare);
    return true;
}

/// Prefers a full battery, a node that other sites want little, and one that leaves the neighbours their candidates.
bool Overlay::addBest(SiteIndex site) {
    NodeIndex best = noNode;
    double bestScore = 0;
    for (const NodeIndex spare : candidates_[raw(site)]) {
        if (!isFree(spare))
            continue;
        constexpr double negligible = 1e-15;
        double score = batteries_[spare].count() * (layout_[site].work.count() + negligible) /
                       (demand_[spare].count() + negligible);
        forEachAdjacent(site, [&](SiteIndex adjacent) {
            double all = 0, kept = 0;
            for (const NodeIndex theirs : candidates_[raw(adjacent)]) {
                all += isFree(theirs) ? 1 : 0;
                kept += isFree(theirs) && problem_.graph.linked(spare, theirs) ? 1 : 0;
            }
            constexpr double lastResort = 0.01;
            score *= (kept + lastResort) / (all + lastResort);
        });
        if (score > bestScore) {
            bestScore = score;
            best = spare;
        }
    }
    if (best != noNode)
        add(site, best);
    return best != noNode;
}

void Overlay::topUp() {
    std::vector<SiteIndex> order;
    for (const Site& site : layout_.motes()) {
        if (!candidates_[raw(layout_.indexOf(site))].empty())
            order.push_back(layout_.indexOf(site));
    }
    std::ranges::sort(order, {}, [this](SiteIndex site) { return std::pair(candidates_[raw(site)].size(), site); });
    for (std::size_t level = 1; level <= problem_.k; ++level) {
        for (const SiteIndex site : order) {
            if (layout_[site].spares() < level)
                addBest(site);
        }
    }
    for (const SiteIndex site : order) {
        while (layout_[site].senses && addBest(site)) {
        }
    }
}

void Overlay::followLoad() {
    // A little beyond the weakest site, so that a search over trees can see which others are close behind.
    constexpr double margin = 1.2;
    using Entry = std::pair<Seconds, SiteIndex>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> weakest;
    for (const Site& site : layout_.motes())
        weakest.emplace(lifeOf(problem_, site, batteries_), layout_.indexOf(site));
    for (Seconds enough = Seconds::max(); !weakest.empty() && weakest.top().first < enough;) {
        const auto [life, site] = weakest.top();
        weakest.pop();
        if (addBest(site))
            weakest.emplace(lifeOf(problem_, layout_[site], batteries_), site);
        else
            enough = std::min(enough, life * margin);
    }
}

void Overlay::rank() {
    for (Site& site : layout_.motes()) {
        std::ranges::stable_sort(site.members.begin() + 1, site.members.end(), {}, [&](NodeIndex spare) {
            double cost = 0;
            forEachAdjacent(layout_.indexOf(site),
                            [&](SiteIndex adjacent) { cost += problem_.graph.cost(spare, layout_[adjacent].node()); });
            return std::pair(cost, batteries_[spare]);
        });
    }
}

std::size_t levelOf(const Problem& problem, const Layout& layout) {
    std::size_t worst = 0;
    for (const Site& site : layout.sites)
        worst = std::max(worst, shortfall(problem, site));
    return problem.k - worst;
}

void addSpares(const Problem& problem, Layout& layout, const Batteries& batteries) {
    if (problem.k == 0)
        return;
    Overlay overlay(problem, layout, batteries);
    for (std::size_t level = problem.k; level > 0 && !overlay.complete(level);)
        --level;
    overlay.topUp();
    overlay.rank();
}

} // namespace motelens::snee
