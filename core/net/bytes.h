#pragma once

#include "model/encoding.h"

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace motelens {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Maps 0, -1, 1, -2 and so on to 0, 1, 2, 3.
constexpr std::uint64_t zigzag(std::int64_t value) {
    return (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t code) {
    return static_cast<std::int64_t>(code >> 1) ^ -static_cast<std::int64_t>(code & 1);
}

/// Appends to a message, least significant byte first.
class ByteWriter {
public:
    explicit ByteWriter(Bytes& bytes) : bytes_(bytes) {}

    void byte(std::uint8_t value) { bytes_.push_back(value); }
    void fixed(std::uint64_t value, std::size_t width) {
        for (std::size_t index = 0; index < width; ++index)
            byte(static_cast<std::uint8_t>(value >> (8 * index)));
    }
    /// Seven bits a byte.
    void count(std::uint64_t value);
    void integer(std::int64_t value);
    /// A whole number or short decimal in a few bytes, anything else in nine.
    void number(Value value);
    void value(Value value, const Encoding& encoding) { fixed(encoding.encode(value), encoding.width()); }
    /// In a column's encoding, or as a `number` where there is none.
    void value(Value value, const Encoding* encoding) { encoding ? this->value(value, *encoding) : number(value); }
    void append(ByteView bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

private:
    Bytes& bytes_;
};

struct MalformedMessage : std::runtime_error {
    MalformedMessage() : std::runtime_error("malformed message") {}
};

/// Reads what ByteWriter wrote. Throws MalformedMessage rather than read past the end.
class ByteReader {
public:
    explicit ByteReader(ByteView bytes) : rest_(bytes) {}

    bool done() const { return rest_.empty(); }
    ByteView rest() const { return rest_; }

    ByteView take(std::size_t size) {
        if (size > rest_.size())
            throw MalformedMessage();
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }
    std::uint8_t byte() { return take(1).front(); }
    std::uint64_t fixed(std::size_t width) {
        std::uint64_t value = 0;
        const ByteView bytes = take(width);
        for (std::size_t index = 0; index < width; ++index)
            value |= std::uint64_t{bytes[index]} << (8 * index);
        return value;
    }
    std::uint64_t count();
    std::int64_t integer();
    Value number();
    Value value(const Encoding& encoding) { return encoding.decode(fixed(encoding.width())); }
    Value value(const Encoding* encoding) { return encoding ? value(*encoding) : number(); }

private:
    ByteView rest_;
};

} // namespace motelens
