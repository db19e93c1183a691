#include "routing/wave.h"

namespace motelens {
namespace {

/// Room in one slot for about as many senders as share a neighbourhood.
constexpr int leastSlotHops = 24;
constexpr int gatherHops = 4;

} // namespace

Wave::Wave(const MoteConfig& config, std::uint32_t treeDepth, bool slotted, bool leavesRoom, Holding holding)
    : calendar_(config.calendar), holding_(holding), treeDepth_(std::max(treeDepth, 1U)), slotted_(slotted),
      gather_(gatherHops * config.hop) {
    const Duration period = calendar_.period;
    const bool wholeEpoch = config.contended && !leavesRoom;
    lead_ = wholeEpoch ? Duration() : period / 8;
    span_ = wholeEpoch ? period : period / 2;
    if (slotted) {
        slot_ = std::max(span_ / (treeDepth_ + 1), config.contended ? leastSlotHops * config.hop : Duration());
        spread_ = config.contended ? scaled(slot_, 0.75) : Duration();
        length_ = lead_ + slot_ * (treeDepth_ + (config.contended ? 1 : 0));
    } else {
        length_ = lead_ + span_ + (treeDepth_ + 1) * gather_;
    }
    patience_ = config.contended ? 2 * length_ + period / 2 : scaled(period, 0.98);
    // A slow wave, and what follows it, uses up part of the deadline.
    if (config.contended)
        holding_.span = std::max(holding_.span - calendar_.covering(patience_ + length_), Epochs(1));
}

/// Data that has missed its slot waits at each level, and all that may take an eighth of an epoch.
std::uint32_t Wave::mostLevels(const MoteConfig& config) {
    return static_cast<std::uint32_t>(std::min<std::int64_t>(config.calendar.period / 8 / (gatherHops * config.hop),
                                                             static_cast<std::int64_t>(config.nodeCount) - 1));
}

Epoch Wave::laterCarrier(Epoch epoch) const {
    const Epoch last =
        holding_.from.previous() + span() * (std::max(epoch - holding_.from, Epochs(0)).count() / span().count() + 1);
    return epoch <= holding_.until ? std::min(last, holding_.until) : last;
}

Time Wave::sendTime(Epoch epoch, std::uint32_t depth, double share) const {
    if (!slotted_)
        return start(carrier(epoch)) + scaled(span_, share);
    return start(carrier(epoch)) + slot_ * (treeDepth_ - std::min(depth, treeDepth_)) + scaled(spread_, share);
}

} // namespace motelens
