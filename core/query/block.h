#pragma once

#include "query/parser.h"
#include "query/plan.h"
#include "query/stamped_row.h"
#include "query/window.h"

namespace motelens {

/// One item of FROM.
struct Input {
    /// Its selection comes before the window, and applies to a subquery too.
    Scan scan;
    /// Null for a table.
    std::shared_ptr<const Block> subquery;
    Window window;
    /// Conjuncts that would change which rows the window counts, were they applied before it.
    std::vector<Expr> afterWindow;
};

/// One SELECT, bound. It is evaluated whenever one of its windows is renewed.
struct Block {
    std::vector<Input> inputs;
    /// The conjuncts that read both inputs.
    std::vector<Expr> predicates;
    /// A join of readings that finds every pair that the block can need, if time bounds them.
    std::optional<Join> join;
    /// Whether a pair counts only once, in the epoch of its later row.
    bool pairsOnce = false;
    std::optional<Aggregate> aggregate;
    Project project;
    Streams streams = Streams::All;

    std::span<const Side> sides() const { return std::span(bothSides).first(inputs.size()); }
    const Input& input(Side side) const { return inputs[raw(side)]; }
    bool readsTablesOnly() const;
    /// Whether its groups can be put together from those of single epochs, its panes.
    bool mergesPanes() const { return aggregate && inputs.size() == 1 && inputs[0].window.goesByTime(); }
    /// Of the readings that an evaluation's rows can depend on.
    Ages ages() const;
    /// The tree, a line an operator or predicate.
    std::string describe(const Schema& schema, std::size_t indent) const;
};

/// The plan that has a network do as much of the block as it can, and the sink the rest.
std::shared_ptr<const Plan> split(Block block, const Schema& schema, std::optional<Epochs> lifetime);

} // namespace motelens
