#include "query/pane_buffer.h"

namespace motelens {

void PaneBuffer::invalidate(Epoch changed) {
    if (changed <= summedUpTo_)
        olderUpTo_.reset();
}

void PaneBuffer::add(RowView row) {
    invalidate(epochOf(row));
    aggregator_.add(panes_[epochOf(row)], {row.data()});
}

void PaneBuffer::merge(Epoch epoch, RowView key, const Group& group) {
    invalidate(epoch);
    aggregator_.merge(panes_[epoch], key, group);
}

void PaneBuffer::mergeAll(Groups& into, const Groups& from) const {
    for (const auto& [key, group] : from)
        aggregator_.merge(into, key, group);
}

void PaneBuffer::sumAfresh(Epoch last) {
    older_.clear();
    newer_.clear();
    Groups sum;
    for (auto pane = std::make_reverse_iterator(panes_.upper_bound(last)); pane != panes_.rend(); ++pane) {
        mergeAll(sum, pane->second);
        for (const auto& [key, group] : pane->second)
            older_[key].emplace_back(pane->first, sum.at(key));
    }
    olderUpTo_ = summedUpTo_ = last;
}

Groups PaneBuffer::groupsIn(EpochRange range) {
    panes_.erase(panes_.begin(), panes_.lower_bound(range.first));
    if (!olderUpTo_ || *olderUpTo_ < range.first)
        sumAfresh(range.last);
    for (auto pane = panes_.upper_bound(summedUpTo_); pane != panes_.end() && pane->first <= range.last; ++pane)
        mergeAll(newer_, pane->second);
    summedUpTo_ = range.last;
    Groups groups = newer_;
    for (auto& [key, sums] : older_) {
        while (!sums.empty() && sums.back().first < range.first)
            sums.pop_back();
        if (!sums.empty())
            aggregator_.merge(groups, key, sums.back().second);
    }
    return groups;
}

Origins PaneBuffer::latestIn(EpochRange range, std::size_t most) const {
    Origins origins;
    for (auto pane = std::make_reverse_iterator(panes_.upper_bound(range.last));
         pane != panes_.rend() && pane->first >= range.first && origins.size() < most; ++pane)
        origins.insert(origins.begin(), Origin{pane->first});
    return origins;
}

} // namespace motelens
