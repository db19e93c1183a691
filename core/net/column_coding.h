#pragma once

#include "net/bits.h"

#include <boost/container/small_vector.hpp>
#include <span>

namespace motelens {

/// A place in a densely coded record. It holds a whole number.
struct DenseField {
    /// All that its numbers need or, if it is open, what they usually do.
    unsigned bits = 0;
    bool isOpen = false;

    /// For a column's codes, and NULL after them.
    static DenseField of(const Encoding& encoding);
    static DenseField open(unsigned usualBits) { return {usualBits, true}; }

    unsigned sizeOf(std::uint64_t code) const { return isOpen ? openSizeOf(code) : bits; }
    void write(BitWriter& out, std::uint64_t code) const { isOpen ? writeOpen(out, code) : out.bits(code, bits); }
    std::uint64_t read(BitReader& in) const { return isOpen ? readOpen(in) : in.bits(bits); }

private:
    unsigned openSizeOf(std::uint64_t code) const;
    void writeOpen(BitWriter& out, std::uint64_t code) const;
    std::uint64_t readOpen(BitReader& in) const;
};

/// What `DenseField::of` that encoding holds for a value.
inline std::uint64_t denseCode(const Encoding& encoding, Value value) {
    const std::uint64_t code = encoding.encode(value);
    return isNull(value) ? encoding.valueCount().value_or(code) : code;
}

/// The shortest of four ways to give one field of several records.
class ColumnCoding {
public:
    ColumnCoding(const DenseField& field, std::span<const std::uint64_t> codes);

    std::size_t size() const { return size_; }
    /// The field and codes that it was chosen for.
    void write(BitWriter& out, const DenseField& field, std::span<const std::uint64_t> codes) const;
    static void read(BitReader& in, const DenseField& field, std::span<std::uint64_t> codes);

private:
    enum class Way : std::uint8_t { Plain, Offsets, Changes, RiceChanges };

    void consider(Way way, unsigned width, std::size_t size);

    Way way_ = Way::Plain;
    unsigned width_ = 0;
    /// What offsets are taken from.
    std::uint64_t least_ = 0;
    std::size_t size_ = 0;
};

/// The epochs of a run, oldest first, as ages. Between the first and the last it lists those that are there or those
/// that are not, whichever are fewer.
struct AgeCoding {
    using Ages = boost::container::small_vector<std::uint64_t, 32>;

    /// For the oldest. With none, every run is one record of age 0.
    unsigned bits = 0;

    std::size_t sizeOf(std::span<const std::uint64_t> ages) const;
    void write(BitWriter& out, std::span<const std::uint64_t> ages) const;
    void read(BitReader& in, Ages& ages) const;
};

} // namespace motelens
