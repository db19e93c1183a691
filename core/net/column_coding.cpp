#include "net/column_coding.h"

#include <algorithm>
#include <utility>

namespace motelens {

namespace {

constexpr unsigned wayBits = 2;
constexpr unsigned codeBits = 64;
/// An open field's number goes whole if it is this many bits longer than usual.
constexpr unsigned escape = 12;
constexpr unsigned lengthBits = 6;

std::uint64_t change(std::uint64_t from, std::uint64_t to) {
    return zigzag(static_cast<std::int64_t>(to - from));
}

/// Stands in for a BitWriter.
struct BitCounter {
    std::size_t size = 0;

    void bits(std::uint64_t, unsigned width) { size += width; }
    void flag(bool) { ++size; }
    void count(std::uint64_t value) { size += BitWriter::countBits(value); }
    void rice(std::uint64_t value, unsigned width) { size += (value >> width) + 1 + width; }
};

/// For the gaps between so many picks among so many places.
unsigned gapWidth(std::uint64_t picks, std::uint64_t places) {
    return bitsFor((places - picks) / (picks + 1) * 2 / 3);
}

template <class Out>
void writeAges(Out& out, unsigned bits, std::span<const std::uint64_t> ages) {
    if (bits == 0)
        return;
    out.bits(ages.front(), bits);
    out.flag(ages.size() > 1);
    if (ages.size() == 1)
        return;
    out.bits(ages.back(), bitsFor(ages.front() - 1));
    const std::uint64_t between = ages.front() - ages.back() - 1;
    if (between == 0)
        return;
    const std::uint64_t present = ages.size() - 2;
    const bool listsMissing = between - present < present;
    const std::uint64_t listed = listsMissing ? between - present : present;
    out.flag(listsMissing);
    out.count(listed);
    const unsigned width = gapWidth(listed, between);
    std::uint64_t last = ages.front();
    const auto list = [&](std::uint64_t age) { out.rice(std::exchange(last, age) - age - 1, width); };
    for (std::size_t index = 1; index < ages.size(); ++index) {
        for (std::uint64_t age = ages[index - 1] - 1; listsMissing && age > ages[index]; --age)
            list(age);
        if (!listsMissing && index + 1 < ages.size())
            list(ages[index]);
    }
}

} // namespace

DenseField DenseField::of(const Encoding& encoding) {
    return {std::min(bitsFor(encoding.valueCount().value_or(~std::uint64_t{0})),
                     static_cast<unsigned>(8 * encoding.width()))};
}

unsigned DenseField::openSizeOf(std::uint64_t code) const {
    return bitsFor(code >> bits) < escape ? BitWriter::countBits(code >> bits) + bits
                                          : escape + 1 + lengthBits + bitsFor(code);
}

void DenseField::writeOpen(BitWriter& out, std::uint64_t code) const {
    if (bitsFor(code >> bits) < escape) {
        out.count(code >> bits);
        return out.bits(lowBits(code, bits), bits);
    }
    out.unary(escape);
    out.bits(bitsFor(code) - 1, lengthBits);
    out.bits(code, bitsFor(code));
}

std::uint64_t DenseField::readOpen(BitReader& in) const {
    const auto width = static_cast<unsigned>(BitReader::atMost(in.unary(), escape));
    if (width == escape)
        return in.bits(static_cast<unsigned>(in.bits(lengthBits)) + 1);
    const std::uint64_t high = (std::uint64_t{1} << width) + in.bits(width) - 1;
    return high << bits | in.bits(bits);
}

ColumnCoding::ColumnCoding(const DenseField& field, std::span<const std::uint64_t> codes)
    : least_(codes[0]), size_(field.sizeOf(codes[0])) {
    const std::size_t first = size_;
    const std::size_t later = codes.size() - 1;
    if (later == 0)
        return;
    std::uint64_t greatest = least_;
    std::uint64_t widest = 0;
    std::uint64_t sum = 0;
    for (std::size_t index = 1; index <= later; ++index) {
        size_ += field.sizeOf(codes[index]);
        least_ = std::min(least_, codes[index]);
        greatest = std::max(greatest, codes[index]);
        widest |= change(codes[index - 1], codes[index]);
        sum += change(codes[index - 1], codes[index]);
    }
    const unsigned offsetBits = bitsFor(greatest - least_);
    consider(Way::Offsets, offsetBits, field.sizeOf(least_) + codes.size() * offsetBits);
    consider(Way::Changes, bitsFor(widest), first + later * bitsFor(widest));
    // Rice's code pays only where a few changes are far wider than the rest. Past 32 bits, the sum may have wrapped.
    if (const unsigned width = bitsFor(sum / later / 2); width + 1 < bitsFor(widest) && bitsFor(widest) <= 32) {
        BitCounter counter{first};
        for (std::size_t index = 1; index <= later; ++index)
            counter.rice(change(codes[index - 1], codes[index]), width);
        consider(Way::RiceChanges, width, counter.size);
    }
    size_ += wayBits;
}

void ColumnCoding::consider(Way way, unsigned width, std::size_t size) {
    if (size + BitWriter::countBits(width) < size_) {
        way_ = way;
        width_ = width;
        size_ = size + BitWriter::countBits(width);
    }
}

void ColumnCoding::write(BitWriter& out, const DenseField& field, std::span<const std::uint64_t> codes) const {
    if (codes.size() > 1)
        out.bits(static_cast<std::uint8_t>(way_), wayBits);
    if (way_ != Way::Plain)
        out.count(width_);
    field.write(out, way_ == Way::Offsets ? least_ : codes[0]);
    for (std::size_t index = way_ == Way::Offsets ? 0 : 1; index < codes.size(); ++index) {
        if (way_ == Way::Plain)
            field.write(out, codes[index]);
        else if (way_ == Way::Offsets)
            out.bits(codes[index] - least_, width_);
        else if (way_ == Way::Changes)
            out.bits(change(codes[index - 1], codes[index]), width_);
        else
            out.rice(change(codes[index - 1], codes[index]), width_);
    }
}

void ColumnCoding::read(BitReader& in, const DenseField& field, std::span<std::uint64_t> codes) {
    const Way way = codes.size() > 1 ? static_cast<Way>(in.bits(wayBits)) : Way::Plain;
    const auto width = static_cast<unsigned>(
        way == Way::Plain ? 0 : BitReader::atMost(in.count(), way == Way::RiceChanges ? 32 : codeBits));
    const std::uint64_t first = codes[0] = field.read(in);
    for (std::size_t index = way == Way::Offsets ? 0 : 1; index < codes.size(); ++index) {
        if (way == Way::Plain)
            codes[index] = field.read(in);
        else if (way == Way::Offsets)
            codes[index] = first + in.bits(width);
        else
            codes[index] = codes[index - 1] +
                           static_cast<std::uint64_t>(unzigzag(way == Way::Changes ? in.bits(width) : in.rice(width)));
        if (!field.isOpen)
            BitReader::atMost(bitsFor(codes[index]), field.bits);
    }
}

std::size_t AgeCoding::sizeOf(std::span<const std::uint64_t> ages) const {
    BitCounter counter;
    writeAges(counter, bits, ages);
    return counter.size;
}

void AgeCoding::write(BitWriter& out, std::span<const std::uint64_t> ages) const {
    writeAges(out, bits, ages);
}

void AgeCoding::read(BitReader& in, Ages& ages) const {
    const std::uint64_t oldest = in.bits(bits);
    ages.assign(1, oldest);
    if (bits == 0 || !in.flag())
        return;
    if (oldest == 0)
        throw MalformedMessage();
    const std::uint64_t newest = BitReader::atMost(in.bits(bitsFor(oldest - 1)), oldest - 1);
    const std::uint64_t between = oldest - newest - 1;
    const bool listsMissing = between > 0 && in.flag();
    const std::uint64_t listed = between > 0 ? BitReader::atMost(in.count(), between) : 0;
    std::uint64_t last = oldest;
    const auto reach = [&](std::uint64_t age) {
        while (--last > age && listsMissing)
            ages.push_back(last);
        last = age;
    };
    for (std::uint64_t index = 0; index < listed; ++index) {
        const std::uint64_t step = BitReader::atMost(in.rice(gapWidth(listed, between)) + 1, last - newest - 1);
        reach(last - step);
        if (!listsMissing)
            ages.push_back(last);
    }
    reach(newest);
    ages.push_back(newest);
}

} // namespace motelens
