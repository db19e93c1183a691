#pragma once

#include "model/ids.h"
#include "net/bytes.h"

#include <array>
#include <string_view>

namespace motelens {

enum class MessageKind : std::uint8_t {
    Beacon,
    Report,
    Bulletin,
    CatchUp,
    Tuples,
    Partials,
    Flood,
    Overlay,
    Summary,
    Search,
    Reply,
    Routed,
    Repair,
    Image,
    Activation,
    Dense
};
inline constexpr std::array<std::string_view, 16> messageKindNames{
    "beacon",  "depth report", "query", "catch-up", "tuples", "aggregate", "flooded",    "tree",
    "summary", "search",       "reply", "routed",   "repair", "program",   "activation", "dense"};

/// Whether a strategy, and not the tree, gives the kind its meaning.
constexpr bool isStrategys(MessageKind kind) {
    return kind > MessageKind::Flood && kind != MessageKind::Dense;
}

/// Whether it climbs the tree as part of a query's cargo.
constexpr bool isCargo(MessageKind kind) {
    return kind == MessageKind::Tuples || kind == MessageKind::Partials || kind == MessageKind::Dense;
}

/// What a frame is counted as.
enum class Traffic : std::uint8_t { Setup, Query, Data, Control };
inline constexpr std::array<std::string_view, 4> trafficNames{"setup", "query", "data", "control"};

/// Why a frame did not reach a node that it was meant for.
enum class MissCause : std::uint8_t { Noise, Collision, ReceiverSending, ReceiverDown, NoLink };
inline constexpr std::array<std::string_view, 5> missCauseNames{"noise", "collision", "receiver_sending",
                                                                "receiver_down", "no_link"};

/// Why a node gave something up for good.
enum class DropCause : std::uint8_t { NoAck, ChannelBusy, QueueFull, NodeFailed, TooOld, TableOverflow, NoRoute };
inline constexpr std::array<std::string_view, 7> dropCauseNames{
    "no_ack", "channel_busy", "queue_full", "node_failed", "too_old", "table_overflow", "no_route"};

inline constexpr NodeIndex everyone = noNode;

/// A message's header, and how the link layer should treat it.
struct Envelope {
    static constexpr std::uint8_t checkValues = 64;

    NodeIndex to = everyone;
    MessageKind kind = MessageKind::Beacon;
    Traffic traffic = Traffic::Control;
    /// Six bits that the routing layer uses to notice that two nodes disagree.
    std::uint8_t check = 0;
    /// Whether neighbours take it in although it is addressed to one of them.
    bool overheard = false;
    /// Whether to pause and try again a few times when the standard's retries are used up.
    bool persistent = false;
    /// Which of the scenario's queries its data belongs to. Any but the first takes a byte more of header.
    std::uint8_t query = 0;
    /// Whether the sender is short of buffers. It takes a spare bit of the frame control field.
    bool congested = false;
};

struct Incoming {
    NodeIndex from{};
    Envelope envelope;
    ByteView payload;
    /// The radio's link quality indicator, as a chance of delivery.
    float quality = 1;
};

/// A message that the link layer hands back.
struct Returned {
    Envelope envelope;
    ByteView payload;
    DropCause cause = DropCause::NoAck;
    /// Whether only the acknowledgements may have been lost.
    bool mayHaveArrived = false;
};

/// How a message is cut into IEEE 802.15.4 frames.
namespace frame {

/// Preamble, start of frame and length.
inline constexpr std::size_t physicalBytes = 6;
/// Frame control, sequence number, network and two short addresses; then our kind and check; and the check sum.
inline constexpr std::size_t overheadBytes = 9 + 2 + 2;
inline constexpr std::size_t ackBytes = 5;
/// A fragment's number and whether it is the last, taken out of the payload.
inline constexpr std::size_t fragmentHeaderBytes = 2;

struct Fragment {
    ByteView data;
    std::size_t index = 0;
    std::size_t count = 1;

    bool isLast() const { return index + 1 == count; }
    std::size_t frameBytes(const Envelope& envelope) const {
        return overheadBytes + (envelope.query > 0 ? 1 : 0) + (count > 1 ? fragmentHeaderBytes : 0) + data.size();
    }
};

inline Fragment fragmentOf(ByteView message, std::size_t payload, std::size_t index) {
    if (message.size() <= payload)
        return {message};
    const std::size_t room = payload - fragmentHeaderBytes;
    return {message.subspan(index * room, std::min(room, message.size() - index * room)), index,
            (message.size() + room - 1) / room};
}

} // namespace frame
} // namespace motelens
