#pragma once

#include "routing/path.h"
#include "routing/subtree_summary.h"

namespace motelens {

/// One node's place in one of the substrate's trees.
struct Branching {
    struct Child {
        NodeIndex node{};
        /// Of the child and all below it.
        SubtreeSummary summary;
    };

    NodeIndex parent = noNode;
    /// Nothing while it is not in the tree.
    std::optional<std::uint32_t> depth;
    std::vector<Child> children;
};

/// A set of trees, a bit each.
struct Trees {
    std::uint8_t bits = 0;

    static Trees first(std::size_t count) { return {static_cast<std::uint8_t>((1U << count) - 1)}; }
    static Trees only(std::size_t tree) { return {static_cast<std::uint8_t>(1U << tree)}; }
    bool has(std::size_t tree) const { return (bits & only(tree).bits) != 0; }
};

/// A neighbour that a search goes on to, and the trees that it is to climb.
struct Lead {
    NodeIndex node{};
    Trees climbs;
};

/// Keeps a search from going round in circles: it may go down from a node once, and up each tree once.
class VisitRule {
public:
    /// Where a search that has come from `sender` goes next: down to the children that are `promising`, then up.
    template <class Promising>
    std::vector<Lead> leads(std::span<const Branching> forest, NodeIndex sender, Trees climbs, Promising promising) {
        std::vector<Lead> leads;
        const auto leadTo = [&](NodeIndex node) -> Lead& {
            const auto known = std::ranges::find(leads, node, &Lead::node);
            return known != leads.end() ? *known : leads.emplace_back(Lead{node});
        };
        for (const Branching& tree : forest.first(std::exchange(descended_, true) ? 0 : forest.size())) {
            for (const Branching::Child& child : tree.children) {
                if (child.node != sender && promising(child.summary))
                    leadTo(child.node);
            }
        }
        for (std::size_t tree = 0; tree < forest.size(); ++tree) {
            if (climbs.has(tree) && !climbed_.has(tree) && forest[tree].parent != noNode)
                leadTo(forest[tree].parent).climbs.bits |= Trees::only(tree).bits;
        }
        climbed_.bits |= climbs.bits;
        return leads;
    }

private:
    bool descended_ = false;
    Trees climbed_;
};

} // namespace motelens
