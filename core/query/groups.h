#pragma once

#include "query/exact_sum.h"
#include "query/plan.h"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <map>

namespace motelens {

/// One aggregate call's state, over some of a group's rows.
struct Partial {
    /// Rows whose argument was not NULL.
    std::uint64_t count = 0;
    Value extreme = null;
    /// In units of the argument's resolution, where it is a column that has one.
    ExactSum sum;
};

struct Group {
    std::uint64_t rows = 0;
    boost::container::small_vector<Partial, 2> partials;
};

struct KeyOrder {
    using is_transparent = void;
    bool operator()(RowView a, RowView b) const { return std::ranges::lexicographical_compare(a, b, orderedBefore); }
};

/// Some of one epoch's groups, by key.
using Groups = std::map<std::vector<Value>, Group, KeyOrder>;

/// The aggregate operator, as nodes, the sink and the audit all run it.
class Aggregator {
public:
    Aggregator(const std::vector<Expr>& keys, const std::vector<AggregateCall>& calls, const Schema& schema);

    const std::vector<Expr>& keys() const { return keys_; }
    const std::vector<AggregateCall>& calls() const { return calls_; }

    /// Moves the columns that it reads, for rows that are stored in another layout.
    void relocate(const std::function<void(Expr&)>& change);

    void add(Groups& groups, RowPair rows) const;
    void merge(Groups& groups, RowView key, const Group& group) const;
    /// The epoch, the key, then each call's result.
    std::vector<Value> finish(Epoch epoch, RowView key, const Group& group) const;

private:
    Group& groupFor(Groups& groups, RowView key) const;

    std::vector<Expr> keys_;
    std::vector<AggregateCall> calls_;
    /// For each call, what makes its argument whole; 0 where nothing is known to.
    std::vector<double> scales_;
};

} // namespace motelens
