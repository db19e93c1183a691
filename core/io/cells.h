#pragma once

#include "model/scenario.h"

namespace motelens {

/// Empty, or one of the usual ways of writing "no value".
bool isMissing(std::string_view cell);

/// Reads one file's numbers, with a decimal point or comma and with or without separators between thousands.
class NumberReader {
public:
    explicit NumberReader(std::optional<DecimalMark> mark = {}) : mark_(mark) {}

    /// Nothing for a cell that is not a finite number.
    std::optional<Value> read(std::string_view cell) const;

    /// Looks at a cell for what it shows of the file's decimal mark. All cells are studied before any is read.
    void study(std::string_view cell);
    /// A cell that could mean two things, if the file never showed which. One such as 1,234 comes before 1.234.
    const std::string* ambiguousCell() const { return !mark_ && !ambiguous_.empty() ? &ambiguous_ : nullptr; }
    bool knowsMark() const { return mark_.has_value(); }

private:
    std::optional<DecimalMark> mark_;
    std::string ambiguous_;
};

/// Reads one file's dates and times of day, as seconds since 1970. A time zone is applied if one is written.
class ClockReader {
public:
    explicit ClockReader(std::optional<DateOrder> order = {}) : order_(order) {}

    /// A date, a time of day, or both. Nothing for any other text.
    std::optional<double> read(std::string_view cell) const;

    void study(std::string_view cell);
    const std::string* ambiguousCell() const { return !order_ && !ambiguous_.empty() ? &ambiguous_ : nullptr; }

private:
    std::optional<DateOrder> order_;
    std::string ambiguous_;
};

/// The cell as a number with either decimal mark, for telling what a column holds.
std::optional<Value> anyNumber(std::string_view cell);
/// Whether the cell is a number, a date or a time.
bool isValue(std::string_view cell);

} // namespace motelens
