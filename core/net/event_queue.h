#pragma once

#include "model/units.h"

#include <algorithm>
#include <span>
#include <vector>

namespace motelens {

/// Pending events as plain data, earliest first. `Entry` has a `time`, and `before()` orders entries totally.
template <class Entry>
class EventQueue {
public:
    Time nextTime() const { return heap_.empty() ? never : heap_.front().time; }
    /// The earliest entry, then the two that one of is next.
    std::span<const Entry> soonest() const { return std::span(heap_).first(std::min<std::size_t>(heap_.size(), 3)); }
    std::size_t size() const { return heap_.size(); }

    void push(const Entry& entry) {
        heap_.push_back(entry);
        std::push_heap(heap_.begin(), heap_.end(), later);
    }

    Entry pop() {
        std::pop_heap(heap_.begin(), heap_.end(), later);
        const Entry entry = heap_.back();
        heap_.pop_back();
        return entry;
    }

private:
    static constexpr auto later = [](const Entry& a, const Entry& b) { return b.before(a); };

    std::vector<Entry> heap_;
};

} // namespace motelens
