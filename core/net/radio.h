#pragma once

#include "model/random.h"
#include "model/scenario.h"
#include "model/topology.h"
#include "net/events.h"
#include "net/ledger.h"

#include <functional>

namespace motelens {

/// Why a node or link is out of service. It works again when no reason is left.
enum class Outage : std::uint8_t { Scripted = 1, Random = 2, Battery = 4 };

/// Which nodes and links work, and what each node has done.
struct NetworkState {
    PerNode<std::uint8_t> nodeOutages;
    /// By LinkIndex; empty until a link is first cut.
    std::vector<std::uint8_t> linkOutages;
    PerNode<NodeCounters> counters;
    NetworkCounters totals;

    bool alive(NodeIndex node) const { return nodeOutages[node] == 0; }
    bool isCut(const Links& links, const Link& link) const {
        return !linkOutages.empty() && linkOutages[raw(links.indexOf(link))] != 0;
    }
};

/// A radio's surroundings during one call: the network below it, and the programs above.
class RadioHost {
public:
    RadioHost(const Links& topologyLinks, NetworkState& networkState, Observer* listener)
        : links(topologyLinks), state(networkState), observer(listener && listener->wantsDetail ? listener : nullptr) {}
    virtual ~RadioHost() = default;

    virtual void receive(NodeIndex node, Time now, const Incoming& message) = 0;
    virtual void giveBack(NodeIndex node, Time now, const Returned& message) = 0;
    /// A hint that the node's program will run soon.
    virtual void expect(NodeIndex node) const = 0;
    virtual void queueFreed(NodeIndex node, Time now) = 0;

    void countSent(Time now, NodeIndex from, const Envelope& envelope, ByteView message,
                   const frame::Fragment& fragment, Duration airtime, std::uint8_t sequence, std::uint16_t attempt) {
        NodeCounters& counters = state.counters[from];
        ++counters.sent;
        counters.bytesSent += frame::physicalBytes + fragment.frameBytes(envelope);
        ++state.totals.frames[envelope.traffic];
        state.totals.retries += attempt > 1 ? 1 : 0;
        if (observer)
            observer->observe({now, event::FrameSent{from, envelope, airtime, sequence, attempt,
                                                     static_cast<std::uint32_t>(fragment.index),
                                                     Bytes(message.begin(), message.end())}});
    }

    void countReceived(NodeIndex node, const Envelope& envelope, const frame::Fragment& fragment) {
        ++state.counters[node].received;
        state.counters[node].bytesReceived += frame::physicalBytes + fragment.frameBytes(envelope);
    }

    void countAck(Time now, NodeIndex from, NodeIndex to, std::uint8_t sequence) {
        state.counters[from].bytesSent += frame::physicalBytes + frame::ackBytes;
        state.counters[to].bytesReceived += frame::physicalBytes + frame::ackBytes;
        if (observer)
            observer->observe({now, event::AckSent{from, to, sequence}});
    }

    void countMissed(Time now, const event::FrameMissed& miss) {
        if (!miss.ack) {
            ++state.counters[miss.to].missed;
            ++state.totals.missed[miss.cause];
        }
        if (observer)
            observer->observe({now, miss});
    }

    /// Whether a broadcast is meant for the node at the end of this link.
    bool listens(const Link& link) const { return link.usable() && state.alive(link.to) && !state.isCut(links, link); }

    /// Why no frame at all can get to the node, if none can.
    std::optional<MissCause> obstacle(NodeIndex to, const Link* link) const {
        if (!state.alive(to))
            return MissCause::ReceiverDown;
        return link && link->usable() && !state.isCut(links, *link) ? std::nullopt : std::optional(MissCause::NoLink);
    }

    const Links& links;
    NetworkState& state;
    /// Set only if it wants every frame.
    Observer* const observer;
    /// `Radio::run` stops here. A program that sets an earlier timer pulls it in.
    Time horizon = never;
};

/// The link layer of every node. Its state must be plain, copyable data.
class Radio {
public:
    virtual ~Radio() = default;

    /// False if the node's queue is full.
    virtual bool send(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, ByteView payload) = 0;
    /// Calls `lost` for each message that a node which is switched off had queued.
    virtual void setPower(NodeIndex node, bool on, const std::function<void(const Envelope&, ByteView)>& lost) = 0;

    virtual Time nextTime() const = 0;
    /// Handles events before the host's horizon, at most `most` of them.
    virtual void run(RadioHost& host, std::size_t most) = 0;
    /// Messages of the kinds that an answer depends on, queued or on the air.
    virtual std::size_t underWay() const = 0;
};

/// How many times a persistent message is given the standard's full set of tries.
inline constexpr int persistentRounds = 3;

} // namespace motelens
