#pragma once

#include "query/join_index.h"

namespace motelens {

/// Counts, by epoch, what the network's part of a plan hands to its sink part: readings, or a join's pairs.
class InputTally {
public:
    explicit InputTally(const Plan& plan);

    /// What belongs to a closed epoch does not count.
    void add(RowView reading, Sides sides);
    void add(Epoch epoch, std::uint64_t count);
    /// Epochs close in rising order.
    void close(Epoch epoch);
    /// Over the closed epochs from `first`, or from the start, to `last`.
    std::uint64_t between(std::optional<Epoch> first, Epoch last) const;

private:
    std::uint64_t upTo(Epoch epoch) const;

    std::optional<JoinIndex> join_;
    Epochs reach_;
    std::map<Epoch, std::uint64_t> open_;
    /// The running total as each epoch closed.
    std::vector<std::pair<Epoch, std::uint64_t>> totals_;
};

} // namespace motelens
