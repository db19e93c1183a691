#include "routing/tree.h"

#include <ranges>
#include <utility>

namespace motelens {
namespace {

/// A contended channel loses broadcasts, so each of set-up's beacons is sent this often.
constexpr std::uint8_t setUpBeacons = 3;
/// After this many quick requests for a parent, a node asks only at the rate of heartbeats.
constexpr std::uint8_t quickRequests = 5;
constexpr std::uint8_t mostRises = 3;
constexpr std::uint8_t remindersOfChange = 2;
constexpr std::uint64_t anyCost = std::numeric_limits<std::uint64_t>::max();

bool inSetUp(const Port& port) {
    return port.now() < Time();
}

/// While beacons spread for the first time, a node takes the best parent that it has heard with no further thought.
bool isGrowing(const Port& port) {
    return port.now() < SetUpTimetable(port.config()).beaconsOver();
}

bool ranksByHops(const Port& port) {
    return inSetUp(port) && !port.config().contended;
}

Traffic upkeep(const Port& port) {
    return inSetUp(port) ? Traffic::Setup : Traffic::Control;
}

/// Long enough for neighbours that react to the same frame to take turns.
Duration reactionTime(const Port& port) {
    return port.config().hop * (port.config().contended ? 16 : 1);
}

Time within(Port& port, Time from, Duration span) {
    return from + scaled(span, port.random().unit());
}

} // namespace

bool Tree::hasChildren(const Port& port) const {
    const TreeSettings& settings = port.config().tree;
    return lastChildHeard_ && (!settings.repair || port.epoch() - *lastChildHeard_ <= settings.heartbeat * 3);
}

void Tree::setFirstDepth(std::uint32_t depth) {
    depthLimit_ = std::min(depthLimit_, 2 * depth + 32);
}

/// One that is as good as the parent takes its place, so that the data also does for heartbeats.
void Tree::setDetour(Port& port, const Detour& detour) {
    detour_ = detour;
    if (const Neighbour* through = openDetour(); through && through->node != parent_ && isAsGoodAsParent(*through))
        port.report(
            event::ParentChanged{port.self(), std::exchange(parent_, through->node), through->node, route_->depth});
}

bool Tree::isSilent(const Port& port) const {
    return port.epoch() - lastSpoke_ >= port.config().tree.heartbeat;
}

void Tree::onBoot(Port& port) {
    const SetUpTimetable timetable(port.config());
    depthLimit_ = static_cast<std::uint32_t>(port.config().nodeCount - 1);
    lastSpoke_ = port.epoch();
    if (isSink_) {
        route_ = Route();
        beaconRepeats_ = port.config().contended ? setUpBeacons - 1 : 0;
        scheduleBeacon(port, timetable.beaconsOf(0), true);
    } else if (!inSetUp(port)) {
        scheduleBeacon(port, within(port, port.now(), reactionTime(port)), true);
    } else if (port.config().contended) {
        scheduleBeacon(port, within(port, timetable.beaconsOver(), timetable.step()), true);
    }
}

void Tree::onEpoch(Port& port) {
    const MoteConfig& config = port.config();
    if (route_ && requests_ > 0 && port.now() - attachedAt_ >= config.calendar.period)
        requests_ = 0;
    if (reminders_ == 0) {
        rises_ = 0;
    } else {
        --reminders_;
        if (hasChildren(port))
            announce(port);
    }
    if (isSink_ || !config.tree.repair || !isSilent(port))
        return;
    // On the ideal radio it waits until the epoch's data has gone, which may make the heartbeat needless.
    const Duration period = config.calendar.period;
    port.setTimer(Timer::Heartbeat, config.contended ? within(port, port.now(), period)
                                                     : within(port, port.now() + scaled(period, 0.8), period / 16));
}

void Tree::scheduleBeacon(Port& port, Time at, bool toAll) {
    beaconToAll_ |= toAll;
    if (at < beaconAt_) {
        beaconAt_ = at;
        port.setTimer(Timer::Beacon, at);
    }
}

void Tree::announce(Port& port) {
    scheduleBeacon(port, within(port, port.now(), reactionTime(port)), false);
}

void Tree::advertise(Port& port) {
    // Later than `announce`, so that a node which has just lost its route says so before others offer routes through
    // it.
    scheduleBeacon(port, within(port, port.now() + 2 * reactionTime(port), 2 * reactionTime(port)), true);
}

void Tree::correctChildren(Port& port) {
    if (port.config().tree.repair && port.now() >= nextCorrection_) {
        nextCorrection_ = port.now() + 8 * reactionTime(port);
        advertise(port);
    }
}

bool Tree::sendAround(Port& port, Envelope envelope, ByteView payload) {
    if (congestion_.multipath || congestion_.has(port, parent_)) {
        std::uint32_t choices = 0;
        for (const Neighbour& each : neighbours_.entries()) {
            const bool isAlike = each.node == parent_ || (each.usable && each.through().depth == route_->depth &&
                                                          each.rank() <= route_->cost + NeighbourTable::hopCost / 2);
            if (isAlike && !congestion_.has(port, each.node) && port.random().below(++choices) == 0)
                envelope.to = each.node;
        }
        if (choices == 0)
            return false;
    }
    congestion_.stamp(port, envelope);
    if (!port.send(envelope, payload)) {
        congestion_.noteFullQueue(port);
        return false;
    }
    // The parent must still hear from it, to pass bulletins on.
    lastSpoke_ = envelope.to == parent_ ? port.epoch() : lastSpoke_;
    return true;
}

void Tree::sendBeacon(Port& port, bool toAll, ByteView bulletin) {
    const Bytes beacon = Beacon{route_, parent_, version_, bulletin}.encode();
    if (parent_ != noNode && !toAll) {
        sendUp(port, MessageKind::Beacon, upkeep(port), beacon);
        return;
    }
    port.send({.traffic = upkeep(port), .persistent = true}, beacon);
    if (route_)
        return;
    lastSpoke_ = port.epoch();
    if (requests_ < quickRequests)
        scheduleBeacon(port, within(port, port.now() + reactionTime(port) * (8 << requests_++), reactionTime(port)),
                       true);
}

void Tree::sendReport(Port& port, ByteView rider) {
    Bytes report;
    ByteWriter out(report);
    out.count(deepest());
    if (port.config().shape != TreeShape::Plain && !reported_) {
        out.count(descendants_ + 1);
        out.count(relays());
        out.append(rider);
    }
    reported_ = sendUp(port, MessageKind::Report, Traffic::Setup, report);
}

void Tree::reportLate(Port& port, std::uint32_t levels) {
    if (!route_ || isSink_)
        return;
    reportAt_ = port.now() + (levels - std::min(route_->depth, levels)) * SetUpTimetable(port.config()).step();
    port.setTimer(Timer::Report, reportAt_);
}

/// In a shaped tree a node picks among its best parents as it reports, by the reports that it has overheard. Those with
/// the least choice go first.
void Tree::onReportDue(Port& port, const Rider& rider) {
    reportAt_ = never;
    const TreeShape shape = port.config().shape;
    if (shape == TreeShape::Plain || !route_)
        return sendReport(port);
    auto choices =
        neighbours_.entries() | std::views::filter([this](const Neighbour& each) { return isAsGoodAsParent(each); });
    if (!std::exchange(hasTurn_, true)) {
        constexpr std::int64_t turns = 4;
        const Duration share = SetUpTimetable(port.config()).step() * 3 / 4 / turns;
        reportAt_ = within(
            port, port.now() + (std::clamp<std::int64_t>(std::ranges::distance(choices), 1, turns) - 1) * share, share);
        return port.setTimer(Timer::Report, reportAt_);
    }
    const auto best = std::ranges::max_element(choices, {}, [shape](const Neighbour& each) {
        return std::pair(shape == TreeShape::Gathered ? +each.followers : -each.followers, mix(raw(each.node)));
    });
    if (best != choices.end() && best->node != parent_)
        port.report(event::ParentChanged{port.self(), std::exchange(parent_, best->node), best->node, route_->depth});
    sendReport(port, rider());
}

void Tree::onTimer(Port& port, Timer timer, const Rider& rider) {
    if (timer == Timer::Heartbeat && isSilent(port)) {
        sendBeacon(port, false);
    } else if (timer == Timer::Report && port.now() >= reportAt_) {
        onReportDue(port, rider);
    } else if (timer == Timer::Beacon && port.now() >= beaconAt_) {
        beaconAt_ = never;
        sendBeacon(port, std::exchange(beaconToAll_, false), isGrowing(port) ? rider() : Bytes());
        if (beaconRepeats_ > 0) {
            --beaconRepeats_;
            const Duration share = SetUpTimetable(port.config()).step() / setUpBeacons;
            scheduleBeacon(port, within(port, port.now() + share / 4, share / 2), true);
        }
    }
}

void Tree::onBeacon(Port& port, const Incoming& message, const Beacon& beacon) {
    const bool isChild = beacon.parent == port.self();
    if (message.envelope.to == port.self())
        onChildFrame(port, message);
    if (!beacon.route && route_ && message.from != parent_)
        advertise(port);
    if (isSink_)
        return;
    neighbours_.hear(message.from, isChild ? std::nullopt : beacon.route, message.quality, parent_, ranksByHops(port));
    if (inSetUp(port) || port.config().tree.repair || !route_ || joinedLate())
        reconsider(port);
}

ByteView Tree::onReport(Port& port, const Incoming& message) {
    ByteReader in(message.payload);
    const auto next = [&] {
        return static_cast<std::uint32_t>(std::min<std::uint64_t>(in.count(), port.config().nodeCount));
    };
    const std::uint32_t depth = next();
    const std::uint32_t nodes = in.done() ? 0 : next();
    if (message.envelope.to != port.self()) {
        neighbours_.addFollowers(message.envelope.to, nodes);
        return {};
    }
    onChildFrame(port, message);
    descendants_ += nodes;
    relaysBelow_ += in.done() ? 0 : next();
    if (depth > deepest()) {
        deepest_ = depth;
        if (reported_)
            sendReport(port);
    }
    return in.rest();
}

void Tree::onReturned(Port& port, const Returned& message) {
    if (message.envelope.to == everyone || !message.envelope.persistent ||
        message.envelope.kind == MessageKind::CatchUp || !(port.config().tree.repair || inSetUp(port)))
        return;
    if (message.cause == DropCause::NoAck && message.envelope.to == parent_) {
        neighbours_.fail(parent_);
        reconsider(port);
    } else if (message.cause == DropCause::NoAck && (congestion_.isOn() || message.envelope.to == detour_.through)) {
        neighbours_.fail(message.envelope.to);
    }
    if (message.envelope.kind == MessageKind::Report && inSetUp(port))
        sendReport(port);
}

void Tree::reconsider(Port& port) {
    const bool byHops = ranksByHops(port);
    const std::uint32_t deepestParent = std::max(depthLimit_, 1U) - 1;
    if (!route_ || isGrowing(port))
        return setRoute(port, neighbours_.best({deepestParent, anyCost}, byHops));

    // A descendant's route costs more than ours, so one that does not is safe to take.
    const Neighbour* current = neighbours_.find(parent_);
    const Neighbour* best = neighbours_.best({deepestParent, route_->cost}, byHops);
    const bool holds = current && current->usable && current->route.depth <= deepestParent;
    const bool worthChanging =
        best && (!holds || (!byHops && best->rank() + NeighbourTable::hopCost / 2 < current->rank()));
    const Neighbour* chosen = worthChanging ? best : holds ? current : nullptr;
    if (chosen && chosen->through().cost > route_->cost && ++rises_ > mostRises)
        chosen = nullptr;
    setRoute(port, chosen);
}

void Tree::setRoute(Port& port, const Neighbour* parent) {
    const NodeIndex before = std::exchange(parent_, parent ? parent->node : noNode);
    const auto oldRoute = std::exchange(route_, parent ? std::optional(parent->through()) : std::nullopt);
    if (parent_ == before && route_ == oldRoute)
        return;
    if (parent_ != before && port.observed())
        port.report(event::ParentChanged{port.self(), before, parent_, route_ ? route_->depth : 0});
    if (!inSetUp(port) && port.config().tree.repair)
        reminders_ = remindersOfChange;
    if (!route_) {
        rises_ = 0;
        neighbours_.forgetRoutes();
        if (requests_ < quickRequests)
            announce(port);
        return;
    }
    if (!oldRoute) {
        attachedAt_ = port.now();
        beaconAt_ = never;
        beaconToAll_ = false;
    }
    const SetUpTimetable timetable(port.config());
    if (inSetUp(port) && !reported_ && route_ != oldRoute) {
        const Duration spread = port.config().shape == TreeShape::Plain ? timetable.step() * 3 / 4 : Duration();
        reportAt_ = within(port, std::max(port.now(), timetable.reportsOf(route_->depth)), spread);
        port.setTimer(Timer::Report, reportAt_);
    }
    if (!isGrowing(port)) {
        // The new parent must hear of it, so this one is not a broadcast.
        beaconToAll_ = false;
        announce(port);
    } else if (route_ != oldRoute) {
        beaconRepeats_ = port.config().contended ? setUpBeacons - 1 : 0;
        const Time turn = std::max(port.now(), timetable.beaconsOf(route_->depth));
        scheduleBeacon(port, within(port, turn, timetable.step() / setUpBeacons), true);
    }
}

} // namespace motelens
