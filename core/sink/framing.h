#pragma once

#include "net/bytes.h"

#include <array>
#include <optional>

namespace motelens::sink {

/// The first byte of a TinyOS serial frame. TEP 113 gives other values; these are the firmware's.
enum class FrameKind : std::uint8_t { TinyOs1 = 0x42, Ack = 0x43, WantsAck = 0x44, Packet = 0x45 };

struct Frame {
    FrameKind kind{};
    /// Only an ack, and a frame that wants one, have it.
    std::uint8_t sequence = 0;
    ByteView packet;
};

/// With both flags, since a mote loses a frame that shares one.
Bytes encodeFrame(const Frame& frame);

/// Finds TinyOS frames in a stream that may begin anywhere and have noise in it.
class Deframer {
public:
    /// The frame that this byte ends, whose packet is valid until the next call.
    std::optional<Frame> take(std::uint8_t byte);

    /// Whether the bytes since the last flag begin as an active message does, which no text can.
    bool inPacket() const;
    /// Whether they are few, and begin as an ack or a frame that wants one does. Text could too.
    bool inHeader() const;
    std::uint64_t badFrames() const { return badFrames_; }

private:
    std::optional<Frame> finish();

    Bytes body_;
    Bytes finished_;
    bool open_ = false;
    bool escaped_ = false;
    std::uint64_t badFrames_ = 0;
};

/// Finds packets in a SerialForwarder's stream: a greeting, then each packet after its length.
class ForwarderReader {
public:
    static constexpr std::array<std::uint8_t, 2> greeting{'U', ' '};

    /// The packet that this byte ends, which is valid until the next call.
    std::optional<ByteView> take(std::uint8_t byte);
    /// Whether the other end greeted as something else, after which all is ignored.
    bool refused() const { return refused_; }

private:
    Bytes packet_;
    std::size_t greeted_ = 0;
    std::size_t lacking_ = 0;
    bool refused_ = false;
};

} // namespace motelens::sink
