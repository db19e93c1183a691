#include "net/channel.h"

#include "model/propagation.h"

namespace motelens {
namespace {

/// A receiver locks on to a frame that begins at more than -5 dB over noise and interference.
constexpr double lockThreshold = 0.316;
constexpr Seconds bitTime = Channel::byteTime / 8;

} // namespace

Channel::Channel(std::size_t nodeCount, double loss, Random random)
    : receivers_(nodeCount), receptions_(nodeCount), loss_(loss), random_(random) {}

void Channel::settle(NodeIndex node, Time now) {
    Reception& reception = receptions_[node];
    const double interference = receivers_[node].power - reception.signal;
    if (reception.signal < errorFreeSignal * (1 + interference)) {
        reception.logSurvival +=
            logBitSurvival(reception.signal / (1 + interference)) * ((now - reception.since) / bitTime);
        reception.disturbed |= interference > 0;
    }
    reception.since = now;
}

void Channel::startDecoding(Time now, Time end, NodeIndex from, const Link& link) {
    Receiver& receiver = receivers_[link.to];
    if (receiver.lockedTo == from && receiver.busyUntil == end) {
        receiver.decoding = true;
        receptions_[link.to] = {link.signal, 0, now};
    }
}

const Link* Channel::begin(const Links& links, Time now, Time end, NodeIndex from, NodeIndex to, bool forAll) {
    const Link* addressed = nullptr;
    for (const Link& link : links.from(from)) {
        Receiver& receiver = receivers_[link.to];
        if (receiver.decoding) [[unlikely]]
            settle(link.to, now);
        if (receiver.busyUntil <= now && link.signal > lockThreshold * (1 + receiver.power)) {
            receiver.busyUntil = end;
            receiver.lockedTo = from;
        }
        receiver.power += link.signal;
        addressed = link.to == to ? &link : addressed;
    }
    if (forAll) {
        for (const Link& link : links.from(from))
            startDecoding(now, end, from, link);
    } else if (addressed) {
        startDecoding(now, end, from, *addressed);
    }
    return addressed;
}

void Channel::end(const Links& links, Time now, NodeIndex from) {
    for (const Link& link : links.from(from)) {
        Receiver& receiver = receivers_[link.to];
        if (receiver.decoding) [[unlikely]]
            settle(link.to, now);
        receiver.power -= link.signal;
    }
}

std::optional<MissCause> Channel::outcome(const Links& links, NodeIndex from, const Link& link) {
    Receiver& receiver = receivers_[link.to];
    if (!receiver.decoding || receiver.lockedTo != from)
        return receiver.lockedTo == link.to ? MissCause::ReceiverSending : MissCause::Collision;
    receiver.decoding = false;
    const Reception& reception = receptions_[link.to];
    if (reception.logSurvival < 0 && !random_.chance(std::exp(reception.logSurvival)))
        return reception.disturbed ? MissCause::Collision : MissCause::Noise;
    const double delivery = (links.deliveryFollowsSignal() ? 1 : link.delivery) * (1 - loss_);
    if (delivery < 1 && !random_.chance(delivery))
        return MissCause::Noise;
    return std::nullopt;
}

} // namespace motelens
