#pragma once

#include "net/bytes.h"

#include <bit>

namespace motelens {

constexpr unsigned bitsFor(std::uint64_t greatest) {
    return static_cast<unsigned>(std::bit_width(greatest));
}

constexpr std::uint64_t lowBits(std::uint64_t value, unsigned width) {
    return value & ((std::uint64_t{1} << width) - 1);
}

/// Appends to a message, least significant bit first.
class BitWriter {
public:
    explicit BitWriter(Bytes& bytes) : bytes_(bytes) {}

    static constexpr unsigned countBits(std::uint64_t value) { return 2 * bitsFor(value + 1) - 1; }

    /// Of the whole message.
    std::size_t size() const { return bytes_.size() * 8 + used_; }

    /// The value must fit.
    void bits(std::uint64_t value, unsigned width) {
        if (width > 32) {
            bits(value & 0xffff'ffff, 32);
            return bits(value >> 32, width - 32);
        }
        pending_ |= value << used_;
        for (used_ += width; used_ >= 8; used_ -= 8, pending_ >>= 8)
            bytes_.push_back(static_cast<std::uint8_t>(pending_));
    }

    void flag(bool value) { bits(value ? 1 : 0, 1); }

    void unary(std::uint64_t value) {
        for (; value >= 32; value -= 32)
            bits(0, 32);
        bits(std::uint64_t{1} << value, static_cast<unsigned>(value) + 1);
    }

    /// Elias's gamma code of one more than the value: short for small numbers.
    void count(std::uint64_t value) {
        const unsigned width = bitsFor(value + 1) - 1;
        unary(width);
        bits(value + 1 - (std::uint64_t{1} << width), width);
    }

    /// Rice's code: the low bits as they are, and the rest in unary.
    void rice(std::uint64_t value, unsigned width) {
        unary(value >> width);
        bits(lowBits(value, width), width);
    }

    /// Fills the last byte.
    void finish() { bits(0, (8 - used_) % 8); }

private:
    Bytes& bytes_;
    std::uint64_t pending_ = 0;
    unsigned used_ = 0;
};

/// Reads what BitWriter wrote, taking no byte before it needs it. Throws MalformedMessage.
class BitReader {
public:
    explicit BitReader(ByteReader& in) : in_(in) {}

    std::uint64_t bits(unsigned width) {
        if (width > 32) {
            const std::uint64_t low = bits(32);
            return low | bits(width - 32) << 32;
        }
        for (; held_ < width; held_ += 8)
            pending_ |= std::uint64_t{in_.byte()} << held_;
        const std::uint64_t value = lowBits(pending_, width);
        pending_ >>= width;
        held_ -= width;
        return value;
    }

    bool flag() { return bits(1) != 0; }

    std::uint64_t unary() {
        std::uint64_t value = 0;
        while (!flag())
            ++value;
        return value;
    }

    std::uint64_t count() {
        const auto width = static_cast<unsigned>(atMost(unary(), 63));
        return (std::uint64_t{1} << width) + bits(width) - 1;
    }

    std::uint64_t rice(unsigned width) {
        const std::uint64_t high = unary() << width;
        return high | bits(width);
    }

    static std::uint64_t atMost(std::uint64_t value, std::uint64_t most) {
        if (value > most)
            throw MalformedMessage();
        return value;
    }

private:
    ByteReader& in_;
    std::uint64_t pending_ = 0;
    unsigned held_ = 0;
};

} // namespace motelens
