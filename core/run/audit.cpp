#include "run/audit.h"

namespace motelens {

void Audit::endEpoch(Epoch epoch) {
    if (exact_.plan().aggregate())
        unjudged_[epoch] = exact_.close(epoch, EpochPoint());
    exact_.expectNothingBefore(epoch.next());
}

std::uint64_t Audit::judge(Epoch epoch, const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow) {
    const std::vector<ClosedGroup> exact = std::move(unjudged_[epoch]);
    unjudged_.erase(epoch);
    std::uint64_t right = 0;
    std::uint64_t row = firstRow;
    auto next = delivered.begin();
    for (const ClosedGroup& truth : exact) {
        const ClosedGroup none;
        const ClosedGroup& group =
            next != delivered.end() && std::ranges::equal(next->key, truth.key, sameValue) ? *next++ : none;
        if (group.inputs > truth.inputs)
            throw std::logic_error("the network counted a reading twice");
        if (!group.row.empty() && group.inputs < truth.inputs)
            partialRows_.push_back({row, epoch, group.inputs, truth.inputs});
        row += group.row.empty() ? 0 : 1;
        if (!truth.row.empty() && std::ranges::equal(truth.row, group.row, sameValue))
            ++right;
        else if (!truth.row.empty() && keepMissed_)
            missedGroups_.push_back({epoch, truth.row, group.inputs, truth.inputs});
    }
    if (next != delivered.end())
        throw std::logic_error("the network delivered a group that no reading belongs to");
    return right;
}

} // namespace motelens
