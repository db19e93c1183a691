#pragma once

#include "query/expression.h"

namespace motelens::adaptive {

/// The values from `least` to `most`.
struct Range {
    Value least = -std::numeric_limits<Value>::infinity();
    Value most = std::numeric_limits<Value>::infinity();

    bool isPoint() const { return least == most; }
    bool mayBeTrue() const { return least != 0 || most != 0; }
    bool mayBeFalse() const { return least <= 0 && most >= 0; }
};

/// Bounds an expression, given each column's range by its side and index. The result holds every value but NULL that
/// the expression can take, whatever range is given for a column that is NULL. Rounding never reverses an order, so
/// this is true in floating point too.
Range rangeOf(const Expr& expr, const PerSide<const Range*>& columns);

} // namespace motelens::adaptive
