#include "query/window_buffer.h"

#include "query/groups.h"

#include <algorithm>
#include <utility>

namespace motelens {

bool WindowBuffer::before(const Held& a, const Held& b) {
    return a.row.epoch() != b.row.epoch() ? a.row.epoch() < b.row.epoch() : KeyOrder()(a.row.values, b.row.values);
}

void WindowBuffer::add(StampedRow row) {
    const bool passes = holds(test_, RowView(row.values));
    waiting_.push_back({std::move(row), passes});
}

void WindowBuffer::beginEpoch(Epoch epoch) {
    epoch_ = epoch;
    const auto ready = std::ranges::partition(waiting_, [&](const Held& each) { return each.row.epoch() > epoch; });
    std::ranges::sort(ready, before);
    std::ranges::move(ready, std::back_inserter(due_));
    waiting_.erase(ready.begin(), ready.end());
    if (window_->rowSlide > 0)
        return;
    admit(due_.size());
    renewals_ = window_->renewalsIn(epoch);
    renewalsDone_ = 0;
}

void WindowBuffer::admit(std::size_t count) {
    const auto held = std::ssize(rows_);
    for (; count > 0; --count) {
        rows_.push_back(std::move(due_.front()));
        due_.pop_front();
    }
    const auto fresh = rows_.begin() + held;
    if (fresh == rows_.end())
        return;
    unseenFrom_ = std::min(unseenFrom_, fresh->row.epoch());
    std::inplace_merge(std::upper_bound(rows_.begin(), fresh, *fresh, before), fresh, rows_.end(), before);
}

bool WindowBuffer::renew() {
    const bool inTime = std::holds_alternative<Window::InTime>(window_->extent);
    if (window_->rowSlide > 0) {
        const std::int64_t count = std::min<std::int64_t>(window_->rowSlide - rowsSinceRenewal_, std::ssize(due_));
        admit(static_cast<std::size_t>(count));
        rowsSinceRenewal_ = (rowsSinceRenewal_ + count) % window_->rowSlide;
        if (count == 0 || rowsSinceRenewal_ > 0)
            return false;
        if (inTime)
            range_ = window_->rangeAt(rows_.back().row.epoch());
    } else {
        if (renewalsDone_ == renewals_.size())
            return false;
        const Duration offset = renewals_[renewalsDone_++];
        if (inTime)
            range_ = window_->rangeAt(epoch_, offset);
    }
    if (!window_->goesByTime())
        mark();
    return true;
}

void WindowBuffer::mark() {
    if (range_) {
        for (Held& each : rows_) {
            each.inside = range_->has(each.row.epoch());
            each.expired = each.row.epoch() < range_->first;
        }
        return;
    }
    const auto [newest, oldest] = std::get<Window::InRows>(window_->extent);
    std::map<std::vector<Value>, std::int64_t, KeyOrder> counted;
    std::vector<Value> key(window_->partition.size());
    for (auto place = rows_.size(); place > 0; --place) {
        Held& each = rows_[place - 1];
        std::ranges::transform(window_->partition, key.begin(),
                               [&](const Expr& part) { return evaluate(part, RowView(each.row.values)); });
        const std::int64_t back = counted[key]++;
        each.inside = newest <= back && back <= oldest;
        each.expired = back > oldest;
    }
}

/// A row may come after its window was renewed, as a join's network sends a reading only once it has a partner.
WindowBuffer::Contents WindowBuffer::lookByTime(bool withKept) {
    Contents contents;
    if (!range_)
        return contents;
    const auto [first, last] = *range_;
    while (!rows_.empty() && rows_.front().row.epoch() < first && !rows_.front().wasInside)
        rows_.pop_front();
    const auto from = [this](Epoch epoch) {
        return std::ranges::partition_point(rows_, [&](const Held& each) { return each.row.epoch() < epoch; });
    };
    for (Held& each : std::ranges::subrange(rows_.begin(), from(first))) {
        if (std::exchange(each.wasInside, false))
            contents.left.push_back(&each.row);
    }
    for (auto each = from(withKept ? first : std::max(first, unseenFrom_));
         each != rows_.end() && each->row.epoch() <= last; ++each) {
        if (each->passes)
            (std::exchange(each->wasInside, true) ? contents.kept : contents.entered).push_back(&each->row);
    }
    unseenFrom_ = last.next();
    return contents;
}

WindowBuffer::Contents WindowBuffer::look(bool withKept) {
    if (window_->goesByTime())
        return lookByTime(withKept);
    std::erase_if(rows_, [](const Held& each) { return each.expired && !each.wasInside; });
    Contents contents;
    for (Held& each : rows_) {
        const bool was = std::exchange(each.wasInside, each.inside);
        if (each.passes && (was || each.inside))
            (!was ? contents.entered : each.inside ? contents.kept : contents.left).push_back(&each.row);
    }
    return contents;
}

} // namespace motelens
