#pragma once

#include "routing/congestion.h"

#include <list>

namespace motelens {

/// Sends a strategy's own messages, and holds them while the radio's queue is full or their addressee is congested.
class Courier {
public:
    explicit Courier(std::uint8_t query) : query_(query) {}

    void post(Port& port, Congestion& congestion, NodeIndex to, MessageKind kind, Traffic traffic, ByteView bytes);
    void release(Port& port, Congestion& congestion);
    /// Sends it again if the fault may have been the channel's. False if the addressee should be given up.
    bool retry(Port& port, Congestion& congestion, const Returned& message);

    bool holdsAny() const { return !held_.empty(); }
    std::size_t memory() const { return heldBytes_; }
    void reportLoss(Port& port) const;

private:
    struct Held {
        Envelope envelope;
        Bytes bytes;
    };

    void offer(Port& port, Congestion& congestion, const Envelope& envelope, ByteView bytes);

    std::uint8_t query_;
    std::list<Held> held_;
    std::size_t heldBytes_ = 0;
};

/// What each part of the substrate needs to send.
struct Post {
    Port& port;
    Courier& courier;
    Congestion& congestion;

    void send(NodeIndex to, MessageKind kind, Traffic traffic, ByteView bytes) const {
        courier.post(port, congestion, to, kind, traffic, bytes);
    }
    /// A moment from `start` on, at random within `span`.
    Time within(Time start, Duration span) const { return start + scaled(span, port.random().unit()); }
    /// Tells the viewer of a step. `words` is called only if there is one.
    template <class Words>
    void narrate(event::Decision::Kind kind, Words words) const {
        if (kind == event::Decision::Kind::Step ? port.observedInDetail() : port.observed())
            port.report(event::Decision{port.self(), kind, words()});
    }
    std::string ownName() const { return port.nameOf(port.self()); }
};

} // namespace motelens
