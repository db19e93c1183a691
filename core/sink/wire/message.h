#pragma once

#include "net/message.h"
#include "sink/layout.h"

#include <map>

namespace motelens::sink::wire {

/// What the host and the keeper say to each other, beside the network's own messages. docs/wire.md has the format.
enum class Signal : std::uint8_t { Description = 0x80, Describe, Start, Tick, Ready, Reading, End };

struct Message {
    NodeId from{};
    /// Nothing for a broadcast.
    std::optional<NodeId> to;
    /// With a signal, the envelope means nothing. Its `to` is never used.
    std::optional<Signal> signal;
    Envelope envelope;
    Bytes body;
};

/// Whether the packet has our type, whatever its version.
bool isOurs(const ActiveMessage& packet);

/// Cuts messages into active messages that a stock BaseStation has room for.
class Cutter {
public:
    std::vector<Bytes> cut(const Message& message);

private:
    std::uint8_t sequence_ = 0;
};

/// Puts each sender's messages together again. One that lacks a piece is left out, and so is a repeated piece.
class Joiner {
public:
    /// The message that this packet ends. Throws MalformedMessage.
    std::optional<Message> take(const ActiveMessage& packet);

private:
    struct Partial {
        std::optional<std::uint8_t> sequence;
        std::uint64_t pieces = 0;
        Bytes body;
    };

    std::map<NodeId, Partial> partials_;
    std::size_t heldBytes_ = 0;
};

/// The host's answer to a tick.
struct Ready {
    Time done;
    Time next;
    /// By these the keeper can tell when the answer is whole.
    std::uint64_t version = 0;
    std::uint64_t pending = 0;
    Duration roundTrip{};

    Bytes encode() const;
    static Ready decode(ByteView bytes);
};

void writeTime(ByteWriter& out, Time time);
Time readTime(ByteReader& in);

} // namespace motelens::sink::wire
