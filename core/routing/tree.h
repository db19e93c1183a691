#pragma once

#include "net/port.h"
#include "routing/congestion.h"
#include "routing/neighbours.h"
#include <functional>

namespace motelens {

/// When each part of set-up happens. Motes know how many of them there are, which bounds the depth.
class SetUpTimetable {
public:
    explicit SetUpTimetable(const MoteConfig& config)
        : step_(64 * config.hop), levels_(static_cast<Duration::rep>(config.nodeCount) + 8),
          extra_(config.strategySetUp) {}

    Duration length() const { return 3 * levels_ * step_ + extra_; }
    Duration step() const { return step_; }
    /// Beacons spread outwards, a level a step.
    Time beaconsOf(std::uint32_t depth) const { return Time(-length()) + depth * step_; }
    Time beaconsOver() const { return Time(-2 * levels_ * step_ - extra_); }
    /// Then each subtree's depth is reported inwards.
    Time reportsOf(std::uint32_t depth) const { return queryTime() - (depth + 1) * step_; }
    Time queryTime() const { return Time(-levels_ * step_ - extra_); }
    /// By now every node has the query.
    Time strategyTime() const { return Time(-extra_); }

private:
    Duration step_;
    Duration::rep levels_;
    Duration extra_;
};

/// A neighbour that the sink would rather have one query's data go through.
struct Detour {
    NodeIndex through = noNode;
    /// The node's depth by that way, which sets its slot.
    std::uint32_t depth = 0;
    std::uint8_t query = 0;
};

/// One node's part in a routing tree that is built by beacons and heals itself.
///
/// A node takes a new parent only among neighbours that cannot be its descendants. With none left it tells its children
/// and asks for offers. If a lost beacon lets a loop form anyway, the costs in it count up, and a node whose route
/// keeps getting dearer gives it up. The check on upward frames, and repeats of each change, keep that count going.
/// With no repair, only a node that joins late can close a loop, so it relays only for nodes one level below it.
class Tree {
public:
    /// Gives the bytes that go at the end of one of set-up's beacons, or of the node's first report.
    using Rider = std::function<Bytes()>;

    explicit Tree(bool isSink) : isSink_(isSink) {}

    bool isSink() const { return isSink_; }
    NodeIndex parent() const { return parent_; }
    const std::optional<Route>& route() const { return route_; }
    const NeighbourTable& neighbours() const { return neighbours_; }
    Congestion& congestion() { return congestion_; }
    /// The greatest depth in this node's subtree, once set-up has reported it.
    std::uint32_t deepest() const { return std::max(deepest_, route_ ? route_->depth : 0); }
    bool hasChildren(const Port& port) const;
    /// The nodes of its subtree that pass bulletins on, itself included. Only a shaped tree counts them.
    std::uint32_t relays() const { return relaysBelow_ + (descendants_ > 0 ? 1 : 0); }

    void setVersion(std::uint64_t version) { version_ = version; }
    /// Sets the depth limit from the depth of the first tree.
    void setFirstDepth(std::uint32_t depth);

    /// It is followed while that neighbour's route is no dearer than this node's. Detours alone must form no loop.
    void setDetour(Port& port, const Detour& detour);
    /// Where the latest query's data goes.
    NodeIndex nextHop() const { return openDetour() ? detour_.through : parent_; }
    /// How many hops it takes from here.
    std::optional<std::uint32_t> dataDepth() const {
        return openDetour() ? detour_.depth : route_ ? std::optional(route_->depth) : std::nullopt;
    }

    /// False without a parent, or if the radio's queue is full.
    bool sendUp(Port& port, MessageKind kind, Traffic traffic, ByteView payload, std::uint8_t query = 0) {
        const bool persistent = port.config().tree.repair || traffic == Traffic::Setup;
        if (congestion_.isOn() && traffic == Traffic::Data && parent_ != noNode)
            return sendAround(port, {parent_, kind, traffic, check(port, route_->depth), false, persistent, query},
                              payload);
        if (const Neighbour* through = openDetour();
            through && through->node != parent_ && traffic == Traffic::Data && query == detour_.query)
            return port.send(
                {through->node, kind, traffic, check(port, through->through().depth), false, persistent, query},
                payload);
        if (parent_ == noNode ||
            !port.send({parent_, kind, traffic, check(port, route_->depth), isOverheard(port, kind), persistent, query},
                       payload))
            return false;
        lastSpoke_ = port.epoch();
        return true;
    }

