#pragma once

#include "strategies/auto/aimed_call.h"
#include "strategies/auto/cost_model.h"
#include "strategies/auto/join_space.h"
#include "strategies/auto/sample.h"

#include <set>

namespace motelens::adaptive {

/// The sink's summary of which node has which static attributes, by which it aims calls.
class Roster {
public:
    /// The space must outlive it. Calls are aimed only at those sides.
    Roster(const JoinSpace& space, Sides sides, std::size_t nodeCount)
        : space_(&space), sides_(sides), nodeCount_(nodeCount) {}

    /// Whether it is the first to show the node's static attributes, which `statics` is a digest of.
    bool isNews(NodeId node, std::uint64_t statics);
    /// The sides are those that the node's readings may pass.
    void enrol(const Seen& reading);
    /// A node that has not answered is avoided until it is heard from.
    void hear(const Introduction& word);

    /// Gives a roll to each of the silence's sides that can have one.
    void addRolls(Silence& silence, Epoch now, const CostModel& model) const;
    /// Adds those that it has come to know. No node is taken off, since it may have kept readings back.
    void renewRolls(Silence& silence, Epoch now, const CostModel& model) const;
    /// Adds their frames to the load. Nothing where a bulletin would take fewer, or some node may be out of reach.
    std::optional<std::vector<AimedCall>> aim(const Orders& orders, const Silence& silence, const Query& query,
                                              const MoteConfig& config, const CostModel& model, Load& load) const;

    void send(Port& port, const Query& query, std::span<const AimedCall> calls);
    /// The calls that were to pass the node. It forgets them.
    std::vector<Call> takeCallsThrough(NodeIndex suspect);

private:
    struct Entry {
        NodeId id;
        Point point;
    };

    std::optional<Roll> rollOf(Side side, const Roll& earlier, Epoch now, const CostModel& model) const;
    bool canReach(NodeIndex node, const CostModel& model) const;
    std::optional<Fanout> waysOf(const Call& call, const Roll& roll, const CostModel& model, double mostHops) const;

    const JoinSpace* space_;
    Sides sides_;
    std::size_t nodeCount_;
    std::unordered_map<NodeId, std::uint64_t> statics_;
    PerSide<std::vector<Entry>> entries_;
    std::set<NodeIndex> suspects_;
    /// Those that may yet turn out not to have arrived.
    std::vector<AimedCall> sent_;
    /// A node that has moved does not keep quiet under a roll, so it makes no more.
    bool hasSeenChange_ = false;
};

} // namespace motelens::adaptive
