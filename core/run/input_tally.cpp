#include "run/input_tally.h"

#include <algorithm>

namespace motelens {

InputTally::InputTally(const Plan& plan) {
    if (plan.join()) {
        join_.emplace(plan);
        reach_ = plan.join()->window.reach();
    }
}

void InputTally::add(RowView reading, Sides sides) {
    for (const Side side : bothSides) {
        if (!sides.has(side))
            continue;
        if (!join_)
            add(epochOf(reading), 1);
        else if (const auto handle = join_->add(side, reading))
            join_->countPairs(
                *handle, [&](Epoch partners, std::uint64_t pairs) { add(std::max(handle->epoch, partners), pairs); });
    }
}

void InputTally::add(Epoch epoch, std::uint64_t count) {
    if (totals_.empty() || epoch > totals_.back().first)
        open_[epoch] += count;
}

void InputTally::close(Epoch epoch) {
    totals_.emplace_back(epoch, upTo(epoch) + open_[epoch]);
    open_.erase(open_.begin(), open_.upper_bound(epoch));
    if (join_)
        join_->forgetBefore(epoch.next() - reach_);
}

std::uint64_t InputTally::upTo(Epoch epoch) const {
    const auto after = std::ranges::upper_bound(totals_, epoch, {}, &std::pair<Epoch, std::uint64_t>::first);
    return after == totals_.begin() ? 0 : std::prev(after)->second;
}

std::uint64_t InputTally::between(std::optional<Epoch> first, Epoch last) const {
    return upTo(last) - (first ? upTo(std::min(first->previous(), last)) : 0);
}

} // namespace motelens
