#pragma once

#include "query/expression.h"

namespace motelens {

/// What a condition implies about second.ts - first.ts: whole numbers, both ends included, or infinite.
struct TimeBounds {
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
    /// Whether the condition says nothing more.
    bool exact = false;

    void narrow(const TimeBounds& by) {
        least = std::max(least, by.least);
        most = std::min(most, by.most);
    }
};

/// Takes a condition whose NOTs have been pushed in.
TimeBounds timeBoundsOf(const Expr& condition);

bool readsBothTimes(const Expr& condition);

} // namespace motelens
