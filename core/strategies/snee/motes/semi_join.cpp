#include "strategies/snee/motes/semi_join.h"

#include <algorithm>
#include <utility>

namespace motelens::snee {
namespace {

constexpr auto epochOfRow = [](const auto& row) { return epochOf(row.values); };

} // namespace

bool SemiJoin::pairs(const Row& first, const Row& second) const {
    const Epochs apart = epochOfRow(second) - epochOfRow(first);
    return first.sides.has(Side::First) && second.sides.has(Side::Second) && apart >= window_.least &&
           apart <= window_.most && holds(test_, RowPair{first.values.data(), second.values.data()});
}

void SemiJoin::add(RowView reading, Sides sides, const std::function<void(RowView, Sides)>& passOn) {
    const Epoch epoch = epochOf(reading);
    Row& added = *rows_.insert(std::ranges::upper_bound(rows_, epoch, {}, epochOfRow),
                               {{reading.begin(), reading.end()}, sides});
    const auto end = std::ranges::upper_bound(rows_, epoch + window_.reach(), {}, epochOfRow);
    for (auto row = std::ranges::lower_bound(rows_, epoch - window_.reach(), {}, epochOfRow); row != end; ++row) {
        if ((row->passedOn && added.passedOn) || !(pairs(*row, added) || pairs(added, *row)))
            continue;
        for (Row* partner : {&*row, &added}) {
            if (!std::exchange(partner->passedOn, true))
                passOn(partner->values, partner->sides);
        }
    }
}

void SemiJoin::expectNothingBefore(Epoch epoch) {
    rows_.erase(rows_.begin(), std::ranges::lower_bound(rows_, epoch - window_.reach(), {}, epochOfRow));
}

} // namespace motelens::snee
