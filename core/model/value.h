#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <string>

namespace motelens {

/// A cell of a reading or of an answer. NULL is NaN, which arithmetic passes on as SQL does.
using Value = double;
inline constexpr Value null = std::numeric_limits<Value>::quiet_NaN();

inline bool isNull(Value value) {
    return std::isnan(value);
}

/// A total order in which NULL comes first and equals itself, as GROUP BY needs.
inline bool orderedBefore(Value a, Value b) {
    return isNull(a) ? !isNull(b) : a < b;
}

inline bool sameValue(Value a, Value b) {
    return a == b || (isNull(a) && isNull(b));
}

using RowView = std::span<const Value>;

/// Appends the shortest text that reads back as the value; nothing for NULL.
void appendValue(std::string& text, Value value);

/// As `appendValue`, with NULL spelt out.
std::string valueText(Value value);

} // namespace motelens
