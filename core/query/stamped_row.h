#pragma once

#include "model/schema.h"
#include "query/origin.h"

namespace motelens {

/// A subquery's row begins as a reading does, with a node and an epoch. Its own columns follow.
inline constexpr std::size_t stampColumns = 2;

/// A reading or a block's row, as the sink holds it.
struct StampedRow {
    std::vector<Value> values;
    Origins origins;

    Epoch epoch() const { return epochOf(values); }
    /// A block's select list.
    RowView columns() const { return RowView(values).subspan(stampColumns); }
};

} // namespace motelens
