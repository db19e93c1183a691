#pragma once

#include "query/parser.h"
#include "query/plan.h"

namespace motelens {

/// What an item of FROM offers to the names in a query.
struct Relation {
    struct Output {
        std::string heading;
        /// The heading less any table before it.
        std::string name;
        /// Over the first side.
        Expr value;
    };

    /// Empty for a subquery.
    std::string table;
    std::string alias;
    /// A subquery's columns. A table has the schema's.
    std::vector<Output> outputs;
    /// Whether its rows are readings, as they are for a table and for a subquery that was merged into its user.
    bool holdsReadings = true;
};

/// Gives the names in a query's expressions their meaning.
class Binder {
public:
    Binder(std::string_view text, const Schema& schema, const Select& select, std::vector<Relation> relations)
        : text_(text), schema_(schema), select_(select), relations_(std::move(relations)) {}

    /// An expression over readings, in which `clause` allows no aggregate.
    Expr overReadings(const Term& term, std::string_view clause);
    /// An expression over a group's row, whose aggregates are added to `aggregate`. `epochSides` are the sides whose
    /// `ts` is always the group's epoch.
    Expr overGroups(const Term& term, Aggregate& aggregate, Sides epochSides);
    /// The item, or for `*` and `loc` an item for each column that it stands for.
    std::vector<SelectItem> expand(const SelectItem& item) const;

    static bool hasAggregate(const Term& term);

private:
    [[noreturn]] void fail(Span span, std::string cause) const;
    Expr bind(const Term& term);
    Expr bindUnfolded(const Term& term);
    Expr name(const Term& term);
    Expr call(const Term& term);
    Expr membership(const Term& term);
    Expr aggregateArgument(const Term& term);
    Expr aggregateCall(const AggregateCall& wanted);
    Expr deviation(const Term& term);
    Expr distanceBetween(const Term& a, const Term& b);
    Expr regroup(Expr expr, Sides epochSides) const;
    Side sideOf(const Term& term) const;
    const Relation& relation(Side side) const { return relations_[raw(side)]; }
    std::span<const Side> sides() const { return std::span(bothSides).first(relations_.size()); }
    std::optional<Expr> columnOf(Side side, const Term& term) const;
    std::optional<Expr> bareColumn(const Term& term) const;
    Expr output(Side side, const Relation::Output& output, Span span) const;
    Expr coordinate(const Term& point, ColumnIndex axis) const;
    [[noreturn]] void ambiguous(const Term& term) const;
    void requirePositions(const Term& term) const;

    std::string_view text_;
    const Schema& schema_;
    const Select& select_;
    std::vector<Relation> relations_;
    /// Set while aggregates are allowed.
    Aggregate* aggregate_ = nullptr;
    std::string_view clause_;
    bool insideAlias_ = false;
    std::size_t termsBound_ = 0;
};

} // namespace motelens
