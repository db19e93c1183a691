#pragma once

#include "strategies/snee/compiler/layout.h"

namespace motelens::snee {

/// The choice of spares for a scheduled layout that has none yet. A spare serves one site, and is linked to every
/// member of that site's parent and children, so that failures may come in any order.
class Overlay {
public:
    using Candidates = boost::container::small_vector<NodeIndex, 24>;

    /// Forms the super-overlay: for each site, the idle nodes that have the memory for its work, are declared
    /// equipotent if it senses, and are linked to its parent and children.
    Overlay(const Problem& problem, Layout& layout, const Batteries& batteries);

    /// Those that could still be added.
    Candidates candidates(SiteIndex site) const;

    /// Searches for the longest-lived overlay in which every relay has `level` spares. False if it finds none.
    bool complete(std::size_t level);
    /// Brings relays as near to k spares as a greedy choice can, and gives sources their stand-ins.
    void topUp();
    /// Gives more spares to whichever site would die first, while that can lengthen the plan's life.
    void followLoad();
    /// Puts each site's spares in the order in which they are woken: the cheapest to reach first.
    void rank();

private:
    class Search;

    bool isFree(NodeIndex node) const { return taken_[node] == 0; }
    bool addBest(SiteIndex site);
    void add(SiteIndex site, NodeIndex spare);
    template <class Visit>
    void forEachAdjacent(SiteIndex site, Visit visit) const;

    const Problem& problem_;
    Layout& layout_;
    const Batteries& batteries_;
    std::vector<Candidates> candidates_;
    PerNode<std::uint8_t> taken_;
    /// The work of all the sites that a node is a candidate for.
    PerNode<Watts> demand_;
};

/// Spares that the site lacks. Only one that relays needs any.
inline std::size_t shortfall(const Problem& problem, const Site& site) {
    return site.depth == 0 || site.children.empty() ? 0 : problem.k - std::min(problem.k, site.spares());
}

/// How many failures of its own members every relay survives, up to k.
std::size_t levelOf(const Problem& problem, const Layout& layout);

/// The paper's overlay on a given tree: k spares for every relay or, failing that, as many as can be had.
void addSpares(const Problem& problem, Layout& layout, const Batteries& batteries);

} // namespace motelens::snee
