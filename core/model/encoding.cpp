#include "model/encoding.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace motelens {
namespace {

constexpr double largestScale = 1e12;
constexpr double largestUnits = 1e15;

std::int64_t units(Value value, double scale) {
    const double exact = value * scale;
    return static_cast<std::int64_t>(exact + std::copysign(0.5, exact));
}

bool isWholeAt(Value value, double scale) {
    return std::abs(value * scale) < largestUnits && static_cast<double>(units(value, scale)) / scale == value;
}

/// The least power of ten, from `scale` up, that makes the value whole; past `largestScale` if there is none.
double scaleFor(Value value, double scale = 1) {
    while (scale <= largestScale && !isWholeAt(value, scale))
        scale *= 10;
    return scale;
}

} // namespace

Encoding::Encoding(std::int64_t least, std::int64_t greatest, std::int64_t step, double scale, bool nullable,
                   std::size_t leastWidth) {
    const auto lastCode = static_cast<std::uint64_t>((greatest - least) / step);
    for (std::size_t width = leastWidth; width < sizeof(Value); width *= 2) {
        if ((lastCode + (nullable ? 1 : 0)) >> (8 * width) == 0) {
            width_ = width;
            base_ = least;
            step_ = step;
            scale_ = scale;
            lastCode_ = lastCode;
            return;
        }
    }
}

Encoding Encoding::exactFor(RowView values) {
    double scale = 1;
    Value least = null;
    Value greatest = null;
    bool nullable = false;
    for (const Value value : values) {
        if (isNull(value)) {
            nullable = true;
            continue;
        }
        scale = scaleFor(value, scale);
        if (scale > largestScale)
            return {};
        least = value >= least ? least : value;
        greatest = value <= greatest ? greatest : value;
    }
    if (isNull(least))
        return {0, 0, 1, 1, true, 1};
    if (!isWholeAt(least, scale) || !isWholeAt(greatest, scale))
        return {};
    const std::int64_t base = units(least, scale);
    std::int64_t step = 0;
    for (auto value = values.begin(); value != values.end() && step != 1; ++value) {
        if (!isNull(*value))
            step = std::gcd(step, units(*value, scale) - base);
    }
    return {base, units(greatest, scale), std::max<std::int64_t>(step, 1), scale, nullable, 1};
}

Encoding Encoding::stepped(Value least, Value greatest, double resolution, std::size_t leastWidth) {
    const double scale = scaleFor(resolution);
    least = roundedTo(least, resolution);
    greatest = roundedTo(greatest, resolution);
    if (scale > largestScale || !isWholeAt(least, scale) || !isWholeAt(greatest, scale))
        return {};
    return {units(least, scale), units(greatest, scale), units(resolution, scale), scale, true, leastWidth};
}

std::optional<Encoding> Encoding::from(const Parts& parts) {
    const auto [width, base, step, scale, lastCode] = parts;
    if (width == sizeof(Value))
        return Encoding();
    const double reach =
        std::abs(static_cast<double>(base)) + static_cast<double>(lastCode) * static_cast<double>(step);
    if (!std::has_single_bit(width) || width > sizeof(Value) || step < 1 || scale < 1 || scale > largestScale ||
        reach > 3 * largestUnits)
        return std::nullopt;
    const Encoding encoding(base, base + static_cast<std::int64_t>(lastCode) * step, step, scale, false, width);
    return encoding.width_ == width ? std::optional(encoding) : std::nullopt;
}

std::optional<std::uint64_t> Encoding::valueCount() const {
    return isFixedPoint() ? std::optional(lastCode_ + 1) : std::nullopt;
}

std::uint64_t Encoding::encode(Value value) const {
    if (!isFixedPoint())
        return std::bit_cast<std::uint64_t>(value);
    if (isNull(value))
        return (std::uint64_t{1} << (8 * width_)) - 1;
    const std::int64_t offset = units(value, scale_) - base_;
    return static_cast<std::uint64_t>(step_ == 1 ? offset : offset / step_);
}

Value Encoding::decode(std::uint64_t code) const {
    if (!isFixedPoint())
        return std::bit_cast<Value>(code);
    return code > lastCode_ ? null : static_cast<double>(base_ + static_cast<std::int64_t>(code) * step_) / scale_;
}

Value Encoding::nearest(Value value) const {
    if (!isFixedPoint() || isNull(value))
        return value;
    const double code = (value * scale_ - static_cast<double>(base_)) / static_cast<double>(step_);
    return decode(static_cast<std::uint64_t>(units(std::clamp(code, 0.0, static_cast<double>(lastCode_)), 1)));
}

Value roundedTo(Value value, double resolution) {
    const double scale = scaleFor(resolution);
    const double steps = std::round(value / resolution);
    return scale > largestScale ? steps * resolution : steps * std::round(resolution * scale) / scale;
}

} // namespace motelens
