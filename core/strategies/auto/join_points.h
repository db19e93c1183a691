#pragma once

#include "strategies/auto/join_space.h"
#include "strategies/auto/placer.h"

#include <map>
#include <set>

namespace motelens::adaptive {

/// Join points, and their traffic over a sample.
struct Placement {
    std::vector<Member> members;
    Cost rate;
    /// The share by which it may well cost more, as the sample is short.
    double risk = 0;
};

/// Sorts the nodes heard so far into groups, such that static predicates keep readings of different groups from
/// joining, and gives a group join points where they are cheaper than the sink.
class JoinPoints {
public:
    /// The space must outlive it.
    explicit JoinPoints(const JoinSpace& space) : space_(&space) {}

    /// If the reading shows its node in a new role: all the nodes of the group that it is now in.
    std::vector<NodeId> note(const Seen& reading);
    /// No later way goes through it.
    void avoid(NodeIndex node) { avoided_.insert(node); }

    Placement place(const Sample& sample, CostModel& model, PlacingRules rules) const;

private:
    struct Source {
        std::vector<std::pair<Side, Box>> roles;
        Partners partners;
        NodeId group{};
    };

    const JoinSpace* space_;
    std::map<NodeId, Source> sources_;
    std::set<NodeIndex> avoided_;
    /// With very many sources most frames are shared, and the sink is the place to join.
    bool gaveUp_ = false;
};

} // namespace motelens::adaptive
