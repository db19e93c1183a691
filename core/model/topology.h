#pragma once

#include "model/geometry.h"
#include "model/value.h"

#include <optional>
#include <string>
#include <string_view>

namespace motelens {

struct StaticAttribute {
    std::string name;
    PerNode<Value> values;
};

/// The nodes of a network, in rising order of id.
struct Nodes {
    PerNode<NodeId> ids;
    PerNode<Position> positions;
    /// Names that the nodes have beside their ids; empty if none has.
    PerNode<std::string> labels;
    std::vector<StaticAttribute> attributes;
    /// False where the positions were only computed for drawing.
    bool placed = true;

    std::size_t size() const { return ids.size(); }
    auto indices() const { return nodeIndices(size()); }
    std::optional<NodeIndex> find(NodeId id) const;
    /// NULL where the node or the whole table lacks the attribute.
    Value attribute(std::string_view name, NodeIndex node) const;
};

struct Link {
    NodeIndex to{};
    /// Chance that a full frame arrives on a quiet channel; 0 for a signal that only interferes.
    float delivery = 1;
    /// Received power over the noise floor, as a ratio.
    float signal = strongSignal;

    /// For links given without a strength: equal, and far above the noise.
    static constexpr float strongSignal = 1e4F;

    bool usable() const { return delivery > 0; }
};

struct DirectedLink {
    NodeIndex from{};
    Link link;
};

/// A link's place among all the links of its topology.
enum class LinkIndex : std::uint32_t {};

/// Who hears whom.
class Links {
public:
    Links() = default;
    /// Of two links between the same nodes, the first is kept.
    Links(std::size_t nodeCount, const std::vector<DirectedLink>& links, bool deliveryFollowsSignal = false);

    /// In rising order of receiver.
    std::span<const Link> from(NodeIndex node) const {
        return {links_.data() + starts_[raw(node)], links_.data() + starts_[raw(node) + 1]};
    }
    const Link* between(NodeIndex sender, NodeIndex receiver) const;
    DirectedLink at(LinkIndex index) const;
    LinkIndex indexOf(const Link& link) const { return LinkIndex{static_cast<std::uint32_t>(&link - links_.data())}; }

    std::size_t nodeCount() const { return starts_.size() - 1; }
    std::size_t size() const { return links_.size(); }
    std::size_t usableCount() const { return usableCount_; }
    bool anyLossy() const { return anyLossy_; }
    /// Whether `delivery` only restates `signal`, so that a radio which models noise must not apply both.
    bool deliveryFollowsSignal() const { return deliveryFollowsSignal_; }

private:
    std::vector<std::uint32_t> starts_{0};
    std::vector<Link> links_;
    std::size_t usableCount_ = 0;
    bool anyLossy_ = false;
    bool deliveryFollowsSignal_ = false;
};

struct Topology {
    Nodes nodes;
    Links links;
    NodeIndex sink{};
    /// What its files held that was left out.
    std::vector<std::string> notes;

    std::size_t size() const { return nodes.size(); }
    /// "node 12", or "the sink".
    std::string nameOf(NodeIndex node) const;
};

} // namespace motelens
