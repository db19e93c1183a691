#include "net/csma_radio.h"

#include <utility>

namespace motelens {
namespace {

constexpr Duration symbol = std::chrono::microseconds(16);
constexpr Duration backoffUnit = 20 * symbol;
constexpr Duration turnaround = 12 * symbol;
constexpr Duration ackWait = 54 * symbol;
constexpr Duration shortGap = 12 * symbol;
constexpr Duration longGap = 40 * symbol;
constexpr std::size_t longestShortFrame = 18;
constexpr int leastExponent = 3;
constexpr int greatestExponent = 5;
constexpr int mostBackoffs = 4;
constexpr Duration ackTime = turnaround + Channel::airtime(frame::ackBytes);

/// A busy channel says nothing against the addressee, so a persistent message waits out more of them.
constexpr int mostBusyRounds = 8;
constexpr Duration pauseUnit = std::chrono::milliseconds(20);

} // namespace

Duration CsmaRadio::hopTime(std::size_t payload) {
    return 4 * backoffUnit + turnaround + Channel::airtime(frame::overheadBytes + payload) + ackTime + longGap;
}

CsmaRadio::CsmaRadio(const Scenario& scenario, std::size_t nodeCount)
    : payload_(static_cast<std::size_t>(scenario.radio.payload)), tries_(static_cast<int>(scenario.radio.retries) + 1),
      queueLimit_(static_cast<std::size_t>(scenario.radio.queue)), random_(scenario.seed, Stream::Radio),
      channel_(nodeCount, scenario.radio.loss, random_.fork(1)), stations_(nodeCount) {}

frame::Fragment CsmaRadio::currentFragment(const Station& station) const {
    return frame::fragmentOf(pool_[station.queue.head].payload, payload_, station.fragment);
}

Duration CsmaRadio::pause(int round) {
    return scaled(pauseUnit * round, 0.25 + random_.unit());
}

void CsmaRadio::prefetchAround(const RadioHost& host, NodeIndex node) const {
    const auto links = host.links.from(node);
    prefetch(links.data(), links.size_bytes());
    prefetch(stations_[node]);
    channel_.expect(node);
}

bool CsmaRadio::send(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, ByteView payload) {
    Station& station = stations_[from];
    // Data may not take the last places, or a congested node could not keep its tree and queries alive.
    if (station.queue.size >= queueLimit_ + (envelope.traffic == Traffic::Data ? 0 : 8)) {
        station.refused = true;
        return false;
    }
    pool_.push(station.queue, envelope, payload);
    if (station.state != State::Idle)
        return true;
    startFragment(now, from, 0);
    prefetchAround(host, from);
    if (envelope.to != everyone)
        prefetchAround(host, envelope.to);
    return true;
}

void CsmaRadio::setPower(NodeIndex node, bool on, const std::function<void(const Envelope&, ByteView)>& lost) {
    Station& station = stations_[node];
    while (station.queue.size > 0) {
        const auto slot = pool_.pop(station.queue);
        lost(pool_[slot].envelope, pool_[slot].payload);
        pool_.release(slot);
    }
    ++station.token;
    station.state = State::Idle;
    channel_.occupy(node, on ? Time::min() : never);
}

void CsmaRadio::run(RadioHost& host, std::size_t most) {
    for (; most > 0 && events_.nextTime() < host.horizon; --most) {
        const auto [now, node, token, step] = events_.pop();
        const bool current = token == stations_[node].token;
        switch (step) {
        case Step::Assess:
            if (current)
                assess(host, now, node);
            break;
        case Step::FrameStart:
            if (current)
                startFrame(host, now, node);
            break;
        case Step::FrameEnd:
            current ? endFrame(host, now, node) : abandonFrame(host, now, node);
            break;
        case Step::AckStart:
            startAck(host, now, node);
            break;
        case Step::AckEnd:
            endAck(host, now, node);
            break;
        case Step::AckTimeout:
            if (current)
                missAck(host, now, node);
        }
    }
}

void CsmaRadio::startFragment(Time now, NodeIndex node, std::uint32_t index) {
    Station& station = stations_[node];
    station.fragment = index;
    station.attempts = 0;
    station.busyRounds = 0;
    station.arrived = false;
    ++station.sequence;
    contend(now, node);
}

void CsmaRadio::contend(Time from, NodeIndex node) {
    Station& station = stations_[node];
    station.state = State::Contending;
    station.backoffs = 0;
    ++station.token;
    station.readyAt = std::max(from, station.readyAt);
    backOff(station.readyAt, node);
}

void CsmaRadio::backOff(Time from, NodeIndex node) {
    const int exponent = std::min(leastExponent + stations_[node].backoffs, greatestExponent);
    schedule(from + backoffUnit * random_.below(1U << exponent) + Channel::assessmentTime, node, Step::Assess);
}

void CsmaRadio::assess(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    host.state.counters[node].waiting += Channel::assessmentTime;
    if (channel_.isClear(node, now)) {
        station.state = State::Sending;
        channel_.occupy(node,
                        now + turnaround +
                            Channel::airtime(currentFragment(station).frameBytes(pool_[station.queue.head].envelope)));
        schedule(now + turnaround, node, Step::FrameStart);
        if (const NodeIndex to = pool_[station.queue.head].envelope.to; to != everyone)
            host.expect(to);
    } else if (++station.backoffs <= mostBackoffs) {
        backOff(now, node);
    } else if (pool_[station.queue.head].envelope.persistent && ++station.busyRounds < mostBusyRounds) {
        contend(now + pause(1), node);
    } else {
        giveUp(host, now, node, DropCause::ChannelBusy);
    }
}

void CsmaRadio::startFrame(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    const Envelope& envelope = pool_[station.queue.head].envelope;
    const frame::Fragment fragment = currentFragment(station);
    const Duration airtime = Channel::airtime(fragment.frameBytes(envelope));
    host.countSent(now, node, envelope, pool_[station.queue.head].payload, fragment, airtime, station.sequence,
                   ++station.attempts);
    station.frameLink = channel_.begin(host.links, now, now + airtime, node, envelope.to,
                                       envelope.to == everyone || envelope.overheard);
    schedule(now + airtime, node, Step::FrameEnd);
}

void CsmaRadio::abandonFrame(RadioHost& host, Time now, NodeIndex node) {
    channel_.end(host.links, now, node);
    for (const Link& link : host.links.from(node))
        channel_.outcome(host.links, node, link);
}

/// Settles the frame for every neighbour but its addressee.
void CsmaRadio::spread(RadioHost& host, Time now, NodeIndex node) {
    auto& message = pool_[stations_[node].queue.head];
    const frame::Fragment fragment = currentFragment(stations_[node]);
    const bool broadcast = message.envelope.to == everyone;
    reached_.clear();
    for (const Link& link : host.links.from(node)) {
        if (link.to == message.envelope.to)
            continue;
        const auto miss = channel_.outcome(host.links, node, link);
        if (!host.listens(link))
            continue;
        if (!miss)
            host.countReceived(link.to, message.envelope, fragment);
        else if (broadcast)
            host.countMissed(now, {node, link.to, *miss, true});
        if (!miss && (fragment.index == 0 || (broadcast && std::ranges::binary_search(message.following, link.to))))
            reached_.push_back(&link);
    }
    if (!fragment.isLast()) {
        message.following.resize(reached_.size());
        std::ranges::transform(reached_, message.following.begin(), &Link::to);
        return;
    }
    Incoming incoming{node, message.envelope, message.payload};
    for (const Link* link : reached_) {
        incoming.quality = link->delivery;
        host.receive(link->to, now, incoming);
    }
}

void CsmaRadio::endFrame(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    const Envelope envelope = pool_[station.queue.head].envelope;
    channel_.end(host.links, now, node);
    if (envelope.to == everyone || envelope.overheard)
        spread(host, now, node);
    if (envelope.to == everyone)
        return finishFragment(host, now, node);

    station.state = State::AwaitingAck;
    const auto outcome = station.frameLink ? channel_.outcome(host.links, node, *station.frameLink) : std::nullopt;
    const auto obstacle = host.obstacle(envelope.to, station.frameLink);
    if (obstacle || outcome) {
        host.countMissed(now, {node, envelope.to, obstacle ? *obstacle : *outcome});
        return schedule(now + ackWait, node, Step::AckTimeout);
    }

    // An acknowledgement needs no clear channel, and whatever its sender was contending for starts again after it.
    Station& addressee = stations_[envelope.to];
    addressee.ackTo = node;
    addressee.readyAt = std::max(addressee.readyAt, now + ackTime);
    channel_.occupy(envelope.to, now + ackTime);
    if (addressee.state == State::Contending)
        contend(now, envelope.to);
    schedule(now + turnaround, envelope.to, Step::AckStart);

    const frame::Fragment fragment = currentFragment(station);
    host.countReceived(envelope.to, envelope, fragment);
    if (!std::exchange(station.arrived, true) && fragment.isLast())
        host.receive(envelope.to, now,
                     {node, envelope, pool_[station.queue.head].payload, station.frameLink->delivery});
}

void CsmaRadio::startAck(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    if (!host.state.alive(node))
        return schedule(now + ackWait - turnaround, station.ackTo, Step::AckTimeout);
    const Time end = now + ackTime - turnaround;
    host.countAck(now, node, station.ackTo, stations_[station.ackTo].sequence);
    station.ackLink = channel_.begin(host.links, now, end, node, station.ackTo, false);
    schedule(end, node, Step::AckEnd);
}

void CsmaRadio::endAck(RadioHost& host, Time now, NodeIndex node) {
    const NodeIndex sender = stations_[node].ackTo;
    const Link* link = stations_[node].ackLink;
    channel_.end(host.links, now, node);
    const auto outcome = link ? channel_.outcome(host.links, node, *link) : std::nullopt;
    const auto obstacle = host.obstacle(sender, link);
    if (stations_[sender].state != State::AwaitingAck)
        return;
    if (obstacle || outcome) {
        host.countMissed(now, {node, sender, obstacle ? *obstacle : *outcome, false, true});
        return schedule(now + ackWait - ackTime, sender, Step::AckTimeout);
    }
    host.state.counters[sender].waiting += turnaround;
    finishFragment(host, now, sender);
}

void CsmaRadio::missAck(RadioHost& host, Time now, NodeIndex node) {
    const Station& station = stations_[node];
    if (station.state != State::AwaitingAck)
        return;
    host.state.counters[node].waiting += ackWait;
    const int rounds = station.attempts / tries_;
    if (station.attempts % tries_ != 0)
        contend(now, node);
    else if (pool_[station.queue.head].envelope.persistent && rounds < persistentRounds)
        contend(now + pause(rounds), node);
    else
        giveUp(host, now, node, DropCause::NoAck);
}

void CsmaRadio::finishFragment(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    const frame::Fragment fragment = currentFragment(station);
    const bool isShort = fragment.frameBytes(pool_[station.queue.head].envelope) <= longestShortFrame;
    station.readyAt = std::max(station.readyAt, now + (isShort ? shortGap : longGap));
    if (!fragment.isLast())
        return startFragment(now, node, station.fragment + 1);
    pool_.release(pool_.pop(station.queue));
    takeNext(host, now, node);
}

void CsmaRadio::takeNext(RadioHost& host, Time now, NodeIndex node) {
    Station& station = stations_[node];
    station.state = State::Idle;
    if (station.queue.size > 0)
        startFragment(now, node, 0);
    else if (std::exchange(station.refused, false))
        host.queueFreed(node, now);
}

void CsmaRadio::giveUp(RadioHost& host, Time now, NodeIndex node, DropCause cause) {
    Station& station = stations_[node];
    const Envelope failed = pool_[station.queue.head].envelope;
    bool mayHaveArrived = station.attempts > 0 && currentFragment(station).isLast();

    // Once persistence has failed, the other messages for that neighbour would only fail in their turn.
    const bool allForAddressee = cause == DropCause::NoAck && failed.persistent;
    MessagePool<Progress>::Queue returned;
    for (auto waiting = std::exchange(station.queue, {}); waiting.size > 0;) {
        const auto slot = pool_.pop(waiting);
        const bool handedBack = returned.size == 0 || (allForAddressee && pool_[slot].envelope.to == failed.to);
        pool_.append(handedBack ? returned : station.queue, slot);
    }
    while (returned.size > 0) {
        const auto slot = pool_.pop(returned);
        host.giveBack(node, now,
                      {pool_[slot].envelope, pool_[slot].payload, cause, std::exchange(mayHaveArrived, false)});
        pool_.release(slot);
    }
    takeNext(host, now, node);
}

} // namespace motelens
