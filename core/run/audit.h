#pragma once

#include "query/answer.h"

namespace motelens {

/// An aggregate's row that was computed from only some of its inputs.
struct PartialRow {
    /// Its place in the answer, from 0.
    std::uint64_t row = 0;
    Epoch epoch;
    std::uint64_t inputs = 0;
    std::uint64_t ofInputs = 0;
};

/// A row of the exact answer that an aggregate did not deliver, or delivered with other values.
struct MissedGroup {
    Epoch epoch;
    std::vector<Value> row;
    std::uint64_t inputs = 0;
    std::uint64_t ofInputs = 0;
};

/// Computes the exact answer over every reading taken, to judge what the network delivers.
class Audit {
public:
    Audit(std::shared_ptr<const Plan> plan, bool keepMissed)
        : exact_(std::move(plan), false), keepMissed_(keepMissed) {}

    void take(RowView reading) { exact_.add(reading, exact_.plan().sidesOf(reading), EpochPoint()); }
    void endEpoch(Epoch epoch);
    std::uint64_t exactRows() const { return exact_.rowCount(); }

    /// Compares an epoch's delivered groups, whose rows begin at `firstRow`, and returns how many rows are right.
    std::uint64_t judge(Epoch epoch, const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow);
    const std::vector<PartialRow>& partialRows() const { return partialRows_; }
    const std::vector<MissedGroup>& missedGroups() const { return missedGroups_; }

private:
    Answer exact_;
    bool keepMissed_;
    std::vector<MissedGroup> missedGroups_;
    std::map<Epoch, std::vector<ClosedGroup>> unjudged_;
    std::vector<PartialRow> partialRows_;
};

} // namespace motelens
