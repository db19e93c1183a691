#include "routing/gpsr.h"

#include "model/random.h"

#include <bit>
#include <numbers>

namespace motelens {
namespace {

double dot(Spot from, Spot a, Spot b) {
    return static_cast<double>(a.x - from.x) * static_cast<double>(b.x - from.x) +
           static_cast<double>(a.y - from.y) * static_cast<double>(b.y - from.y);
}

/// No two nodes are equally near.
auto nearness(const Located& node, Spot goal) {
    return std::pair(dot(goal, node.at, node.at), node.node);
}

double angleOf(Spot from, Spot to) {
    return std::atan2(static_cast<double>(to.y - from.y), static_cast<double>(to.x - from.x));
}

/// The right-hand rule: the first Gabriel edge anticlockwise from the direction of `after`, which itself comes last.
NodeIndex nextEdge(Spot self, std::span<const Located> neighbours, Spot after) {
    std::pair best(std::numeric_limits<double>::infinity(), noNode);
    for (const Located& end : neighbours) {
        const auto isWitness = [&](const Located& other) {
            return other.at != self && other.at != end.at && dot(other.at, self, end.at) <= 0;
        };
        if (end.at == self || std::ranges::any_of(neighbours, isWitness))
            continue;
        const double turn = angleOf(self, end.at) - angleOf(self, after);
        best = std::min(best, {turn > 0 ? turn : turn + 2 * std::numbers::pi, end.node});
    }
    return best.second;
}

} // namespace

void Spot::write(ByteWriter& out) const {
    out.integer(x);
    out.integer(y);
}

void Bearing::write(ByteWriter& out) const {
    goal.write(out);
    out.count(hops * std::uint64_t{2} + (perimeter ? 1 : 0));
    if (perimeter) {
        writeNode(out, perimeter->entered.node);
        perimeter->entered.at.write(out);
        writeNode(out, perimeter->firstHop);
    }
}

Bearing Bearing::read(ByteReader& in) {
    Bearing bearing{Spot::read(in)};
    const std::uint64_t code = in.count();
    bearing.hops = static_cast<std::uint32_t>(code / 2);
    if (code % 2 == 1)
        bearing.perimeter = {{readNode(in), Spot::read(in)}, readNode(in)};
    return bearing;
}

NodeIndex nextHop(Bearing& bearing, const Located& self, std::span<const Located> neighbours, NodeIndex sender) {
    const auto toGoal = [&](const Located& node) { return nearness(node, bearing.goal); };
    const auto before = std::ranges::find(neighbours, sender, &Located::node);
    ++bearing.hops;
    if (bearing.perimeter && before != neighbours.end() && toGoal(self) >= toGoal(bearing.perimeter->entered)) {
        const NodeIndex next = nextEdge(self.at, neighbours, before->at);
        return self.node == bearing.perimeter->entered.node && next == bearing.perimeter->firstHop ? noNode : next;
    }
    bearing.perimeter.reset();
    if (const auto nearest = std::ranges::min_element(neighbours, {}, toGoal);
        nearest != neighbours.end() && toGoal(*nearest) < toGoal(self))
        return nearest->node;
    bearing.perimeter = {self, nextEdge(self.at, neighbours, bearing.goal)};
    return bearing.perimeter->firstHop;
}

Spot hashedSpot(Value key, const Extent& extent) {
    Random random = Random().fork(std::bit_cast<std::uint64_t>(key + 0.0));
    return Spot::of(
        {extent.least.x + random.unit() * extent.width(), extent.least.y + random.unit() * extent.height()});
}

} // namespace motelens
