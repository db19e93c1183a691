#include "model/geometry.h"

namespace motelens {

Extent Extent::of(std::span<const Position> positions) {
    if (positions.empty())
        return {};
    Extent extent{positions.front(), positions.front()};
    for (const Position& at : positions) {
        extent.least = {std::min(extent.least.x, at.x), std::min(extent.least.y, at.y), std::min(extent.least.z, at.z)};
        extent.greatest = {std::max(extent.greatest.x, at.x), std::max(extent.greatest.y, at.y),
                           std::max(extent.greatest.z, at.z)};
    }
    return extent;
}

Vicinity::Vicinity(const PerNode<Position>& positions, Metres reach) : bandHeight_(std::max(reach.count(), 1e-6)) {
    entries_.reserve(positions.size());
    for (const NodeIndex node : nodeIndices(positions.size()))
        entries_.push_back({bandOf(positions[node].y), positions[node], node});
    std::sort(entries_.begin(), entries_.end());
}

} // namespace motelens
