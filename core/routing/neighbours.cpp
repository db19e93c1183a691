#include "routing/neighbours.h"

#include <algorithm>
#include <tuple>

namespace motelens {
namespace {

constexpr std::uint8_t mostFailures = 6;
constexpr float leastQuality = 0.02F;

/// A frame and its acknowledgement must both get through.
std::uint16_t linkCostOf(float quality) {
    const float each = std::max(quality, leastQuality);
    return static_cast<std::uint16_t>(NeighbourTable::hopCost / (each * each));
}

auto standing(const Neighbour& neighbour, bool byHops) {
    return std::tuple(byHops ? neighbour.route.depth : 0, neighbour.rank(), neighbour.node);
}

} // namespace

const Neighbour* NeighbourTable::find(NodeIndex node) const {
    const auto found = std::ranges::find(entries_, node, &Neighbour::node);
    return found == entries_.end() ? nullptr : &*found;
}

void NeighbourTable::hear(NodeIndex node, const std::optional<Route>& route, float quality, NodeIndex parent,
                          bool byHops) {
    Neighbour heard{node, route.value_or(Route()), linkCostOf(quality), 0, route.has_value()};
    if (const auto known = std::ranges::find(entries_, node, &Neighbour::node); known != entries_.end()) {
        heard.failures = known->failures;
        *known = heard;
    } else if (heard.usable && entries_.size() < capacity) {
        entries_.push_back(heard);
    } else if (heard.usable) {
        const auto dispensable = [&](const Neighbour& each) {
            return std::tuple(each.node != parent, !each.usable && each.failures == 0, !each.usable,
                              standing(each, byHops));
        };
        const auto worst = std::ranges::max_element(entries_, {}, dispensable);
        if (dispensable(heard) < dispensable(*worst))
            *worst = heard;
    }
}

void NeighbourTable::fail(NodeIndex node) {
    if (const auto known = std::ranges::find(entries_, node, &Neighbour::node); known != entries_.end()) {
        known->usable = false;
        known->failures = std::min<std::uint8_t>(known->failures + 1, mostFailures);
    }
}

void NeighbourTable::addFollowers(NodeIndex node, std::uint64_t count) {
    if (const auto known = std::ranges::find(entries_, node, &Neighbour::node); known != entries_.end())
        known->followers = static_cast<std::uint16_t>(std::min<std::uint64_t>(known->followers + count, 0xffff));
}

void NeighbourTable::forgetRoutes() {
    for (Neighbour& neighbour : entries_)
        neighbour.usable = false;
}

const Neighbour* NeighbourTable::best(Route limit, bool byHops) const {
    const Neighbour* found = nullptr;
    for (const Neighbour& each : entries_) {
        const bool allowed = each.usable && each.route.depth <= limit.depth && each.route.cost <= limit.cost;
        if (allowed && (!found || standing(each, byHops) < standing(*found, byHops)))
            found = &each;
    }
    return found;
}

} // namespace motelens
