#pragma once

#include "net/codec.h"
#include "strategies/auto/range.h"

namespace motelens::adaptive {

/// One step of a dimension's scale.
using Cell = std::uint32_t;

/// The cells from `first` to `last`.
struct Cells {
    Cell first = 0;
    Cell last = 0;

    double size() const { return 1.0 + last - first; }
    bool includes(Cells other) const { return first <= other.first && other.last <= last; }
    auto operator<=>(const Cells&) const = default;
};

/// Predicates that would need more are left to the sink.
inline constexpr std::size_t mostDimensions = 6;

/// Where a reading lies on each of a side's dimensions. Unused places are zero.
using Point = std::array<Cell, mostDimensions>;

struct Box : std::array<Cells, mostDimensions> {
    static Box around(const Point& point);
    bool includes(const Box& other) const { return std::ranges::equal(*this, other, &Cells::includes); }
    bool contains(const Point& point) const {
        return std::ranges::equal(*this, point, [](Cells cells, Cell cell) { return cells.includes({cell, cell}); });
    }
    Box hullWith(const Box& other) const;
};

/// A value that a join's predicates read from one side, such as `q.zone + 1`, and the scale that it is measured on.
class Dimension {
public:
    /// With a cell for each value if those are a column's or whole numbers, and otherwise on a floating-point scale.
    Dimension(Expr value, Range range, const Schema& schema);

    const Expr& value() const { return value_; }
    /// Those in which a reading that can join may lie.
    Cells domain() const { return domain_; }
    void narrowTo(Cells domain) { domain_ = domain; }

    /// The nearest in the domain. NULL may take any, since `rangeOf` allows for that.
    Cell cellOf(Value value) const;
    Range rangeOf(Cells cells) const;

    void write(ByteWriter& out, const Schema& schema) const;
    static Dimension read(ByteReader& in, const Schema& schema);

private:
    Expr value_;
    /// That of a column, or of whole numbers from some base.
    std::optional<Encoding> exact_;
    Cells domain_;
};

using Dimensions = std::vector<Dimension>;

Point pointOf(const Dimensions& dimensions, RowView reading);
Box domainOf(const Dimensions& dimensions);
/// Such as "b from 21 to 29 and zone = 3".
std::string describe(const Box& box, const Dimensions& dimensions, const Schema& schema);

/// The values that a column can have on the air.
Range rangeOfColumn(ColumnIndex index, const Schema& schema);

} // namespace motelens::adaptive
