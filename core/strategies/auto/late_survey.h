#pragma once

#include "strategies/auto/cost_model.h"

namespace motelens::adaptive {

/// Judges by the readings that come whether a query that began with no reports would gain from a trunk.
class LateSurvey {
public:
    explicit LateSurvey(std::size_t sources) : sources_(sources) {}

    void note(std::span<const NodeIndex> origins, const CostModel& model);
    /// About how many frames the survey and its two orders would take.
    double price(const MoteConfig& config) const;
    /// `past` epochs have been seen, and `framesAhead` are expected with no trunk.
    bool pays(Epochs past, Epochs hold, double framesAhead, const MoteConfig& config) const;

private:
    std::size_t sources_;
    double readings_ = 0;
    double hops_ = 0;
};

} // namespace motelens::adaptive
