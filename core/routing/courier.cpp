#include "routing/courier.h"

namespace motelens {
namespace {

bool trySending(Port& port, Congestion& congestion, Envelope envelope, ByteView bytes) {
    if (envelope.traffic == Traffic::Data) {
        if (congestion.has(port, envelope.to))
            return false;
        congestion.stamp(port, envelope);
    }
    if (port.send(envelope, bytes))
        return true;
    congestion.noteFullQueue(port);
    return false;
}

} // namespace

void Courier::post(Port& port, Congestion& congestion, NodeIndex to, MessageKind kind, Traffic traffic,
                   ByteView bytes) {
    offer(port, congestion, {to, kind, traffic, 0, false, true, query_}, bytes);
}

void Courier::offer(Port& port, Congestion& congestion, const Envelope& envelope, ByteView bytes) {
    if ((held_.empty() || envelope.traffic != Traffic::Data) && trySending(port, congestion, envelope, bytes))
        return;
    if (std::ssize(held_) >= port.config().tree.buffer)
        return port.countDrop(DropCause::QueueFull, envelope, bytes);
    held_.push_back({envelope, {bytes.begin(), bytes.end()}});
    heldBytes_ += bytes.size();
}

void Courier::release(Port& port, Congestion& congestion) {
    for (; !held_.empty() && trySending(port, congestion, held_.front().envelope, held_.front().bytes);
         held_.pop_front())
        heldBytes_ -= held_.front().bytes.size();
}

bool Courier::retry(Port& port, Congestion& congestion, const Returned& message) {
    // The check has no other use in these messages, so it counts the tries.
    constexpr std::uint8_t mostTries = 3;
    Envelope envelope = message.envelope;
    if (!port.config().contended ||
        ++envelope.check >= (message.cause == DropCause::ChannelBusy ? 4 * mostTries : mostTries))
        return false;
    offer(port, congestion, envelope, message.payload);
    return true;
}

void Courier::reportLoss(Port& port) const {
    for (const Held& held : held_)
        port.countDrop(DropCause::NodeFailed, held.envelope, held.bytes);
}

} // namespace motelens
