#pragma once

#include "net/bytes.h"

#include <algorithm>
#include <optional>

namespace motelens {

/// A set of numbers that may say yes to one that it lacks, and never says no to one that it has.
class BloomFilter {
public:
    BloomFilter() = default;
    BloomFilter(std::size_t bits, std::size_t hashes)
        : bytes_((bits + 7) / 8), hashes_(static_cast<std::uint8_t>(hashes)) {}

    void add(Value value);
    bool mayHave(Value value) const;
    void merge(const BloomFilter& more);

    /// None for one that is not in use.
    const Bytes& bytes() const { return bytes_; }
    void read(ByteReader& in) { std::ranges::copy(in.take(bytes_.size()), bytes_.begin()); }
    std::size_t bitsSet() const;
    bool operator==(const BloomFilter&) const = default;

private:
    std::size_t bitOf(Value value, std::uint8_t hash) const;

    Bytes bytes_;
    std::uint8_t hashes_ = 0;
};

/// A rectangle, or with no height an interval. Both ends are included.
struct Box {
    Value left = 0;
    Value right = 0;
    Value bottom = 0;
    Value top = 0;

    bool meets(const Box& other) const {
        return left <= other.right && other.left <= right && bottom <= other.top && other.bottom <= top;
    }
    Box around(const Box& other) const;
    bool operator==(const Box&) const = default;
};

/// What a search is after: a value, or anything in some boxes. With neither, any target at all.
struct Probe {
    std::optional<Value> key;
    std::vector<Box> boxes;
};

/// What a subtree holds, in a bounded number of bytes. All of a network's summaries start as copies of one blank.
struct SubtreeSummary {
    bool hasTargets = false;
    BloomFilter keys;
    /// An interval, a histogram's occupied buckets, or one level of an R-tree.
    std::vector<Box> boxes;
    std::uint8_t mostBoxes = 0;
    bool isPlanar = false;
    /// The addresses in it, for repairs.
    BloomFilter nodes;

    /// Widens it to whole hundredths, which are short to send.
    void add(Box box);
    void merge(const SubtreeSummary& more);
    bool mayHave(const Probe& probe) const;

    void write(ByteWriter& out) const;
    /// Into a blank.
    void read(ByteReader& in);
    std::size_t memory() const {
        return 1 + keys.bytes().size() + nodes.bytes().size() + boxes.size() * (isPlanar ? 16 : 8);
    }
    std::string text() const;
    bool operator==(const SubtreeSummary&) const = default;
};

} // namespace motelens
