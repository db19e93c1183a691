#include "query/block.h"

#include <algorithm>
#include <set>

namespace motelens {
namespace {

/// A table, and the block that reads it.
struct Leaf {
    const Block* block;
    Side side;

    const Scan& scan() const { return block->input(side).scan; }
};

void findLeaves(const Block& block, std::vector<Leaf>& leaves) {
    for (const Side side : block.sides()) {
        if (const auto& subquery = block.input(side).subquery)
            findLeaves(*subquery, leaves);
        else
            leaves.push_back({&block, side});
    }
}

/// Whether each reading or pair counts once, in the epoch of its last reading, as the network's operators have it.
bool runsWhole(const Block& block) {
    const auto isNow = [](const Input& input) { return input.window.isNow(); };
    const auto keepsUp = [](const Input& input) { return input.window.goesByTime() && input.window.everySample; };
    return block.streams == Streams::All && block.readsTablesOnly() &&
           (block.pairsOnce ||
            (std::ranges::any_of(block.inputs, isNow) && std::ranges::all_of(block.inputs, keepsUp)));
}

Operator sourcesOf(const Block& block) {
    if (block.inputs.size() == 1)
        return {block.inputs[0].scan};
    return {block.join.value(), {{block.inputs[0].scan}, {block.inputs[1].scan}}};
}

/// Those that the leaf's block reads once the scan's selection has been applied.
std::set<ColumnIndex> columnsRead(const Leaf& leaf) {
    std::set<ColumnIndex> found;
    const auto add = [&](const Expr& expr) {
        expr.forEachColumn([&](const Expr& read) {
            if (read.side == leaf.side)
                found.insert(read.column);
        });
    };
    const Block& block = *leaf.block;
    std::ranges::for_each(block.input(leaf.side).afterWindow, add);
    for (const Expr& key : block.input(leaf.side).window.partition)
        add(key.onSide(leaf.side));
    std::ranges::for_each(block.predicates, add);
    if (block.aggregate) {
        std::ranges::for_each(block.aggregate->keys, add);
        std::ranges::for_each(block.aggregate->calls, add, &AggregateCall::argument);
    } else {
        std::ranges::for_each(block.project.values, add);
    }
    return found;
}

void addColumns(Project& project, Side side, std::set<ColumnIndex> columns, const std::string& prefix,
                const Schema& schema) {
    columns.insert({column::id, column::ts});
    for (const ColumnIndex index : columns) {
        project.names.push_back(prefix + schema[index].name);
        project.values.push_back(Expr::read(side, index));
    }
}

/// Each epoch's groups, of which the sink makes the windows' groups.
Operator panes(const Block& block, const Schema& schema) {
    Aggregate aggregate{block.aggregate->keys, block.aggregate->calls};
    Project project{aggregate.rowNames([&](Side, ColumnIndex index) { return schema[index].name; })};
    while (project.values.size() < project.names.size())
        project.values.push_back(Expr::read(Side::First, static_cast<ColumnIndex>(project.values.size())));
    return {std::move(project), {{std::move(aggregate), {sourcesOf(block)}}}};
}

/// The readings that are in some pair.
Operator matches(const Block& block, const Schema& schema) {
    Project project;
    for (const Side side : bothSides)
        addColumns(project, side, columnsRead({&block, side}), block.input(side).scan.alias + '.', schema);
    return {std::move(project), {sourcesOf(block)}};
}

/// The readings that any leaf selects. With several leaves, the sink tests each again to tell whose it is.
Operator readings(const std::vector<Leaf>& leaves, const Schema& schema) {
    std::set<ColumnIndex> columns;
    std::vector<std::vector<Expr>> selections;
    for (const Leaf& leaf : leaves) {
        columns.merge(columnsRead(leaf));
        std::vector<Expr> selection;
        for (const Expr& test : leaf.scan().selection) {
            selection.push_back(test.onSide(Side::First));
            if (leaves.size() > 1)
                test.forEachColumn([&](const Expr& read) { columns.insert(read.column); });
        }
        if (std::ranges::find(selections, selection) == selections.end())
            selections.push_back(std::move(selection));
    }
    const std::string table = leaves.size() == 1 ? leaves[0].scan().table : "sensors";
    Scan scan{table, table};
    if (selections.size() == 1) {
        scan.selection = selections[0];
    } else if (std::ranges::none_of(selections, &std::vector<Expr>::empty)) {
        std::vector<Expr> options;
        std::ranges::transform(selections, std::back_inserter(options), Expr::allOf);
        scan.selection.push_back(Expr::apply(Op::Or, std::move(options)));
    }
    Project project;
    addColumns(project, Side::First, columns, "", schema);
    return {std::move(project), {{std::move(scan)}}};
}

Operator feedOf(const Block& block, const Schema& schema) {
    std::vector<Leaf> leaves;
    findLeaves(block, leaves);
    const Block& lowest = *leaves.front().block;
    if (leaves.size() == 1 && lowest.mergesPanes())
        return panes(lowest, schema);
    if (leaves.size() == 2 && leaves.back().block == &lowest && lowest.join)
        return matches(lowest, schema);
    return readings(leaves, schema);
}

} // namespace

std::shared_ptr<const Plan> split(Block block, const Schema& schema, std::optional<Epochs> lifetime) {
    if (!runsWhole(block)) {
        Operator feed = feedOf(block, schema);
        return std::make_shared<Plan>(std::move(feed), schema, std::make_shared<Block>(std::move(block)), lifetime);
    }
    Operator input = sourcesOf(block);
    if (block.aggregate)
        input = {std::move(*block.aggregate), {std::move(input)}};
    return std::make_shared<Plan>(Operator{std::move(block.project), {std::move(input)}}, schema, nullptr, lifetime);
}

} // namespace motelens
