#pragma once

#include "strategies/common/triggered_join.h"

namespace motelens {

/// A node's latest readings, one an epoch, each with whether it has been sent.
class ReadingTable {
public:
    /// A reading can be called for only on the `awaited` sides.
    ReadingTable(const NodeQuery& query, Epochs length, Sides awaited);
    ReadingTable(const TriggeredQuery& query, const MoteConfig& config);

    Epochs length() const { return Epochs(static_cast<std::int64_t>(states_.size())); }
    std::size_t memory() const { return tuples_.size() + states_.size(); }

    void store(const NodeQuery& query, RowView reading, Sides sides, bool sent);
    /// Sends each unsent reading of those epochs that is awaited and `matches`. Readings of
    /// those epochs that the table has had to let go are counted as dropped.
    void sendMatches(Port& port, TreeProgram& program, const NodeQuery& query, Epoch from, Epoch to,
                     const std::function<bool(RowView, Sides)>& matches);
    StateTable describe(const NodeQuery& query, const Schema& schema) const;

private:
    enum class State : std::uint8_t { Empty, Kept, Irrelevant, Sent };

    std::size_t slotOf(Epoch epoch) const;
    Sides load(const NodeQuery& query, Epoch epoch, std::vector<Value>& row) const;

    Sides awaited_;
    Bytes tuples_;
    std::vector<State> states_;
    std::optional<Epoch> newest_;
    /// The span of the unsent readings that it has let go, and not yet counted.
    std::optional<std::pair<Epoch, Epoch>> evicted_;
};

} // namespace motelens
