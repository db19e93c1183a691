#pragma once

#include "net/codec.h"
#include "net/column_coding.h"

#include <functional>

namespace motelens {

/// How many readings a node has sent elsewhere than to the sink, in so many epochs.
struct Outflow {
    std::uint64_t readings = 0;
    Epochs epochs;

    bool operator==(const Outflow&) const = default;
};

/// What a node tells the sink of itself, in a frame that goes there anyway.
struct Introduction {
    NodeIndex node{};
    NodeId id{};
    NodeIndex parent{};
    std::vector<NodeIndex> neighbours;
    /// Set if it could not do as the sink asked: the node that did not answer, or itself.
    std::optional<NodeIndex> fault;
    /// Never beside a fault.
    std::optional<Outflow> outflow;

    bool operator==(const Introduction&) const = default;
};

/// The contents of dense messages, unpacked.
struct Bundle {
    /// For each record: its epoch, then the code of each field.
    std::vector<std::uint64_t> codes;
    std::vector<Introduction> introductions;

    bool empty() const { return codes.empty() && introductions.empty(); }
    void append(const Bundle& more);
};

/// Records with no bit to spare and nothing lost. Each message stands alone.
///
/// A message gives its epoch once, and then a run for each key: the key, the run's epochs, and its other fields one by
/// one.
class DenseFormat {
public:
    /// The first `keyCount` fields are the key.
    DenseFormat(std::vector<DenseField> fields, std::size_t keyCount, std::size_t nodeCount);

    std::size_t count(const Bundle& bundle) const { return bundle.codes.size() / stride(); }
    Epoch epochAt(const Bundle& bundle, std::size_t index) const {
        return Epoch(static_cast<std::int64_t>(bundle.codes[index * stride()]));
    }
    /// For a record that shares nothing with another.
    std::size_t recordBits() const { return recordBits_; }
    std::size_t bitsOf(const Introduction& word) const;
    /// Whether it could take no other record.
    bool isFull(ByteView message, std::size_t room) const { return message.size() * 8 + recordBits() > room * 8; }

    /// Only a record that is too long for `room` bytes makes a longer message.
    void pack(const Bundle& bundle, Epoch now, std::size_t room, const std::function<void(ByteView)>& send) const;
    /// Adds a message's contents to the bundle. Throws MalformedMessage.
    void unpack(ByteView message, Epoch now, Bundle& bundle) const;

    /// Taken up in each message by its epoch and its end marks.
    static constexpr std::size_t headerBits = 19;

protected:
    static void beginRecord(Bundle& bundle, Epoch epoch) {
        bundle.codes.push_back(static_cast<std::uint64_t>(epoch.number()));
    }

    std::span<const std::uint64_t> fieldsAt(const Bundle& bundle, std::size_t index) const {
        return std::span(bundle.codes).subspan(index * stride() + 1, fields_.size());
    }
    std::size_t stride() const { return 1 + fields_.size(); }

private:
    class Packing;

    Introduction readIntroduction(BitReader& in) const;
    void readRuns(BitReader& in, Epoch newest, AgeCoding coding, Bundle& bundle) const;
    bool hasStepKeys() const { return keyCount_ == 1 && !fields_[0].isOpen && fields_[0].bits <= 32; }

    std::vector<DenseField> fields_;
    std::size_t keyCount_;
    std::size_t nodeCount_;
    unsigned addressBits_;
    std::size_t recordBits_ = 1;
};

} // namespace motelens
