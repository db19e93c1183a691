#pragma once

#include "query/join_key.h"
#include "query/pane_buffer.h"
#include "query/window_buffer.h"

namespace motelens {

/// Evaluates one SELECT at the sink, and through more of its kind the subqueries.
class BlockEvaluator {
public:
    /// Where readings go in.
    struct Inlet {
        BlockEvaluator* evaluator;
        Side side;
    };

    /// The block must outlive it.
    BlockEvaluator(const Block& block, const Schema& schema);

    /// Those of its tables and its subqueries' tables, in the order of the text.
    void findInlets(std::vector<Inlet>& inlets);
    /// Whether the row passes the selection that comes before the side's window.
    bool selects(Side side, RowView row) const { return holds(selections_[side], row); }
    void addReading(Side side, RowView reading);
    /// For a block that merges panes.
    void merge(Epoch epoch, RowView key, const Group& group) { panes_.value().merge(epoch, key, group); }

    /// The rows of all the epoch's evaluations. Throws InputError if they are too many.
    std::vector<StampedRow> evaluate(Epoch epoch);
    /// Whether it will give no row until it has more input.
    bool idle() const;

private:
    using Rows = WindowBuffer::Rows;
    using Made = std::vector<StampedRow>;
    using PairVisitor = std::function<void(const StampedRow& first, const StampedRow* second)>;

    void add(Side side, StampedRow row);
    void evaluateWindows(Made& out);
    void forEachPair(const Rows& first, const Rows& second, const PairVisitor& visit) const;
    void forEachRow(const PerSide<WindowBuffer::Contents>& contents, const PairVisitor& visit) const;
    Made changes(const PerSide<WindowBuffer::Contents>& contents, Rows WindowBuffer::Contents::*moved) const;
    Made rowsOf(const Groups& groups, const Origins& origins) const;
    void project(const StampedRow& first, const StampedRow* second, Made& into) const;
    void project(RowPair rows, Value node, Origins origins, Made& into) const;
    void report(Made current, Made& out);
    void append(Made rows, Made& out) const;
    void limit(std::size_t rows) const;

    const Block* block_;
    PerSide<Expr> selections_;
    PerSide<std::unique_ptr<BlockEvaluator>> subqueries_;
    std::vector<WindowBuffer> windows_;
    std::optional<PaneBuffer> panes_;
    std::optional<Aggregator> aggregator_;
    JoinKey key_;
    Expr residual_;
    /// The last evaluation's rows, where ISTREAM or DSTREAM needs them all.
    Made previous_;
    Epoch epoch_;
};

} // namespace motelens
