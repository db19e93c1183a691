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
    /// Another value from each side, such as the y of a distance. In a pair they are at most `acrossReach` apart.
    std::optional<PerSide<Expr>> across;
    Value acrossReach = 0;
    /// Whether the values are the two x of a distance, and `across` the two y.
    bool isDistance = false;
};

/// Picks the predicate that should narrow a search most. With none to pick, every pair is within the key's range.
JoinKey chooseJoinKey(const std::vector<Expr>& predicates);

/// The same predicates, with those first that soonest rule a pair out.
std::vector<Expr> equalitiesFirst(std::vector<Expr> predicates);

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
