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
    /// A cell that could mean two things, if the file never showed which.
    const std::string* ambiguousCell() const { return !mark_ && !ambiguous_.empty() ? &ambiguous_ : nullptr; }
    /// Whether it has met a cell such as 1.234, which it takes for a decimal unless the file shows otherwise.
    bool hasGuessed() const { return !mark_ && guessed_; }
    bool knowsMark() const { return mark_.has_value(); }

private:
    std::optional<DecimalMark> mark_;
    bool guessed_ = false;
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

} // namespace motelens
