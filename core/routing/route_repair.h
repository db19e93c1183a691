#pragma once

#include "routing/branching.h"
#include "routing/neighbourhood.h"

namespace motelens {

/// One node's part in finding a way round a broken hop, for itself or for another node.
///
/// RepairRoute walks the trees depth first, led by the summaries of ids. If that fails, rings of growing radius are
/// flooded.
class RouteRepairer {
public:
    struct Context {
        const Post& post;
        std::span<const Branching> forest;
        const Neighbourhood& neighbours;
        /// The first tree's.
        std::uint32_t depth;
    };

    struct Outcome {
        NodeIndex target{};
        /// From the next hop on. Empty if none was found.
        PathVector path;
    };

    /// `rest` is the path from the hop that failed on.
    void begin(const Context& context, const PathVector& rest);
    void abandon() { own_.clear(); }

    Time nextTime() const;
    void onTime(const Context& context);
    void onMessage(const Context& context, const Incoming& message, Topic topic, ByteReader& in);
    void onReturned(const Context& context, Topic topic, ByteReader& in);

    /// The repairs that have ended since the last call.
    std::vector<Outcome> takeOutcomes() { return std::exchange(outcomes_, {}); }
    bool isBusy() const { return !own_.empty(); }
    /// Retries aside.
    std::uint64_t framesSent() const { return frames_; }

private:
    struct Request {
        std::uint8_t serial = 0;
        /// Any of these will do. The last is the target.
        PathVector goals;
        /// From the node that asks, to the sender.
        PathVector trail;
        /// For a ring, the hops that are left.
        std::uint32_t reach = 0;
        Trees climbs;

        Bytes encode(Topic topic) const;
        static Request decode(ByteReader& in);
    };

    struct Own {
        Request request;
        /// Nothing while it walks the trees.
        std::optional<std::size_t> ring;
        Time deadline;
    };

    /// One arrival of a walk, and where it has yet to try.
    struct Frame {
        Request request;
        std::vector<Lead> leads;
    };

    struct Visit {
        NodeIndex asker;
        std::uint8_t serial;
        Time expires;
        VisitRule rule;
        std::vector<Frame> frames;
    };

    void send(const Context& context, NodeIndex to, ByteView message);
    Visit* findVisit(const Request& request);
    Visit& addVisit(const Context& context, const Request& request);
    bool answer(const Context& context, const Request& request);
    void walk(const Context& context, Request request, NodeIndex broken);
    void tryNext(const Context& context, Visit& visit);
    void escalate(const Context& context, std::uint8_t serial);
    void passBack(const Context& context, const Request& found);
    void finish(std::uint8_t serial, const PathVector& way);

    std::vector<Own> own_;
    std::vector<Visit> visits_;
    /// Rings to pass on, each after a pause of its own.
    std::vector<std::pair<Time, Bytes>> relays_;
    std::vector<Outcome> outcomes_;
    std::uint8_t serial_ = 0;
    std::uint64_t frames_ = 0;
};

} // namespace motelens
