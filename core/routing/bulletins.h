#pragma once

#include "routing/tree.h"

#include <functional>

namespace motelens {

/// The numbered messages that the sink sends to every node: first the query, then whatever its strategy adds.
///
/// Nodes with children broadcast each one on. Each node keeps those that still matter, to give to a child that missed
/// them.
class Bulletins {
public:
    /// Acts on a bulletin, and says up to which epoch it matters.
    using Apply = std::function<Epoch(ByteView)>;

    std::uint64_t version() const { return version_; }
    std::size_t memory() const { return memory_; }
    /// The first query. Empty until it has that.
    Bytes first() const { return log_.empty() ? Bytes() : log_.front().body; }
    /// How many had expired before it could catch up with them.
    std::uint64_t neverHeard() const { return version_ - heard_; }

    /// The bulletins in a catch-up message, oldest first.
    static void forEachMissed(ByteView message, const std::function<void(std::uint64_t version, ByteView body)>& visit);

    void publish(Port& port, Tree& tree, ByteView body, const Apply& apply);
    void onBulletin(Port& port, Tree& tree, ByteView message, const Apply& apply);
    void onCatchUp(Port& port, Tree& tree, ByteView message, const Apply& apply);
    /// The first bulletin has come on a beacon. The node's own beacon passes it on.
    void adopt(Tree& tree, ByteView body, const Apply& apply);
    void onBeacon(Port& port, const Incoming& message, const Beacon& beacon);
    void onTimer(Port& port, Tree& tree, Timer timer);
    void onEpoch(Port& port, Tree& tree);
    /// Asks the parent at that time, if the bulletin has not come by then.
    void expect(Port& port, std::uint64_t version, Time by);

private:
    struct Item {
        std::uint64_t version;
        Epoch expires;
        Bytes body;
    };

    void take(Tree& tree, std::uint64_t version, ByteView body, const Apply& apply);
    void relay(Port& port, const Tree& tree);

    std::vector<Item> log_;
    std::size_t memory_ = 0;
    std::uint64_t version_ = 0;
    std::uint64_t relayed_ = 0;
    std::uint64_t heard_ = 0;
    /// The newest that it knows to exist. There is always a query.
    std::uint64_t newest_ = 1;
    Time askAt_ = never;
};

} // namespace motelens
