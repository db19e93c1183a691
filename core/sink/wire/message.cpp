#include "sink/wire/message.h"

#include <utility>

namespace motelens::sink::wire {
namespace {

constexpr MessageType ourType{0x4d};
constexpr std::uint8_t formatVersion = 1;
constexpr std::size_t mostHeldBytes = 64 << 20;
constexpr int checkBits = 6;

} // namespace

bool isOurs(const ActiveMessage& packet) {
    return packet.type == ourType;
}

std::vector<Bytes> Cutter::cut(const Message& message) {
    const Envelope& envelope = message.envelope;
    std::vector<Bytes> packets;
    ByteView rest = message.body;
    do {
        Bytes payload{formatVersion, message.signal ? raw(*message.signal) : raw(envelope.kind),
                      static_cast<std::uint8_t>(raw(envelope.traffic) << checkBits | envelope.check), envelope.query,
                      sequence_};
        const std::size_t numberAt = payload.size();
        ByteWriter out(payload);
        out.count(packets.size() * 2);
        const ByteView piece = rest.first(std::min(rest.size(), ActiveMessage::usualPayload - payload.size()));
        rest = rest.subspan(piece.size());
        payload[numberAt] |= rest.empty() ? 1 : 0;
        out.append(piece);
        packets.push_back(ActiveMessage{ourType, message.from, payload, message.to}.packet());
    } while (!rest.empty());
    ++sequence_;
    return packets;
}

std::optional<Message> Joiner::take(const ActiveMessage& packet) {
    ByteReader in(packet.payload);
    const std::uint8_t version = in.byte();
    const std::uint8_t kind = in.byte();
    const std::uint8_t flags = in.byte();
    const std::uint8_t query = in.byte();
    const std::uint8_t sequence = in.byte();
    const std::uint64_t number = in.count();
    const bool isSignal = kind >= raw(Signal::Description) && kind <= raw(Signal::End);
    if (version != formatVersion || (!isSignal && kind >= messageKindNames.size()))
        throw MalformedMessage();

    if (heldBytes_ > mostHeldBytes)
        *this = {};
    Partial& partial = partials_[packet.source];
    if (partial.sequence != sequence) {
        heldBytes_ -= partial.body.size();
        partial = {sequence};
    }
    if (number / 2 != partial.pieces)
        return std::nullopt;
    ++partial.pieces;
    heldBytes_ += in.rest().size();
    ByteWriter(partial.body).append(in.rest());
    if (number % 2 == 0)
        return std::nullopt;
    heldBytes_ -= partial.body.size();
    return Message{packet.source,
                   packet.destination,
                   isSignal ? std::optional(Signal{kind}) : std::nullopt,
                   {.kind = isSignal ? MessageKind::Beacon : MessageKind{kind},
                    .traffic = static_cast<Traffic>(flags >> checkBits),
                    .check = static_cast<std::uint8_t>(flags % Envelope::checkValues),
                    .query = query},
                   std::exchange(partial.body, {})};
}

void writeTime(ByteWriter& out, Time time) {
    out.integer(time.time_since_epoch().count());
}

Time readTime(ByteReader& in) {
    return Time(Duration(in.integer()));
}

Bytes Ready::encode() const {
    Bytes bytes;
    ByteWriter out(bytes);
    writeTime(out, done);
    writeTime(out, next);
    out.count(version);
    out.count(pending);
    out.integer(roundTrip.count());
    return bytes;
}

Ready Ready::decode(ByteView bytes) {
    ByteReader in(bytes);
    return {readTime(in), readTime(in), in.count(), in.count(), Duration(in.integer())};
}

} // namespace motelens::sink::wire
