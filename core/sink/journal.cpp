#include "sink/journal.h"

#include "sink/epoch_clock.h"

#include <algorithm>

namespace motelens::sink {

const Journal::Entry& Journal::add(EpochPoint heard, Epoch epoch, const Report& reading) {
    Entry entry{entries_.empty() ? heard : std::max(heard, entries_.back().heard), epoch, reading.node(),
                asNode(reading["parent"]), reading.sample == 0};
    entry.values.resize(columns_.size(), null);
    for (const Field& field : reading.fields) {
        if (field.name != "id" && columns_.size() < Report::mostColumns &&
            places_.try_emplace(field.name, columns_.size()).second) {
            columns_.push_back(columnName(field.name));
            entry.values.push_back(null);
        }
        if (const auto place = places_.find(field.name); place != places_.end())
            entry.values[place->second] = field.value;
    }

    LastMessage& last = last_[entry.node];
    if (entry.beginsMessage) {
        const auto steps = counterSteps(last.count, reading["count"]);
        entry.lost = steps > 1 && steps <= mostLost ? static_cast<std::uint32_t>(*steps - 1) : 0;
        last.isRepeat = steps == 0 && epoch == last.epoch && std::ranges::equal(entry.values, last.values, sameValue);
        last.count = reading["count"];
        last.epoch = epoch;
        last.values = entry.values;
    }
    entry.isRepeat = last.isRepeat;

    if (entries_.size() == mostEntries) {
        if (evicted)
            evicted(entries_.front());
        latestEvicted_ = std::max(latestEvicted_, std::optional(entries_.front().epoch));
        entries_.pop_front();
    }
    return entries_.emplace_back(std::move(entry));
}

} // namespace motelens::sink
