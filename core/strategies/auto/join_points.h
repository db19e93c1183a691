#pragma once

#include "strategies/auto/cost_model.h"
#include "strategies/auto/join_space.h"
#include "strategies/auto/orders.h"
#include "strategies/auto/sample.h"

#include <map>
#include <set>

namespace motelens::adaptive {

/// Join points, and their traffic over a sample.
struct Placement {
    std::vector<Member> members;
    /// For one epoch, from the members to the join points.
    Load routes;
    /// The same, and all that climbs the tree, for the whole sample.
    Load whole;
};

/// Sorts the nodes heard so far into groups, such that static predicates keep readings of different groups from
/// joining, and gives a small group a join point where that is cheaper than the sink.
class JoinPoints {
public:
    static constexpr std::size_t largestGroup = 12;

    /// The space must outlive it.
    explicit JoinPoints(const JoinSpace& space) : space_(&space) {}

    /// If the reading shows its node in a new role: all the nodes of the group that it is now in.
    std::vector<NodeId> note(const Seen& reading);
    /// No later route goes through it.
    void avoid(NodeIndex node) { avoided_.insert(node); }

    Placement place(const Sample& sample, CostModel& model) const;

private:
    struct Source {
        std::vector<std::pair<Side, Box>> roles;
        NodeId group{};
    };

    struct Ways;

    /// A reading of the sample.
    struct Entry {
        const Seen* reading;
        NodeIndex node;
        std::size_t wave;
        bool isMatched = false;
    };

    Ways waysFrom(NodeIndex start, const CostModel& model) const;
    void findMatches(std::vector<Entry>& entries) const;
    std::vector<Member> bestPoint(const std::vector<NodeId>& group, const std::vector<Entry>& entries,
                                  std::size_t waves, CostModel& model) const;

    const JoinSpace* space_;
    std::map<NodeId, Source> sources_;
    std::set<NodeIndex> avoided_;
    /// With very many sources most frames are shared, and the sink is the place to join.
    bool gaveUp_ = false;
};

} // namespace motelens::adaptive
