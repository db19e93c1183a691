#pragma once

#include "strategies/snee/compiler/problem.h"
#include "strategies/snee/motes/role.h"

namespace motelens::snee {

/// A logical node's place in its layout.
enum class SiteIndex : std::uint32_t {};

/// A logical node: one vertex of the routing tree, and the motes that can do its work.
struct Site {
    /// The node of the tree, then its spares in the order in which they are woken.
    boost::container::small_vector<NodeIndex, 6> members;
    /// The sink's is itself.
    SiteIndex parent{};
    boost::container::small_vector<SiteIndex, 6> children;
    std::uint32_t depth = 0;
    bool senses = false;
    /// In its subtree.
    std::uint32_t sources = 0;

    /// What it is expected to send in a cycle.
    Load load;
    /// What its active member draws beyond an idle mote.
    Watts work;
    /// The most that its buffers and tables can hold.
    std::size_t memoryBytes = 0;
    /// In the last epoch of a cycle: when it joins or merges, and when it sends.
    Slot processing;
    Slot sending;

    NodeIndex node() const { return members.front(); }
    std::size_t spares() const { return members.size() - 1; }
};

/// A routing tree with its fragments placed, its agenda and its spares.
struct Layout {
    /// The part of `parents` that the sources need, with no agenda or spares yet.
    Layout(const Problem& problem, const Parents& parents);

    Site& operator[](SiteIndex site) { return sites[raw(site)]; }
    const Site& operator[](SiteIndex site) const { return sites[raw(site)]; }
    SiteIndex indexOf(const Site& site) const { return SiteIndex{static_cast<std::uint32_t>(&site - sites.data())}; }
    const Site& sink() const { return sites.back(); }
    /// All but the sink.
    std::span<Site> motes() { return std::span(sites).first(sites.size() - 1); }
    std::span<const Site> motes() const { return std::span(sites).first(sites.size() - 1); }
    /// Whether it runs the join, or merges partial aggregates from more than one input.
    bool isConfluence(const Problem& problem, const Site& site) const;

    /// Children come before their parent, so the sink is last.
    std::vector<Site> sites;
    /// Where a join runs: the deepest site that all its inputs pass, if the join's tables fit there.
    SiteIndex joinSite{};
    /// The buffering factor: readings that a source takes before it sends.
    Epochs cycle{1};
    Duration acquisition{};
};

/// What one member of the site is programmed with, less when that starts and its query.
Role roleOf(const Problem& problem, const Layout& layout, const Site& site);

} // namespace motelens::snee
