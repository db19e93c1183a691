#pragma once

#include "query/groups.h"
#include "query/origin.h"
#include "query/window.h"

namespace motelens {

/// An aggregate over a window in time. It keeps each epoch's groups, its pane, and never the rows.
class PaneBuffer {
public:
    explicit PaneBuffer(Aggregator aggregator) : aggregator_(std::move(aggregator)) {}

    void add(RowView row);
    void merge(Epoch epoch, RowView key, const Group& group);
    /// The groups over those epochs. Ranges only move forward, and what lies before one is let go.
    Groups groupsIn(EpochRange range);
    /// The latest of the range's epochs that have rows, at most so many.
    Origins latestIn(EpochRange range, std::size_t most) const;
    bool empty() const { return panes_.empty(); }

private:
    void mergeAll(Groups& into, const Groups& from) const;
    void sumAfresh(Epoch last);
    void invalidate(Epoch changed);

    Aggregator aggregator_;
    std::map<Epoch, Groups> panes_;
    /// A window is an older part, in which a key's group is summed from each of its panes onwards, and a newer part,
    /// summed as a whole. So sliding costs a few merges a key, however long the window is.
    std::map<std::vector<Value>, std::vector<std::pair<Epoch, Group>>, KeyOrder> older_;
    Groups newer_;
    /// The last epoch of the older part; nothing if the sums are out of date.
    std::optional<Epoch> olderUpTo_;
    /// The last epoch in those sums.
    Epoch summedUpTo_;
};

} // namespace motelens
