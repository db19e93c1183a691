#include "strategies/common/reading_table.h"

#include "strategies/common/tree_program.h"

#include <utility>

namespace motelens {

ReadingTable::ReadingTable(const NodeQuery& query, Epochs length, Sides awaited)
    : awaited_(awaited), tuples_(static_cast<std::size_t>(length.count()) * query.tuples.size()),
      states_(static_cast<std::size_t>(length.count())) {}

ReadingTable::ReadingTable(const TriggeredQuery& query, const MoteConfig& config)
    : ReadingTable(query, query.tableLength(config, query.wave.lag()), Sides::only(other(query.trigger))) {}

std::size_t ReadingTable::slotOf(Epoch epoch) const {
    const std::int64_t slot = epoch.number() % length().count();
    return static_cast<std::size_t>(slot < 0 ? slot + length().count() : slot);
}

void ReadingTable::store(const NodeQuery& query, RowView reading, Sides sides, bool sent) {
    const Epoch epoch = epochOf(reading);
    const Epoch previous = newest_.value_or(epoch.previous());
    for (Epoch next = previous.next(); next <= std::min(epoch, previous + length()); next = next.next()) {
        if (std::exchange(states_[slotOf(next)], State::Empty) == State::Kept)
            evicted_ = {evicted_ ? evicted_->first : next - length(), next - length()};
    }
    newest_ = epoch;
    states_[slotOf(epoch)] = sent ? State::Sent : (sides.bits & awaited_.bits) != 0 ? State::Kept : State::Irrelevant;
    // Written at the end and moved into place, since the codec only appends.
    const std::size_t end = tuples_.size();
    ByteWriter out(tuples_);
    query.tuples.write(out, reading, sides);
    std::ranges::copy(std::span(tuples_).subspan(end), &tuples_[slotOf(epoch) * query.tuples.size()]);
    tuples_.resize(end);
}

Sides ReadingTable::load(const NodeQuery& query, Epoch epoch, std::vector<Value>& row) const {
    ByteReader in(ByteView(tuples_).subspan(slotOf(epoch) * query.tuples.size()));
    return query.readTuple(in, epoch, row);
}

void ReadingTable::sendMatches(Port& port, TreeProgram& program, const NodeQuery& query, Epoch from, Epoch to,
                               const std::function<bool(RowView, Sides)>& matches) {
    if (!newest_ || from > *newest_)
        return;
    if (evicted_ && from <= evicted_->second && to >= evicted_->first) {
        const Epoch last = std::min(to, evicted_->second);
        const auto lost = static_cast<std::uint64_t>((last.next() - std::max(from, evicted_->first)).count());
        port.countDrop(DropCause::TableOverflow, {.kind = MessageKind::Tuples}, {}, lost);
        evicted_ = last < evicted_->second ? std::optional(std::pair(last.next(), evicted_->second)) : std::nullopt;
    }
    std::vector<Value> row(port.config().schema.columns.size(), null);
    for (Epoch epoch = std::max(from, newest_->next() - length()); epoch <= std::min(to, *newest_);
         epoch = epoch.next()) {
        if (states_[slotOf(epoch)] != State::Kept)
            continue;
        const Sides sides = load(query, epoch, row);
        if (matches(row, sides)) {
            states_[slotOf(epoch)] = State::Sent;
            program.submit(port, row, sides);
        }
    }
}

StateTable ReadingTable::describe(const NodeQuery& query, const Schema& schema) const {
    constexpr std::size_t mostShown = 200;
    StateTable table{"Reading table", {"epoch"}};
    for (const ColumnIndex index : query.tuples.columns())
        table.headings.push_back(schema[index].name);
    table.headings.emplace_back("state");
    std::vector<Value> row(schema.columns.size(), null);
    for (Epochs age; newest_ && age < length() && table.rows.size() < mostShown; age += Epochs(1)) {
        const Epoch epoch = *newest_ - age;
        if (states_[slotOf(epoch)] == State::Empty)
            continue;
        load(query, epoch, row);
        auto& cells = table.rows.emplace_back(1, std::to_string(epoch.number()));
        for (const ColumnIndex index : query.tuples.columns())
            cells.push_back(valueText(row[raw(index)]));
        cells.emplace_back(states_[slotOf(epoch)] == State::Sent ? "sent" : "kept");
    }
    return table;
}

} // namespace motelens
