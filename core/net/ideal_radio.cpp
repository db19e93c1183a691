#include "net/ideal_radio.h"

namespace motelens {

IdealRadio::IdealRadio(const Scenario& scenario, Duration hop)
    : payload_(static_cast<std::size_t>(scenario.radio.payload)), tries_(static_cast<int>(scenario.radio.retries) + 1),
      loss_(scenario.radio.loss), hop_(hop), random_(scenario.seed, Stream::Radio) {}

bool IdealRadio::survives(Time now, const Link& link) {
    const double chance = link.delivery * (1 - loss_);
    return chance >= 1 || now < Time() || random_.chance(chance);
}

bool IdealRadio::sendFragment(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, const Link* link,
                              ByteView message, const frame::Fragment& fragment) {
    const auto obstacle = host.obstacle(envelope.to, link);
    for (int attempt = 1; attempt <= tries_ * (envelope.persistent ? persistentRounds : 1); ++attempt) {
        host.countSent(now, from, envelope, message, fragment, hop_, sequence_, static_cast<std::uint16_t>(attempt));
        if (!obstacle && survives(now, *link)) {
            host.countReceived(envelope.to, envelope, fragment);
            host.countAck(now, envelope.to, from, sequence_);
            return true;
        }
        host.countMissed(now, {from, envelope.to, obstacle.value_or(MissCause::Noise)});
    }
    return false;
}

bool IdealRadio::send(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, ByteView payload) {
    const Link* link = envelope.to == everyone ? nullptr : host.links.between(from, envelope.to);
    bool through = true;
    for (std::size_t index = 0, count = 1; index < count && through; ++index, ++sequence_) {
        const frame::Fragment fragment = frame::fragmentOf(payload, payload_, index);
        count = fragment.count;
        if (envelope.to == everyone)
            host.countSent(now, from, envelope, payload, fragment, hop_, sequence_, 1);
        else
            through = sendFragment(host, now, from, envelope, link, payload, fragment);
    }
    static_cast<Flight&>(pool_.push(flights_, envelope, payload)) = {now + hop_, from, through,
                                                                     link ? link->delivery : 0};
    return true;
}

void IdealRadio::setPower(NodeIndex, bool, const std::function<void(const Envelope&, ByteView)>&) {}

/// Gives a broadcast, or an overheard unicast, to each neighbour that gets all its fragments.
void IdealRadio::spread(RadioHost& host, Time now, Incoming message) {
    const std::size_t count = frame::fragmentOf(message.payload, payload_, 0).count;
    for (const Link& link : host.links.from(message.from)) {
        if (link.to == message.envelope.to || !host.listens(link))
            continue;
        bool whole = true;
        for (std::size_t index = 0; index < count; ++index) {
            if (survives(now, link)) {
                host.countReceived(link.to, message.envelope, frame::fragmentOf(message.payload, payload_, index));
                continue;
            }
            whole = false;
            if (message.envelope.to == everyone)
                host.countMissed(now, {message.from, link.to, MissCause::Noise, true});
        }
        message.quality = link.delivery;
        if (whole)
            host.receive(link.to, now, message);
    }
}

void IdealRadio::run(RadioHost& host, std::size_t most) {
    for (; most > 0 && nextTime() < host.horizon; --most) {
        const auto slot = pool_.pop(flights_);
        const Flight flight = static_cast<const Flight&>(pool_[slot]);
        const Incoming message{flight.from, pool_[slot].envelope, pool_[slot].payload, flight.quality};
        if (message.envelope.to != everyone && flight.acknowledged)
            host.receive(message.envelope.to, flight.arrival, message);
        else if (message.envelope.to != everyone)
            host.giveBack(flight.from, flight.arrival, {message.envelope, message.payload});
        if (message.envelope.to == everyone || message.envelope.overheard)
            spread(host, flight.arrival, message);
        pool_.release(slot);
    }
}

} // namespace motelens
