#pragma once

#include "query/parser.h"
#include "query/plan.h"

namespace motelens {

/// Gives the names in a query's expressions their meaning.
class Binder {
public:
    Binder(std::string_view text, const Schema& schema, const Select& select);

    const std::vector<Scan>& scans() const { return scans_; }

    /// An expression over readings, in which `clause` allows no aggregate.
    Expr overReadings(const Term& term, std::string_view clause);
    /// An expression over a group's row, whose aggregates are added to `aggregate`. `epochSides` are the sides whose
    /// `ts` is always the group's epoch.
    Expr overGroups(const Term& term, Aggregate& aggregate, Sides epochSides);
    /// The item, or for `*` and `loc` an item for each column that it stands for.
    std::vector<SelectItem> expand(const SelectItem& item) const;

    static bool hasAggregate(const Term& term);
    [[noreturn]] void fail(Span span, std::string cause) const;

private:
    Expr bind(const Term& term);
    Expr bindUnfolded(const Term& term);
    Expr name(const Term& term);
    Expr call(const Term& term);
    Expr membership(const Term& term);
    Expr aggregateCall(const Term& term, AggregateFunction function);
    Expr distanceBetween(const Term& a, const Term& b);
    Expr regroup(Expr expr, Sides epochSides) const;
    Side sideOf(const Term& term) const;
    void requirePositions(const Term& term) const;

    std::string_view text_;
    const Schema& schema_;
    const Select& select_;
    std::vector<Scan> scans_;
    /// Set while aggregates are allowed.
    Aggregate* aggregate_ = nullptr;
    std::string_view clause_;
    bool insideAlias_ = false;
    std::size_t termsBound_ = 0;
};

} // namespace motelens
