#include "sink/framing.h"

#include "model/ids.h"

#include <boost/crc.hpp>

#include <utility>

namespace motelens::sink {
namespace {

constexpr std::uint8_t flag = 0x7e;
constexpr std::uint8_t escape = 0x7d;
constexpr std::uint8_t escapeMask = 0x20;
constexpr std::size_t checksumBytes = 2;
constexpr std::size_t shortestBody = 4;
constexpr std::size_t longestBody = 255;

std::uint16_t checksumOf(ByteView bytes) {
    return boost::crc<16, 0x1021, 0, 0, false, false>(bytes.data(), bytes.size());
}

bool hasSequence(FrameKind kind) {
    return kind == FrameKind::Ack || kind == FrameKind::WantsAck;
}

} // namespace

Bytes encodeFrame(const Frame& frame) {
    Bytes body{raw(frame.kind)};
    ByteWriter out(body);
    if (hasSequence(frame.kind))
        out.byte(frame.sequence);
    out.append(frame.packet);
    out.fixed(checksumOf(body), checksumBytes);
    Bytes bytes{flag};
    for (const std::uint8_t byte : body) {
        const bool special = byte == flag || byte == escape;
        if (special)
            bytes.push_back(escape);
        bytes.push_back(special ? byte ^ escapeMask : byte);
    }
    bytes.push_back(flag);
    return bytes;
}

std::optional<Frame> Deframer::take(std::uint8_t byte) {
    if (byte == flag)
        return finish();
    if (!open_)
        return std::nullopt;
    if (byte == escape && !escaped_) {
        escaped_ = true;
    } else if (body_.size() < longestBody) {
        body_.push_back(std::exchange(escaped_, false) ? byte ^ escapeMask : byte);
    } else {
        body_.clear();
        open_ = false;
    }
    return std::nullopt;
}

std::optional<Frame> Deframer::finish() {
    finished_.swap(body_);
    body_.clear();
    open_ = true;
    const bool cutShort = std::exchange(escaped_, false);
    if (finished_.size() < shortestBody)
        return std::nullopt;
    const ByteView content = ByteView(finished_).first(finished_.size() - checksumBytes);
    if (cutShort || ByteReader(ByteView(finished_).last(checksumBytes)).fixed(checksumBytes) != checksumOf(content)) {
        ++badFrames_;
        return std::nullopt;
    }
    ByteReader in(content);
    const FrameKind kind{in.byte()};
    const std::uint8_t sequence = hasSequence(kind) ? in.byte() : 0;
    return Frame{kind, sequence, in.rest()};
}

bool Deframer::inHeader() const {
    return !body_.empty() && body_.size() <= shortestBody && hasSequence(FrameKind{body_[0]});
}

bool Deframer::inPacket() const {
    if (body_.empty() || (body_[0] != raw(FrameKind::Packet) && body_[0] != raw(FrameKind::WantsAck)))
        return false;
    const std::size_t dispatch = hasSequence(FrameKind{body_[0]}) ? 2 : 1;
    return body_.size() > dispatch && body_[dispatch] == 0;
}

std::optional<ByteView> ForwarderReader::take(std::uint8_t byte) {
    if (refused_)
        return std::nullopt;
    if (greeted_ < greeting.size()) {
        // The second byte is a version, and the lower of the two sides' is the one spoken.
        refused_ = greeted_++ == 0 ? byte != greeting[0] : byte < greeting[1];
    } else if (lacking_ == 0) {
        packet_.clear();
        lacking_ = byte;
    } else {
        packet_.push_back(byte);
        if (--lacking_ == 0)
            return packet_;
    }
    return std::nullopt;
}

} // namespace motelens::sink
