#pragma once

#include "strategies/auto/join_points.h"
#include "strategies/auto/query.h"

namespace motelens::adaptive {

/// The sink's dealings with join points: how far the radio can be trusted, whether the placement in force has missed
/// anything, and what it costs where the sink cannot see.
class Overseer {
public:
    /// The space must outlive it. `isLossy` if frames may be lost even while nothing is broken.
    Overseer(const JoinSpace& space, const PlacingRules& rules, bool isLossy)
        : points_(space), rules_(rules), isWary_(isLossy) {}

    /// The nodes' copy of the query has its timetable.
    void start(const Query& query, const MoteConfig& config, bool mayBroadcast);
    /// Whether it shows its node in a new role.
    bool note(const Seen& reading, const CostModel& model);
    void hear(const Introduction& word);

    Placement place(const Sample& sample, CostModel& model) const;
    /// How long before they take effect the orders for these members should go out.
    Epochs noticeFor(std::span<const Member> members, const MoteConfig& config) const;
    /// How often a fault has broken a placement, for an epoch. The first is taken for bad luck.
    double breakRate(Epochs age) const;

    void begin(std::vector<Member> members) { members_ = std::move(members); }
    void end();
    /// Whether a join point may have missed some pair.
    bool isBroken() const { return isBroken_; }
    /// Where one of the node's readings that has come to the sink set out from.
    NodeIndex uplinkOf(NodeIndex node, Sides sides) const;
    /// For one epoch, between the members and their join points.
    const Load& unseenLoad(const CostModel& model);

private:
    JoinPoints points_;
    PlacingRules rules_;
    /// Whether it counts on frames being lost, so that join points need acknowledgements and early notice.
    bool isWary_;
    int breaks_ = 0;
    /// Of the placement in force.
    std::vector<Member> members_;
    bool isBroken_ = false;
    std::optional<Load> unseen_;
};

} // namespace motelens::adaptive
