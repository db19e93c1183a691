#pragma once

#include "strategies/auto/query.h"
#include "strategies/auto/survey.h"

namespace motelens::adaptive {

/// Whether so many sources are few enough to gain from a trunk.
bool suitsTrunk(std::size_t sources, const Query& query, const MoteConfig& config);

/// Ways from the sink to the survey's sources that share as many hops as they can. Nothing if the tree is as good.
std::optional<Fanout> planTrunk(const Survey& survey, NodeIndex sink, const Query& query, const MoteConfig& config);

} // namespace motelens::adaptive
