#pragma once

#include "query/expression.h"

#include <optional>

namespace motelens {

/// A join predicate in a form that a sorted index can answer: it bounds the difference of a value from each side.
struct JoinKey {
    struct Range {
        Value least = 0;
        Value most = 0;
    };

    PerSide<Expr> values;
    /// Where first - second may lie, both ends included. The ranges are apart and rising.
    std::vector<Range> differences{Range()};
    /// The predicates that a pair within the ranges must still pass.
    std::vector<Expr> residual;
    /// For a distance, whose values are x: the two y, whose difference is within the same range.
    std::optional<PerSide<Expr>> across;
};

/// Picks the predicate that should narrow a search most. With none to pick, every pair is within the key's range.
JoinKey chooseJoinKey(const std::vector<Expr>& predicates);

/// A comparison of `first - second`, or of its absolute value, with a constant.
struct DifferenceTest {
    PerSide<Expr> values;
    Op op = Op::Equal;
    Value bound = 0;
    bool absolute = false;
};

/// Also reads `first < second` as `first - second < 0`, which is the same in floating point.
std::optional<DifferenceTest> asDifferenceTest(const Expr& predicate);

} // namespace motelens
