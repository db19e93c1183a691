#pragma once

#include "query/plan.h"

namespace motelens::snee {

/// The join as a confluence node runs it. It passes a reading on, once, as soon as that has a partner, and the sink
/// pairs them up. That is never more than the inputs, whereas the pairs could be their product.
class SemiJoin {
public:
    explicit SemiJoin(Join join) : window_(join.window), test_(Expr::allOf(std::move(join.predicates))) {}

    void add(RowView reading, Sides sides, const std::function<void(RowView, Sides)>& passOn);
    /// Forgets what cannot pair with a reading of this epoch or a later one.
    void expectNothingBefore(Epoch epoch);
    std::size_t size() const { return rows_.size(); }

private:
    struct Row {
        std::vector<Value> values;
        Sides sides;
        bool passedOn = false;
    };

    bool pairs(const Row& first, const Row& second) const;

    TimeWindow window_;
    Expr test_;
    /// In order of epoch.
    std::vector<Row> rows_;
};

} // namespace motelens::snee
