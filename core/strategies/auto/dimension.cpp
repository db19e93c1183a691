#include "strategies/auto/dimension.h"

#include <bit>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace motelens::adaptive {

namespace {

/// A floating-point cell is a float's sign, its exponent and 15 bits of its fraction.
constexpr unsigned droppedBits = 8;
constexpr std::uint32_t signBit = 0x8000'0000;
constexpr double largestWhole = 0x1p31;

Cell floatCell(Value value) {
    constexpr double largest = std::numeric_limits<float>::max();
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(value, -largest, largest)));
    return (bits >= signBit ? ~bits : bits | signBit) >> droppedBits;
}

/// The float with that rank among floats; past either end, an infinity.
Value floatAt(std::uint32_t rank) {
    const auto value = std::bit_cast<float>(rank >= signBit ? rank & ~signBit : ~rank);
    return std::isnan(value) ? (rank >= signBit ? Range().most : Range().least) : value;
}

bool isOnGrid(const Expr& value, const Schema& schema) {
    return value.op == Op::Column && value.column != column::ts && schema[value.column].encoding.isFixedPoint();
}

bool isWhole(const Expr& expr, const Schema& schema) {
    switch (expr.op) {
    case Op::Constant:
        return std::rint(expr.value) == expr.value;
    case Op::Column:
        return isOnGrid(expr, schema) && schema[expr.column].encoding.scale() == 1;
    case Op::Negate:
    case Op::Abs:
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply:
    case Op::Remainder:
        return std::ranges::all_of(expr.args, [&](const Expr& arg) { return isWhole(arg, schema); });
    default:
        return expr.op != Op::Sqrt && expr.op != Op::Divide && expr.op != Op::Power && expr.op != Op::Distance;
    }
}

} // namespace

Box Box::around(const Point& point) {
    Box box;
    std::ranges::transform(point, box.begin(), [](Cell cell) { return Cells{cell, cell}; });
    return box;
}

Box Box::hullWith(const Box& other) const {
    Box hull;
    std::ranges::transform(*this, other, hull.begin(), [](Cells a, Cells b) {
        return Cells{std::min(a.first, b.first), std::max(a.last, b.last)};
    });
    return hull;
}

Dimension::Dimension(Expr value, Range range, const Schema& schema) : value_(std::move(value)) {
    if (isOnGrid(value_, schema))
        exact_ = schema[value_.column].encoding;
    else if (isWhole(value_, schema) && range.least >= -largestWhole && range.most < largestWhole - 1)
        exact_ = Encoding::stepped(range.least, range.most, 1);
    domain_ = {0, ~Cell{0}};
    domain_ = {cellOf(range.least), cellOf(range.most)};
}

Cell Dimension::cellOf(Value value) const {
    if (isNull(value))
        return domain_.first;
    return std::clamp(exact_ ? static_cast<Cell>(exact_->encode(exact_->nearest(value))) : floatCell(value),
                      domain_.first, domain_.last);
}

Range Dimension::rangeOf(Cells cells) const {
    if (exact_)
        return {exact_->decode(cells.first), exact_->decode(cells.last)};
    // One float further each way, for the doubles that round to the ends.
    return {floatAt((cells.first << droppedBits) - 1), floatAt((cells.last + 1) << droppedBits)};
}

void Dimension::write(ByteWriter& out, const Schema& schema) const {
    writeExpr(out, value_, schema);
    out.count(std::uint64_t{domain_.first} * 2 + (exact_ ? 1 : 0));
    out.count(domain_.last - domain_.first);
    if (exact_ && !isOnGrid(value_, schema))
        out.number(exact_->decode(0));
}

Dimension Dimension::read(ByteReader& in, const Schema& schema) {
    Dimension made(readExpr(in, schema), {}, schema);
    const std::uint64_t code = in.count();
    made.domain_ = {static_cast<Cell>(code / 2), static_cast<Cell>(code / 2 + in.count())};
    if (code % 2 == 0) {
        made.exact_.reset();
    } else if (!isOnGrid(made.value_, schema)) {
        const Value base = in.number();
        made.exact_ = Encoding::stepped(base, base + made.domain_.last, 1);
    }
    return made;
}

Point pointOf(const Dimensions& dimensions, RowView reading) {
    Point point{};
    std::ranges::transform(dimensions, point.begin(),
                           [&](const Dimension& each) { return each.cellOf(evaluate(each.value(), reading)); });
    return point;
}

Box domainOf(const Dimensions& dimensions) {
    Box box;
    std::ranges::transform(dimensions, box.begin(), &Dimension::domain);
    return box;
}

std::string describe(const Box& box, const Dimensions& dimensions, const Schema& schema) {
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < dimensions.size(); ++index) {
        const Cells domain = dimensions[index].domain();
        const auto [least, most] = dimensions[index].rangeOf(box.at(index));
        const std::string name = motelens::describe(dimensions[index].value(),
                                                    [&](Side, ColumnIndex column) { return schema[column].name; });
        if (box.at(index) == domain)
            continue;
        parts.push_back(least == most                         ? fmt::format("{} = {:.7g}", name, least)
                        : box.at(index).first == domain.first ? fmt::format("{} <= {:.7g}", name, most)
                        : box.at(index).last == domain.last
                            ? fmt::format("{} >= {:.7g}", name, least)
                            : fmt::format("{} from {:.7g} to {:.7g}", name, least, most));
    }
    return parts.empty() ? "any values" : fmt::format("{}", fmt::join(parts, " and "));
}

Range rangeOfColumn(ColumnIndex index, const Schema& schema) {
    const Encoding& encoding = schema[index].encoding;
    return index == column::ts || !encoding.isFixedPoint()
               ? Range()
               : Range{encoding.decode(0), encoding.decode(encoding.parts().lastCode)};
}

} // namespace motelens::adaptive
