#include "strategies/auto/overseer.h"

#include <utility>

namespace motelens::adaptive {

namespace {

/// Against all that was known before it, since a tally is about as long as those before it together.
constexpr double tallyWeight = 0.7;

} // namespace

void Overseer::start(const Query& query, const MoteConfig& config, bool mayBroadcast) {
    rules_.hold = query.wave.span();
    if (const Epochs silence = query.longestSilence(config); mayBroadcast && rules_.multicasts && silence > Epochs(0))
        rules_.longestSilence = silence;
}

bool Overseer::note(const Seen& reading, const CostModel& model) {
    const std::vector<NodeId> group = points_.note(reading);
    for (const NodeId partner : group)
        isBroken_ |= std::ranges::count(members_, model.nodeWith(partner), &Member::node) > 0;
    return !group.empty();
}

void Overseer::hear(const Introduction& word) {
    if (word.fault && word.fault != word.node)
        points_.avoid(*word.fault);
    if (word.fault && !members_.empty()) {
        breaks_ += std::exchange(isBroken_, true) ? 0 : 1;
        // A node names itself when a frame has passed it by.
        isWary_ |= word.fault == word.node;
    }
    if (!word.outflow)
        return;
    if (const auto member = std::ranges::find(members_, word.node, &Member::node); member != members_.end()) {
        member->rate = std::lerp(member->rate, rateOf(*word.outflow), tallyWeight);
        unseen_.reset();
    }
}

Placement Overseer::place(const Sample& sample, CostModel& model) const {
    PlacingRules rules = rules_;
    if (isWary_)
        rules.longestSilence.reset();
    return points_.place(sample, model, rules);
}

/// Of many nodes one will lose its orders, which takes a heartbeat to find.
Epochs Overseer::noticeFor(std::span<const Member> members, const MoteConfig& config) const {
    return isWary_ && stopsIn(members) > PlacingRules::smallGroup ? config.tree.heartbeat + Epochs(2) : Epochs(0);
}

double Overseer::breakRate(Epochs age) const {
    return std::max(breaks_ - 1, 0) / static_cast<double>(age.count());
}

void Overseer::end() {
    isBroken_ = false;
    members_.clear();
    unseen_.reset();
}

NodeIndex Overseer::uplinkOf(NodeIndex node, Sides sides) const {
    const auto member = std::ranges::find(members_, node, &Member::node);
    return member == members_.end() ? node : member->uplinkFor(sides);
}

const Load& Overseer::unseenLoad(const CostModel& model) {
    if (!unseen_)
        unseen_ = routesOf(members_, model, rules_);
    return *unseen_;
}

} // namespace motelens::adaptive
