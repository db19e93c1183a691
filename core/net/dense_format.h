#pragma once

#include "net/bits.h"
#include "net/codec.h"

#include <functional>

namespace motelens {

/// What a node tells the sink of itself, in a frame that goes there anyway.
struct Introduction {
    NodeIndex node{};
    NodeId id{};
    NodeIndex parent{};
    std::vector<NodeIndex> neighbours;
    /// Set if it could not do as the sink asked: the node that did not answer, or itself.
    std::optional<NodeIndex> fault;

    bool operator==(const Introduction&) const = default;
};

/// The contents of dense frames, unpacked.
struct Bundle {
    /// For each reading: its id, its epoch, then the code of each column.
    std::vector<std::uint64_t> codes;
    std::vector<Introduction> introductions;

    bool empty() const { return codes.empty() && introductions.empty(); }
    void append(const Bundle& more);
};

/// Tuples with no bit to spare and nothing lost. Each frame stands alone.
///
/// A frame gives its epoch once, and then a run for each node. Ids and epochs are given as steps from the last. Within
/// a run, a column goes as changes or as offsets from its least value, whichever is shorter.
class DenseFormat {
public:
    DenseFormat(const Schema& schema, const TupleFormat& tuples, std::size_t nodeCount);

    std::size_t count(const Bundle& bundle) const { return bundle.codes.size() / stride(); }
    /// For a reading that shares nothing with another.
    std::size_t readingBits() const { return idBits_ + valueBits_ + 1; }
    /// Whether it could take no other reading.
    bool isFull(ByteView frame, std::size_t payload) const { return frame.size() * 8 + readingBits() > payload * 8; }

    void add(Bundle& bundle, RowView reading, Sides sides) const;
    /// Fills in the columns that travel, in a row as wide as the schema.
    Sides get(const Bundle& bundle, std::size_t index, std::span<Value> reading) const;

    /// Only a reading that is too long for any frame makes a longer message.
    void pack(const Bundle& bundle, Epoch now, std::size_t payload, const std::function<void(ByteView)>& send) const;
    /// Adds a message's contents to the bundle. Throws MalformedMessage.
    void unpack(ByteView message, Epoch now, Bundle& bundle) const;

    /// Taken up in each frame by its epoch and its end marks.
    static constexpr std::size_t headerBits = 19;

private:
    class Packing;

    struct Field {
        ColumnIndex column;
        Encoding encoding;
        unsigned bits;
    };

    std::size_t stride() const { return 2 + widths_.size(); }
    Introduction readIntroduction(BitReader& in) const;
    void readRun(BitReader& in, std::uint64_t id, Epoch newest, unsigned ageBits, Bundle& bundle) const;

    std::vector<Field> fields_;
    /// Those of the fields, and then of the sides if they travel.
    std::vector<unsigned> widths_;
    std::size_t nodeCount_;
    unsigned idBits_;
    unsigned addressBits_;
    unsigned valueBits_;
};

} // namespace motelens
