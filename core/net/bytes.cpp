#include "net/bytes.h"

#include <array>
#include <bit>

namespace motelens {
namespace {

/// A number's two lowest bits pick one of these divisors, or else say that a raw double follows.
constexpr std::array divisors{1.0, 100.0, 1e6};
constexpr std::uint64_t rawDouble = 3;
constexpr std::uint64_t nullNumber = 7;

} // namespace

void ByteWriter::count(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        byte(static_cast<std::uint8_t>(value | 0x80));
    byte(static_cast<std::uint8_t>(value));
}

void ByteWriter::integer(std::int64_t value) {
    count(zigzag(value));
}

void ByteWriter::number(Value value) {
    if (isNull(value))
        return count(nullNumber);
    for (std::size_t form = 0; form < divisors.size(); ++form) {
        const double units = std::rint(value * divisors.at(form));
        if (std::abs(units) < 0x1p52 && units / divisors.at(form) == value)
            return count(zigzag(static_cast<std::int64_t>(units)) << 2 | form);
    }
    count(rawDouble);
    fixed(std::bit_cast<std::uint64_t>(value), sizeof value);
}

std::uint64_t ByteReader::count() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const std::uint8_t next = byte();
        value |= std::uint64_t{next & 0x7fU} << shift;
        if (next < 0x80)
            return value;
    }
    throw MalformedMessage();
}

std::int64_t ByteReader::integer() {
    return unzigzag(count());
}

Value ByteReader::number() {
    const std::uint64_t code = count();
    if ((code & 3) == rawDouble)
        return code == rawDouble ? std::bit_cast<Value>(fixed(sizeof(Value))) : null;
    return static_cast<double>(unzigzag(code >> 2)) / divisors.at(code & 3);
}

} // namespace motelens
