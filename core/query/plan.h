#pragma once

#include "query/expression.h"

#include <optional>
#include <variant>

namespace motelens {

/// The readings of one table that pass its selection.
struct Scan {
    std::string table;
    std::string alias;
    /// Conjuncts, membership of the table among them.
    std::vector<Expr> selection;
};

/// The allowed values of second.ts - first.ts, both ends included.
struct TimeWindow {
    Epochs least;
    Epochs most;

    bool empty() const { return most < least; }
    /// The same window as the other side sees it.
    TimeWindow reversed() const { return {-most, -least}; }
    /// Where the partners of a reading on this side lie, relative to it.
    TimeWindow seenFrom(Side side) const { return side == Side::First ? *this : reversed(); }
    /// How long a reading can wait for a partner.
    Epochs reach() const { return std::max({most, -least, Epochs(0)}); }
};

struct Join {
    TimeWindow window;
    /// Conjuncts that read both sides and are not already implied by the window.
    std::vector<Expr> predicates;
};

enum class AggregateFunction : std::uint8_t { CountRows, Count, Sum, Average, Least, Greatest };

struct AggregateCall {
    AggregateFunction function = AggregateFunction::CountRows;
    Expr argument;

    bool operator==(const AggregateCall&) const = default;
};

/// Groups each epoch's rows. What comes after it reads the group's row: the epoch, the keys, then the calls' results.
struct Aggregate {
    std::vector<Expr> keys;
    std::vector<AggregateCall> calls;
    Expr having = Expr::constant(1);

    /// The columns of a group's row.
    std::vector<std::string> rowNames(const ColumnNamer& name) const;
    /// Its line of a plan, and another for any HAVING.
    std::vector<std::string> describe(const ColumnNamer& name) const;
};

struct Project {
    std::vector<std::string> names;
    std::vector<Expr> values;
};

struct Operator {
    std::variant<Scan, Join, Aggregate, Project> step;
    std::vector<Operator> inputs;
};

struct Block;

/// A query's logical plan. Its scans, join and aggregate are the part that a network can run. Where they are not the
/// whole query, they bring in what its sink part needs.
class Plan {
public:
    Plan(Operator root, Schema schema, std::shared_ptr<const Block> sinkPart = {}, std::optional<Epochs> lifetime = {});
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    const Schema& schema() const { return schema_; }
    /// The answer's columns. With a sink part, their values read its rows, not readings.
    const Project& project() const;
    /// What is evaluated at the sink as each epoch closes; null if the operators are the whole query.
    const Block* sinkPart() const { return sinkPart_.get(); }
    /// The epochs that the query runs for, if it says.
    std::optional<Epochs> lifetime() const { return lifetime_; }
    const Aggregate* aggregate() const { return aggregate_; }
    const Join* join() const { return join_; }
    /// Whether some rows are made only when the sink closes their epoch.
    bool closesEpochs() const { return aggregate_ || sinkPart_; }
    std::span<const Side> sides() const { return std::span(bothSides).first(scans_.size()); }
    const Scan& scan(Side side) const { return *scans_[raw(side)]; }
    /// A side's whole selection as one test.
    const Expr& selection(Side side) const { return selections_[side]; }

    /// The sides whose selection the reading passes.
    Sides sidesOf(RowView reading) const;
    /// The columns that are still read once the side's selection has been applied.
    std::vector<ColumnIndex> columnsAfterSelection(Side side) const;
    /// The columns that any part of the query reads.
    std::vector<ColumnIndex> columns() const;
    std::vector<ColumnIndex> sensedColumns() const;
    /// Whether the expression's value at a node never changes.
    bool isStatic(const Expr& expr) const;

    /// "p.temperature", or just the column for a query on one table.
    std::string nameOf(Side side, ColumnIndex column) const;
    std::string describe(const Expr& expr) const;
    /// The columns of an aggregate's group row.
    std::vector<std::string> groupRowNames() const;
    /// The tree, a line an operator or predicate.
    std::string describe() const;

private:
    void index(const Operator& node);

    Operator root_;
    Schema schema_;
    std::shared_ptr<const Block> sinkPart_;
    std::optional<Epochs> lifetime_;
    const Aggregate* aggregate_ = nullptr;
    const Join* join_ = nullptr;
    std::vector<const Scan*> scans_;
    PerSide<Expr> selections_;
};

/// Parses, binds and sorts the predicates. Throws QueryError.
std::shared_ptr<const Plan> compile(std::string_view text, const Schema& schema);

/// The aggregate functions, by name.
const std::vector<std::pair<std::string, AggregateFunction>>& aggregateFunctions();
/// Every function that a query can call.
std::vector<std::string> functionNames();

} // namespace motelens
