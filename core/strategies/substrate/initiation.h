#pragma once

#include "routing/forest.h"
#include "routing/forwarder.h"
#include "strategies/substrate/pairs.h"

namespace motelens::substrate {

/// A node's part in one round of finding the pairs and agreeing where to join them.
///
/// Whatever goes wrong, it errs towards the sink. A pair is joined in the network only once its sender is sure to send,
/// and a node that may have missed a partner knows that it is not `isWhole`.
class Initiation {
public:
    struct Context {
        const Post& post;
        const Query& query;
        const Round& round;
        const Forest& forest;
        const Neighbourhood& neighbours;
        Pairs& pairs;
        /// Sends a parcel by GPSR.
        std::function<void(Parcel&)> route;

        /// To the next node on its path.
        void pass(const Letter& letter) const {
            post.send(*(std::ranges::find(letter.path, post.port.self()) + 1), MessageKind::Reply, Traffic::Setup,
                      letter.encode());
        }
    };

    virtual ~Initiation() = default;

    virtual Time nextTime() const = 0;
    virtual void onTime(const Context& context) = 0;
    /// A letter for this node, or one that this node is to take further than its path goes.
    virtual void onLetter(const Context& context, Letter letter) = 0;
    virtual void onSearch(const Context&, const Incoming&) {}
    virtual void onEcho(const Context&, NodeIndex /*sender*/, ByteView) {}
    virtual void onParcel(const Context&, ByteView /*payload*/) {}

    virtual bool isWhole() const = 0;
    /// Whether the node has more partners than any node should keep.
    virtual bool isCrowded() const { return false; }
    virtual std::size_t memory() const = 0;
    virtual void count(NamedCounts&) const {}
};

/// Takes out the hops between this node and the furthest one on the path that it hears.
Letter shortcut(const Initiation::Context& context, Letter letter);

/// By BestRoute, from each node of the first side.
Polymorphic<Initiation> initiateBySearch(const Round& round, NodeIndex self);
/// By a geographic hash table: each node registers its key at the node nearest to the key's hash.
Polymorphic<Initiation> initiateByHash(const Round& round, NodeIndex self);

} // namespace motelens::substrate
