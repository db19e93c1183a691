#pragma once

#include "query/answer.h"
#include "run/input_tally.h"

namespace motelens {

/// A row of an aggregate or of a sink part that was computed from only some of its inputs.
struct PartialRow {
    /// Its place in the answer, from 0.
    std::uint64_t row = 0;
    Epoch epoch;
    std::uint64_t inputs = 0;
    std::uint64_t ofInputs = 0;
};

/// A row of the exact answer that an aggregate or a sink part did not deliver, or delivered with other values.
struct MissedGroup {
    Epoch epoch;
    std::vector<Value> row;
    std::uint64_t inputs = 0;
    std::uint64_t ofInputs = 0;
    /// The readings that it is made from, where known, and last an epoch whose input fell short.
    Origins origins;
};

/// Computes the exact answer over every reading taken, to judge what the network delivers.
class Audit {
public:
    Audit(std::shared_ptr<const Plan> plan, bool keepMissed);

    void take(RowView reading) {
        const Sides sides = exact_.plan().sidesOf(reading);
        exact_.add(reading, sides, EpochPoint());
        if (inputs_)
            inputs_->taken.add(reading, sides);
    }
    /// Notes what has entered the delivered answer.
    void noteArrival(RowView reading, Sides sides) {
        if (inputs_)
            inputs_->arrived.add(reading, sides);
    }
    void noteArrival(Epoch epoch, const Group& group) {
        if (inputs_)
            inputs_->arrived.add(epoch, group.rows);
    }
    void endEpoch(Epoch epoch);
    std::uint64_t exactRows() const { return exact_.rowCount(); }

    /// Compares an epoch's delivered groups, whose rows begin at `firstRow`, and returns how many rows are right.
    std::uint64_t judge(Epoch epoch, const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow);
    const std::vector<PartialRow>& partialRows() const { return partialRows_; }
    const std::vector<MissedGroup>& missedGroups() const { return missedGroups_; }

private:
    struct Inputs {
        InputTally taken;
        InputTally arrived;
        /// The epochs in which less arrived in time than was taken.
        std::vector<Epoch> shortEpochs;
    };

    std::uint64_t judgeWindows(Epoch epoch, const std::vector<ClosedGroup>& exact,
                               const std::vector<ClosedGroup>& delivered, std::uint64_t firstRow);

    Answer exact_;
    /// Only for a plan with a sink part.
    std::optional<Inputs> inputs_;
    bool keepMissed_;
    std::vector<MissedGroup> missedGroups_;
    std::map<Epoch, std::vector<ClosedGroup>> unjudged_;
    std::vector<PartialRow> partialRows_;
};

} // namespace motelens
