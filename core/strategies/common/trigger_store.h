#pragma once

#include "strategies/common/triggered_join.h"

#include <boost/container/flat_map.hpp>

namespace motelens {

/// A query whose triggers themselves reach every node, to be matched there.
struct MatchingQuery : TriggeredQuery {
    Expr match;
    /// The columns of a trigger that `match` reads, and the same test on rows that hold only those.
    std::vector<ColumnIndex> triggerColumns;
    Expr matchStored;

    void setMatch(Expr test);
    /// How long a trigger is kept: for its window, and to recognise copies that are still spreading.
    Epochs memorySpan(Epochs lag) const { return std::max(window.most, Epochs(0)) + lag + Epochs(2); }

protected:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

/// The triggers that a node has heard of and that its readings may still match.
class TriggerStore {
public:
    void add(const MatchingQuery& query, RowView trigger);
    void forgetBefore(Epoch epoch);

    bool has(Epoch epoch, NodeId origin) const;
    bool matchesAny(const MatchingQuery& query, RowView reading) const;
    std::size_t size() const { return size_; }
    StateTable describe(std::string title) const;

private:
    static constexpr std::size_t fewTriggers = 32;

    struct Triggers {
        /// Every copy of a flooded trigger is looked for here, so they lie beside their epoch in memory.
        boost::container::small_vector<NodeId, fewTriggers> ids;
        std::vector<Value> rows;
    };

    boost::container::flat_map<Epoch, Triggers> triggers_;
    std::size_t size_ = 0;
};

} // namespace motelens
