#include "strategies/common/trigger_store.h"

namespace motelens {

void MatchingQuery::writeOwn(ByteWriter& out, const Schema& schema) const {
    TriggeredQuery::writeOwn(out, schema);
    writeExpr(out, match, schema);
}

void MatchingQuery::readOwn(ByteReader& in, const Schema& schema) {
    TriggeredQuery::readOwn(in, schema);
    setMatch(readExpr(in, schema));
}

void MatchingQuery::setMatch(Expr test) {
    match = std::move(test);
    triggerColumns = {column::id};
    matchStored = match.withColumns([this](Expr& read) {
        if (read.side != Side::First)
            return;
        if (std::ranges::count(triggerColumns, read.column) == 0)
            triggerColumns.push_back(read.column);
        read.column = static_cast<ColumnIndex>(std::ranges::find(triggerColumns, read.column) - triggerColumns.begin());
    });
}

void TriggerStore::add(const MatchingQuery& query, RowView trigger) {
    Triggers& known = triggers_[epochOf(trigger)];
    known.ids.insert(std::ranges::upper_bound(known.ids, nodeOf(trigger)), nodeOf(trigger));
    for (const ColumnIndex index : query.triggerColumns)
        known.rows.push_back(trigger[raw(index)]);
    ++size_;
}

void TriggerStore::forgetBefore(Epoch epoch) {
    const auto kept = triggers_.lower_bound(epoch);
    for (auto each = triggers_.begin(); each != kept; ++each)
        size_ -= each->second.ids.size();
    triggers_.erase(triggers_.begin(), kept);
}

bool TriggerStore::has(Epoch epoch, NodeId origin) const {
    const auto known =
        !triggers_.empty() && triggers_.rbegin()->first == epoch ? triggers_.end() - 1 : triggers_.find(epoch);
    if (known == triggers_.end())
        return false;
    // Among a few, comparing with all costs less than the wrong guesses of a search.
    const auto& ids = known->second.ids;
    return ids.size() <= fewTriggers ? std::ranges::count(ids, origin) > 0 : std::ranges::binary_search(ids, origin);
}

bool TriggerStore::matchesAny(const MatchingQuery& query, RowView reading) const {
    const TimeWindow window = query.window.reversed();
    const std::size_t stride = query.triggerColumns.size();
    for (auto place = triggers_.lower_bound(epochOf(reading) + window.least);
         place != triggers_.end() && place->first <= epochOf(reading) + window.most; ++place) {
        const std::vector<Value>& rows = place->second.rows;
        for (std::size_t start = 0; start < rows.size(); start += stride) {
            if (holds(query.matchStored, RowPair{&rows[start], reading.data()}))
                return true;
        }
    }
    return false;
}

StateTable TriggerStore::describe(std::string title) const {
    StateTable table{std::move(title), {"epoch", "readings"}};
    for (const auto& [epoch, triggers] : triggers_)
        table.rows.push_back({std::to_string(epoch.number()), std::to_string(triggers.ids.size())});
    return table;
}

} // namespace motelens
