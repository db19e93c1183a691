#pragma once

#include "routing/route_repair.h"

#include <map>

namespace motelens {

/// A payload and where it is still to go: by path vectors, or by GPSR.
struct Parcel {
    /// Each starts at the next hop, and an empty one ends here.
    std::vector<PathVector> paths;
    std::optional<Bearing> bearing;
    /// With a bearing. `noNode` is whichever node is nearest to the goal.
    NodeIndex addressee = noNode;
    /// Whether the payload is a tuple, and not a strategy's own business.
    bool isTuple = true;
    /// How often a repair has changed its way.
    std::uint8_t reroutings = 0;
    ByteView payload;

    void encode(Bytes& bytes, std::span<const PathVector> onward) const;
    /// The payload stays in `bytes`.
    void decode(ByteView bytes);
};

/// Passes parcels on: sharing common hops, going round congested neighbours, and holding them while a path is mended.
class Forwarder {
public:
    class Client {
    public:
        virtual ~Client() = default;
        virtual void arrived(const Post& post, const Parcel& parcel) = 0;
        /// The tuple cannot be got to that node.
        virtual void stranded(const Post& post, NodeIndex target, ByteView tuple) = 0;
    };

    struct Context : RouteRepairer::Context {
        Client& client;
    };

    void send(const Context& context, Parcel& parcel, NodeIndex sender = noNode);
    void onMessage(const Context& context, const Incoming& message);
    /// The addressee has been given up.
    void onReturned(const Context& context, const Returned& message);

    RouteRepairer& repairer() { return repairer_; }
    const RouteRepairer& repairer() const { return repairer_; }
    /// Acts on the repairs that have ended.
    void settleRepairs(const Context& context);
    /// What waits for a repair is stranded.
    void forgetRoutes(const Context& context);

    std::size_t memory() const;
    void reportLoss(Port& port, std::uint8_t query) const;
    /// The ways that repairs have found, from this node on.
    std::vector<PathVector> mendedPaths(NodeIndex self) const;
    std::uint64_t repairsBegun() const { return repairsBegun_; }
    std::uint64_t repairsMade() const { return repairsMade_; }

private:
    /// What to do with parcels for one target whose next hop is broken.
    struct Patch {
        PathVector broken;
        /// Empty while it is sought, and if none was found.
        PathVector way;
        bool isSought = false;
        /// The repair buffer, with how often each was rerouted.
        std::vector<std::pair<std::uint8_t, Bytes>> waiting;
    };

    void sendGeographically(const Context& context, Parcel& parcel, NodeIndex sender);
    /// False if the path has been taken out of the parcel.
    bool patch(const Context& context, Parcel& parcel, PathVector& path);
    void mend(const Context& context, const PathVector& rest);

    RouteRepairer repairer_;
    std::map<NodeIndex, Patch> patches_;
    std::uint64_t repairsBegun_ = 0;
    std::uint64_t repairsMade_ = 0;
};

} // namespace motelens
