#pragma once

#include "model/value.h"

#include <cstdint>
#include <optional>

namespace motelens {

/// How an attribute's values become 1, 2, 4 or 8 bytes.
///
/// Up to 4 bytes, a value is (base + code * step) / scale, in integers until the division, so a decimal comes back as
/// the very double that was read. The highest code is NULL. 8 bytes hold the double itself.
class Encoding {
public:
    Encoding() = default;

    /// The numbers that define it, for telling another program.
    struct Parts {
        std::size_t width = sizeof(Value);
        std::int64_t base = 0;
        std::int64_t step = 1;
        double scale = 1;
        std::uint64_t lastCode = 0;
    };
    Parts parts() const { return {width_, base_, step_, scale_, lastCode_}; }
    /// Nothing if they make no encoding.
    static std::optional<Encoding> from(const Parts& parts);

    /// The narrowest encoding that keeps every one of the values, and NULL if it is among them.
    static Encoding exactFor(RowView values);
    /// The multiples of `resolution` from `least` to `greatest`, in at least `leastWidth` bytes.
    static Encoding stepped(Value least, Value greatest, double resolution, std::size_t leastWidth = 1);

    std::size_t width() const { return width_; }
    bool isFixedPoint() const { return width_ < sizeof(Value); }
    double resolution() const { return static_cast<double>(step_) / scale_; }
    /// The power of ten that makes every value whole; 1 where there is none.
    double scale() const { return scale_; }
    /// How many values there are codes for, NULL aside; nothing for a double.
    std::optional<std::uint64_t> valueCount() const;

    std::uint64_t encode(Value value) const;
    Value decode(std::uint64_t code) const;
    /// The nearest value that has a code.
    Value nearest(Value value) const;

private:
    Encoding(std::int64_t least, std::int64_t greatest, std::int64_t step, double scale, bool nullable,
             std::size_t leastWidth);

    std::size_t width_ = sizeof(Value);
    std::int64_t base_ = 0;
    std::int64_t step_ = 1;
    double scale_ = 1;
    std::uint64_t lastCode_ = 0;
};

/// The multiple of `resolution` nearest to the value, as the double that its decimal spelling reads as.
Value roundedTo(Value value, double resolution);

} // namespace motelens
