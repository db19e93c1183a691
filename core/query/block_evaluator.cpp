#include "query/block_evaluator.h"

#include "query/query_limits.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <utility>

namespace motelens {
namespace {

using Contents = WindowBuffer::Contents;

/// A group's row is traced to the input of this many of its window's epochs, the latest.
constexpr std::size_t epochsTraced = 4;

WindowBuffer::Rows together(WindowBuffer::Rows rows, const WindowBuffer::Rows& more) {
    rows.insert(rows.end(), more.begin(), more.end());
    return rows;
}

/// The rows of `a` that `b` lacks, as bags of their select lists.
std::vector<StampedRow> without(std::vector<StampedRow> a, const std::vector<StampedRow>& b) {
    std::map<RowView, std::size_t, KeyOrder> counts;
    for (const StampedRow& row : b)
        ++counts[row.columns()];
    std::vector<StampedRow> rest;
    for (StampedRow& row : a) {
        if (const auto found = counts.find(row.columns()); found != counts.end() && found->second > 0)
            --found->second;
        else
            rest.push_back(std::move(row));
    }
    return rest;
}

Origins latestEpochsOf(const PerSide<Contents>& contents) {
    Origins origins;
    std::set<Epoch> epochs;
    for (const Contents& side : contents) {
        for (const StampedRow* row : together(side.kept, side.entered))
            epochs.insert(epochs.end(), row->epoch());
    }
    for (auto epoch = epochs.rbegin(); epoch != epochs.rend() && origins.size() < epochsTraced; ++epoch)
        origins.insert(origins.begin(), Origin{*epoch});
    return origins;
}

/// A schema in which nothing is known of how the columns of the block's inputs are stored.
Schema plainColumns(const Block& block, const Schema& schema) {
    std::size_t width = schema.columns.size();
    for (const Input& input : block.inputs)
        width = std::max(width, input.subquery ? stampColumns + input.subquery->project.values.size() : 0);
    return {std::vector<Column>(width)};
}

} // namespace

BlockEvaluator::BlockEvaluator(const Block& block, const Schema& schema)
    : block_(&block), key_(chooseJoinKey(block.predicates)), residual_(Expr::allOf(key_.residual)) {
    if (block.aggregate)
        aggregator_.emplace(block.aggregate->keys, block.aggregate->calls,
                            block.readsTablesOnly() ? schema : plainColumns(block, schema));
    if (block.mergesPanes())
        panes_.emplace(aggregator_.value());
    for (const Side side : block.sides()) {
        const Input& input = block.input(side);
        selections_[side] = Expr::allOf(input.scan.selection);
        if (input.subquery)
            subqueries_[side] = std::make_unique<BlockEvaluator>(*input.subquery, schema);
        if (!panes_)
            windows_.emplace_back(input);
    }
}

void BlockEvaluator::findInlets(std::vector<Inlet>& inlets) {
    for (const Side side : block_->sides()) {
        if (subqueries_[side])
            subqueries_[side]->findInlets(inlets);
        else
            inlets.push_back({this, side});
    }
}

void BlockEvaluator::addReading(Side side, RowView reading) {
    if (panes_)
        panes_->add(reading);
    else
        add(side, {{reading.begin(), reading.end()}, {Origin{epochOf(reading), nodeOf(reading)}}});
}

void BlockEvaluator::add(Side side, StampedRow row) {
    if (panes_)
        panes_->add(row.values);
    else
        windows_[raw(side)].add(std::move(row));
}

bool BlockEvaluator::idle() const {
    return previous_.empty() && (!panes_ || panes_->empty()) && std::ranges::all_of(windows_, &WindowBuffer::empty) &&
           std::ranges::all_of(subqueries_, [](const auto& each) { return !each || each->idle(); });
}

std::vector<StampedRow> BlockEvaluator::evaluate(Epoch epoch) {
    epoch_ = epoch;
    for (const Side side : block_->sides()) {
        for (StampedRow& row : subqueries_[side] ? subqueries_[side]->evaluate(epoch) : Made()) {
            if (selects(side, row.values))
                add(side, std::move(row));
        }
    }
    Made out;
    if (panes_) {
        const Window& window = block_->inputs[0].window;
        for (const Duration offset : window.renewalsIn(epoch)) {
            const EpochRange range = window.rangeAt(epoch, offset);
            report(rowsOf(panes_->groupsIn(range), panes_->latestIn(range, epochsTraced)), out);
        }
        return out;
    }
    for (WindowBuffer& window : windows_)
        window.beginEpoch(epoch);
    while (std::ranges::count_if(windows_, &WindowBuffer::renew) > 0)
        evaluateWindows(out);
    return out;
}

void BlockEvaluator::evaluateWindows(Made& out) {
    const bool byChanges = !aggregator_ && block_->streams != Streams::All && !block_->pairsOnce;
    PerSide<Contents> contents;
    for (const Side side : block_->sides())
        contents[side] = windows_[raw(side)].look(!byChanges || windows_.size() > 1);
    if (aggregator_) {
        Groups groups;
        forEachRow(contents, [&](const StampedRow& first, const StampedRow* second) {
            aggregator_->add(groups, {first.values.data(), second ? second->values.data() : nullptr});
        });
        report(rowsOf(groups, latestEpochsOf(contents)), out);
    } else if (!byChanges) {
        Made rows;
        forEachRow(contents, [&](const StampedRow& first, const StampedRow* second) { project(first, second, rows); });
        report(std::move(rows), out);
    } else {
        // What both evaluations have would cancel, so it is never made.
        Made gained = changes(contents, &Contents::entered);
        Made lost = changes(contents, &Contents::left);
        append(block_->streams == Streams::Inserted ? without(std::move(gained), lost)
                                                    : without(std::move(lost), gained),
               out);
    }
}

/// With one input, the first side's rows alone.
void BlockEvaluator::forEachPair(const Rows& first, const Rows& second, const PairVisitor& visit) const {
    if (block_->inputs.size() == 1) {
        for (const StampedRow* row : first)
            visit(*row, nullptr);
        return;
    }
    if (first.empty())
        return;
    using Entry = std::pair<Value, const StampedRow*>;
    std::vector<Entry> sorted;
    for (const StampedRow* row : second) {
        if (const Value key = motelens::evaluate(key_.values[Side::Second], RowView(row->values)); !isNull(key))
            sorted.emplace_back(key, row);
    }
    std::ranges::stable_sort(sorted, {}, &Entry::first);
    for (const StampedRow* row : first) {
        const Value key = motelens::evaluate(key_.values[Side::First], RowView(row->values));
        for (const JoinKey::Range range : key_.differences) {
            auto entry =
                std::ranges::partition_point(sorted, [&](const Entry& each) { return key - each.first > range.most; });
            for (; entry != sorted.end() && key - entry->first >= range.least; ++entry) {
                if (holds(residual_, RowPair{row->values.data(), entry->second->values.data()}))
                    visit(*row, entry->second);
            }
        }
    }
}

void BlockEvaluator::forEachRow(const PerSide<Contents>& contents, const PairVisitor& visit) const {
    Rows first = together(contents[Side::First].kept, contents[Side::First].entered);
    Rows second = together(contents[Side::Second].kept, contents[Side::Second].entered);
    if (!block_->pairsOnce)
        return forEachPair(first, second, visit);
    const auto isCurrent = [this](const StampedRow* row) { return row->epoch() == epoch_; };
    Rows current;
    std::ranges::copy_if(first, std::back_inserter(current), isCurrent);
    forEachPair(current, second, visit);
    std::erase_if(first, isCurrent);
    std::erase_if(second, std::not_fn(isCurrent));
    forEachPair(first, second, visit);
}

/// The rows that are made with at least one that has entered a window, or with one that has left.
BlockEvaluator::Made BlockEvaluator::changes(const PerSide<Contents>& contents, Rows Contents::*moved) const {
    const Contents& first = contents[Side::First];
    const Contents& second = contents[Side::Second];
    Made rows;
    const PairVisitor keep = [&](const StampedRow& a, const StampedRow* b) { project(a, b, rows); };
    forEachPair(first.*moved, together(second.kept, second.*moved), keep);
    if (!(second.*moved).empty())
        forEachPair(first.kept, second.*moved, keep);
    return rows;
}

BlockEvaluator::Made BlockEvaluator::rowsOf(const Groups& groups, const Origins& origins) const {
    Made rows;
    for (const auto& [key, group] : groups) {
        const std::vector<Value> groupRow = aggregator_.value().finish(epoch_, key, group);
        if (holds(block_->aggregate.value().having, RowView(groupRow)))
            project({groupRow.data()}, 0, origins, rows);
    }
    return rows;
}

void BlockEvaluator::project(const StampedRow& first, const StampedRow* second, Made& into) const {
    Origins origins = first.origins;
    if (second)
        origins.insert(origins.end(), second->origins.begin(), second->origins.end());
    // Which of two equal rows a difference keeps is arbitrary, so its rows belong to no node.
    const Value node = block_->streams == Streams::All ? first.values[raw(column::id)] : 0;
    project({first.values.data(), second ? second->values.data() : nullptr}, node, std::move(origins), into);
}

void BlockEvaluator::project(RowPair rows, Value node, Origins origins, Made& into) const {
    limit(into.size() + 1);
    std::vector<Value> values;
    values.reserve(stampColumns + block_->project.values.size());
    values = {node, pointOf(epoch_).count()};
    for (const Expr& output : block_->project.values)
        values.push_back(motelens::evaluate(output, rows));
    into.push_back({std::move(values), std::move(origins)});
}

void BlockEvaluator::report(Made current, Made& out) {
    if (block_->streams == Streams::All)
        return append(std::move(current), out);
    append(block_->streams == Streams::Inserted ? without(current, previous_) : without(std::move(previous_), current),
           out);
    previous_ = std::move(current);
}

void BlockEvaluator::append(Made rows, Made& out) const {
    limit(out.size() + rows.size());
    for (StampedRow& row : rows) {
        row.values[raw(column::ts)] = pointOf(epoch_).count();
        out.push_back(std::move(row));
    }
}

void BlockEvaluator::limit(std::size_t rows) const {
    if (rows > limits::rowsPerEpoch)
        throw InputError(
            {"query"},
            fmt::format(
                "in epoch {} its windows give over the limit of {} rows; narrow the query or shorten the windows",
                epoch_.number(), limits::rowsPerEpoch));
}

} // namespace motelens
