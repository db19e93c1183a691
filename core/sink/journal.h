#pragma once

#include "model/scenario.h"
#include "sink/report.h"

#include <deque>
#include <functional>
#include <unordered_map>

namespace motelens::sink {

/// The latest readings, in the order in which they came.
class Journal {
public:
    static constexpr std::size_t mostEntries = 200'000;

    struct Entry {
        /// When it came, which never falls from one entry to the next.
        EpochPoint heard;
        Epoch epoch;
        NodeId node{};
        std::optional<NodeId> parent;
        /// False for the further samples of a message.
        bool beginsMessage = true;
        /// Whether its message is a copy of the node's last, as after a lost acknowledgement.
        bool isRepeat = false;
        /// Messages that the node's counter skipped before this one.
        std::uint32_t lost = 0;
        /// By column. Those that were first heard of later are left out.
        std::vector<Value> values;

        Value operator[](std::size_t column) const { return column < values.size() ? values[column] : null; }
    };

    /// Hears of each entry that has to make room.
    std::function<void(const Entry&)> evicted;

    const Entry& add(EpochPoint heard, Epoch epoch, const Report& reading);

    /// Every field but `id`, in the order in which they were first heard.
    const Names& columns() const { return columns_; }
    const std::deque<Entry>& entries() const { return entries_; }
    /// The latest epoch of which a reading has been let go, if any has.
    const std::optional<Epoch>& latestEvicted() const { return latestEvicted_; }

private:
    struct LastMessage {
        Value count = null;
        Epoch epoch;
        std::vector<Value> values;
        bool isRepeat = false;
    };

    Names columns_;
    std::unordered_map<std::string, std::size_t> places_;
    std::unordered_map<NodeId, LastMessage> last_;
    std::deque<Entry> entries_;
    std::optional<Epoch> latestEvicted_;
};

} // namespace motelens::sink
