#pragma once

#include "strategies/auto/source_group.h"

#include <set>

namespace motelens::adaptive {

struct PlacingRules {
    /// A mote of a given size has room for this many sources at its join point.
    static constexpr std::size_t smallGroup = 12;

    /// The most sources that send to one join point.
    std::size_t mostSenders = std::numeric_limits<std::size_t>::max();
    /// In all the members' fanouts, which every node is sent.
    std::size_t mostStops = 1536;
    /// Whether a source's ways may share hops.
    bool multicasts = true;
    /// Given if stops may broadcast: how long they may then be silent.
    std::optional<Epochs> longestSilence;
    /// From one wave to the next.
    Epochs hold{1};
};

/// The cheapest way found to join a group in the network. Nothing if the sink is cheaper, even with no other traffic to
/// share frames with.
std::vector<Member> cheapestMembers(SourceGroup& group, CostModel& model, const std::set<NodeIndex>& avoided,
                                    const PlacingRules& rules);

std::size_t stopsIn(std::span<const Member> members);
/// For one epoch, from the members to their join points.
Load routesOf(std::span<const Member> members, const CostModel& model, const PlacingRules& rules);

} // namespace motelens::adaptive
