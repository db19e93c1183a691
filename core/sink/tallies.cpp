#include "sink/tallies.h"

#include <algorithm>

namespace motelens::sink {
namespace {

/// Reported parents can form a loop.
constexpr std::uint32_t mostHops = 64;

} // namespace

float Tallies::Node::presence(EpochPoint now) const {
    constexpr double faintest = 0.25;
    constexpr double gapsBeforeFading = 3;
    // One message gives no pace to go by.
    if (messages < 2)
        return messages == 0 ? faintest : 1;
    const double usualGap = std::max((lastHeard - firstHeard).count() / static_cast<double>(messages - 1), 1.0);
    return static_cast<float>(std::clamp(2 - (now - lastHeard).count() / usualGap / gapsBeforeFading, faintest, 1.0));
}

bool Tallies::add(const Journal::Entry& entry) {
    Node& node = nodes_[entry.node];
    node.values.resize(std::max(node.values.size(), entry.values.size()), null);
    for (std::size_t column = 0; column < entry.values.size(); ++column)
        node.values[column] = isNull(entry.values[column]) ? node.values[column] : entry.values[column];
    if (!entry.beginsMessage)
        return false;
    const bool moved = node.parent && entry.parent && entry.parent != node.parent;
    node.parent = entry.parent ? entry.parent : node.parent;
    node.firstHeard = node.messages++ == 0 ? entry.heard : node.firstHeard;
    node.lastHeard = entry.heard;
    node.lost += entry.lost;
    NodeId at = entry.node;
    for (std::uint32_t hop = 0; hop < mostHops; ++hop) {
        Node& relay = nodes_[at];
        ++relay.carried;
        if (relay.parent.value_or(at) == at)
            break;
        at = *relay.parent;
    }
    return moved;
}

const Tallies::Node& Tallies::operator[](NodeId id) const {
    static const Node unheard;
    const auto found = nodes_.find(id);
    return found == nodes_.end() ? unheard : found->second;
}

std::uint32_t Tallies::depthOf(NodeId id) const {
    std::uint32_t depth = 0;
    for (; depth < mostHops && (*this)[id].parent.value_or(id) != id; ++depth)
        id = *(*this)[id].parent;
    return depth;
}

} // namespace motelens::sink
