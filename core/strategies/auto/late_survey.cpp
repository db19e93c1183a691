#include "strategies/auto/late_survey.h"

namespace motelens::adaptive {

namespace {

/// About how much of their frames steady sources save by a trunk.
constexpr double trunkSaving = 0.3;
/// For each node: its report, and its share in passing on the two orders.
constexpr double framesANode = 2.3;
/// A site is its node's address and about as many of its links.
constexpr double addressesASite = 5;

} // namespace

void LateSurvey::note(std::span<const NodeIndex> origins, const CostModel& model) {
    readings_ += static_cast<double>(origins.size());
    for (const NodeIndex origin : origins)
        hops_ += model.depthOf(origin).value_or(0);
}

/// The sources' depth stands for that of all nodes.
double LateSurvey::price(const MoteConfig& config) const {
    const double siteFrames = addressesASite * bitsFor(config.nodeCount - 1) / static_cast<double>(8 * config.payload);
    return static_cast<double>(config.nodeCount) * (framesANode + siteFrames * hops_ / std::max(readings_, 1.0));
}

bool LateSurvey::pays(Epochs past, Epochs hold, double framesAhead, const MoteConfig& config) const {
    const double chance = std::min(readings_ / static_cast<double>(past.count()) / static_cast<double>(sources_), 1.0);
    // Readings share a trunk's frames only when they are in one wave.
    const double together = 1 - std::pow(1 - chance, static_cast<double>(hold.count()));
    return trunkSaving * together * framesAhead > price(config);
}

} // namespace motelens::adaptive