    void noteChild(const Port& port) { lastChildHeard_ = port.epoch(); }
    /// To be called for every frame that a child sends up. False if passing it on could take it round for ever.
    bool onChildFrame(Port& port, const Incoming& message) {
        noteChild(port);
        if (route_ && message.envelope.check == check(port, route_->depth + 1))
            return true;
        correctChildren(port);
        return port.config().tree.repair || !joinedLate();
    }

    /// Sends the parent a beacon soon, which it answers with any bulletins that this node lacks.
    void announce(Port& port);
    /// Broadcasts a beacon soon, for all who route through this node.
    void advertise(Port& port);
    /// Makes the report that it left out of set-up, a step after the level below. The sink has all after `levels`
    /// steps.
    void reportLate(Port& port, std::uint32_t levels);

    void onBoot(Port& port);
    void onEpoch(Port& port);
    void onTimer(Port& port, Timer timer, const Rider& rider);
    void onBeacon(Port& port, const Incoming& message, const Beacon& beacon);
    /// Returns what rode on it, if it is a child's.
    ByteView onReport(Port& port, const Incoming& message);
    void onReturned(Port& port, const Returned& message);

private:
    std::uint8_t check(const Port& port, std::uint32_t depth) const {
        return (depth + (port.config().tree.repair ? 37 * version_ : 0)) % Envelope::checkValues;
    }
    /// As after a restart, when nodes that it knows nothing of may route through it.
    bool joinedLate() const { return attachedAt_ > Time(); }
    static bool isOverheard(const Port& port, MessageKind kind) {
        return kind == MessageKind::Beacon || (kind == MessageKind::Report && port.config().shape != TreeShape::Plain);
    }

    const Neighbour* openDetour() const {
        const Neighbour* through = detour_.through == noNode || !route_ ? nullptr : neighbours_.find(detour_.through);
        return through && through->usable && through->route.cost <= route_->cost ? through : nullptr;
    }

    void correctChildren(Port& port);
    /// To the parent or another neighbour at its depth, unless all of those are congested.
    bool sendAround(Port& port, Envelope envelope, ByteView payload);
    void scheduleBeacon(Port& port, Time at, bool toAll);
    void sendBeacon(Port& port, bool toAll, ByteView bulletin = {});
    void sendReport(Port& port, ByteView rider = {});
    void onReportDue(Port& port, const Rider& rider);
    bool isAsGoodAsParent(const Neighbour& neighbour) const {
        return neighbour.usable && neighbour.through() == route_;
    }
    void reconsider(Port& port);
    void setRoute(Port& port, const Neighbour* parent);
    bool isSilent(const Port& port) const;

    bool isSink_;
    NodeIndex parent_ = noNode;
    std::optional<Route> route_;
    std::uint64_t version_ = 0;
    Epoch lastSpoke_;
    std::optional<Epoch> lastChildHeard_;

    NeighbourTable neighbours_;
    Detour detour_;
    std::uint32_t depthLimit_ = 0;
    std::uint32_t deepest_ = 0;
    std::uint32_t descendants_ = 0;
    std::uint32_t relaysBelow_ = 0;
    bool reported_ = false;
    bool hasTurn_ = false;
    bool beaconToAll_ = false;
    std::uint8_t beaconRepeats_ = 0;
    /// Requests for a parent since it last kept one for a whole epoch.
    std::uint8_t requests_ = 0;
    /// Times that its route has got dearer without a steady spell between.
    std::uint8_t rises_ = 0;
    /// Epochs in which it is still to repeat its last change, which a child may have missed.
    std::uint8_t reminders_ = 0;
    Time beaconAt_ = never;
    Time reportAt_ = never;
    Time attachedAt_;
    Time nextCorrection_ = Time::min();
    Congestion congestion_;
};

} // namespace motelens
