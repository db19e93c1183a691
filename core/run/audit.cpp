#include "run/audit.h"

#include "query/block.h"

namespace motelens {

Audit::Audit(std::shared_ptr<const Plan> plan, bool keepMissed)
    : exact_(std::move(plan), false), keepMissed_(keepMissed) {
    if (exact_.plan().sinkPart())
        inputs_.emplace(Inputs{InputTally(exact_.plan()), InputTally(exact_.plan())});
}

void Audit::endEpoch(Epoch epoch) {
    if (inputs_)
        inputs_->taken.close(epoch);
    if (exact_.plan().closesEpochs())
        unjudged_[epoch] = exact_.close(epoch, EpochPoint());
    exact_.expectNothingBefore(epoch.next());
}

/// These rows have no keys, so they are compared as bags.
std::uint64_t Audit::judgeWindows(Epoch epoch, const std::vector<ClosedGroup>& exact,
                                  const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow) {
    auto& [taken, arrived, shortEpochs] = *inputs_;
    arrived.close(epoch);
    if (arrived.between(epoch, epoch) > taken.between(epoch, epoch))
        throw std::logic_error("the network counted a reading twice");
    if (arrived.between(epoch, epoch) < taken.between(epoch, epoch))
        shortEpochs.push_back(epoch);
    const auto sameRow = [](const ClosedGroup& a, const ClosedGroup& b) {
        return std::ranges::equal(a.row, b.row, sameValue);
    };
    if (std::ranges::equal(exact, delivered, sameRow))
        return exact.size();

    const Ages ages = exact_.plan().sinkPart()->ages();
    const auto first = ages.oldest ? std::optional(epoch - *ages.oldest) : std::nullopt;
    const Epoch last = epoch - ages.newest;
    const std::uint64_t inputs = arrived.between(first, last);
    const std::uint64_t ofInputs = taken.between(first, last);
    std::map<RowView, std::size_t, KeyOrder> unmatched;
    for (const ClosedGroup& truth : exact)
        ++unmatched[truth.row];
    const auto takeOne = [&](const ClosedGroup& group) {
        const auto found = unmatched.find(group.row);
        if (found == unmatched.end() || found->second == 0)
            return false;
        --found->second;
        return true;
    };
    std::uint64_t right = 0;
    for (std::size_t index = 0; index < delivered.size(); ++index) {
        if (takeOne(delivered[index]))
            ++right;
        else
            partialRows_.push_back({firstRow + index, epoch, inputs, ofInputs});
    }
    const auto laterShort = std::ranges::upper_bound(shortEpochs, last);
    const Epoch blamed = laterShort == shortEpochs.begin() ? epoch : *std::prev(laterShort);
    for (const ClosedGroup& truth : exact) {
        if (!keepMissed_ || !takeOne(truth))
            continue;
        Origins& origins = missedGroups_.emplace_back(MissedGroup{epoch, truth.row, inputs, ofInputs}).origins;
        std::ranges::copy_if(truth.origins, std::back_inserter(origins),
                             [](const Origin& each) { return each.node.has_value(); });
        origins.push_back({blamed});
    }
    return right;
}

std::uint64_t Audit::judge(Epoch epoch, const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow) {
    const std::vector<ClosedGroup> exact = std::move(unjudged_[epoch]);
    unjudged_.erase(epoch);
    if (inputs_)
        return judgeWindows(epoch, exact, delivered, firstRow);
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
            missedGroups_.push_back({epoch, truth.row, group.inputs, truth.inputs, {Origin{epoch}}});
    }
    if (next != delivered.end())
        throw std::logic_error("the network delivered a group that no reading belongs to");
    return right;
}

} // namespace motelens
