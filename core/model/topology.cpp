#include "model/topology.h"

#include "model/error.h"

#include <numeric>

namespace motelens {

std::optional<NodeIndex> Nodes::find(NodeId id) const {
    if (ids.empty())
        return std::nullopt;
    // Ids usually have no gaps.
    const NodeIndex guess{raw(id) - raw(ids.front())};
    if (raw(guess) < size() && ids[guess] == id)
        return guess;
    const auto found = std::ranges::lower_bound(ids, id);
    if (found == ids.end() || *found != id)
        return std::nullopt;
    return NodeIndex{static_cast<std::uint32_t>(found - ids.begin())};
}

Value Nodes::attribute(std::string_view name, NodeIndex node) const {
    const auto found = std::ranges::find_if(attributes, [&](const auto& each) { return sameName(each.name, name); });
    return found == attributes.end() ? null : found->values[node];
}

Links::Links(std::size_t nodeCount, const std::vector<DirectedLink>& links, bool deliveryFollowsSignal)
    : starts_(nodeCount + 1), links_(links.size()), deliveryFollowsSignal_(deliveryFollowsSignal) {
    for (const DirectedLink& each : links)
        ++starts_[raw(each.from) + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::uint32_t> ends(starts_.begin(), starts_.end() - 1);
    for (const DirectedLink& each : links)
        links_[ends[raw(each.from)]++] = each.link;

    std::uint32_t kept = 0;
    for (std::size_t node = 0; node < nodeCount; ++node) {
        const std::span own(links_.begin() + starts_[node], links_.begin() + ends[node]);
        if (!std::ranges::is_sorted(own, {}, &Link::to))
            std::ranges::stable_sort(own, {}, &Link::to);
        starts_[node] = kept;
        for (const Link link : own) {
            if (kept > starts_[node] && links_[kept - 1].to == link.to)
                continue;
            links_[kept++] = link;
            usableCount_ += link.usable() ? 1 : 0;
            anyLossy_ |= link.usable() && link.delivery < 1;
        }
    }
    starts_.back() = kept;
    links_.resize(kept);
}

const Link* Links::between(NodeIndex sender, NodeIndex receiver) const {
    const auto own = from(sender);
    const auto found = std::ranges::lower_bound(own, receiver, {}, &Link::to);
    return found != own.end() && found->to == receiver ? &*found : nullptr;
}

DirectedLink Links::at(LinkIndex index) const {
    const auto sender = std::ranges::upper_bound(starts_, raw(index)) - starts_.begin() - 1;
    return {NodeIndex{static_cast<std::uint32_t>(sender)}, links_[raw(index)]};
}

std::string Topology::nameOf(NodeIndex node) const {
    return node == sink ? "the sink" : "node " + std::to_string(raw(nodes.ids[node]));
}

} // namespace motelens
