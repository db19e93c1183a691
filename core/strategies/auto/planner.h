#pragma once

#include "strategies/auto/caller.h"
#include "strategies/auto/overseer.h"
#include "strategies/auto/roster.h"

namespace motelens::adaptive {

/// A plan that the sink could turn to, and what it would have cost over the sample.
struct Candidate {
    PlanKind kind = PlanKind::Collect;
    Silence silence;
    Cost rate;
    /// For one epoch, by the objective: how much more it may well cost than the sample shows.
    double risk = 0;
};

/// Prices plans by playing them over readings that have already reached the sink.
struct Planner {
    const Query& query;
    const JoinSpace& space;
    const MoteConfig& config;
    const AutoSettings& settings;
    const Sample& sample;
    CostModel& model;
    /// Null where calls are not aimed.
    const Roster* roster;

    Candidate collecting() const;
    /// The cheapest of each other kind that applies.
    std::vector<Candidate> alternatives(const Cost& collecting, const Stakes& stakes, const Overseer* points) const;

private:
    /// It stops early once the rate is well above `rival`.
    Candidate replay(PlanKind kind, const Silence& silence, const Stakes& stakes, double rival) const;
    std::optional<Silence> band(const PerSide<std::size_t>& dimensions) const;
    double wandering(const PerSide<std::size_t>& dimensions) const;
};

} // namespace motelens::adaptive
