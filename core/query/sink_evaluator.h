#pragma once

#include "query/block_evaluator.h"

namespace motelens {

/// Runs a plan's sink part on what the network's part delivers.
class SinkEvaluator {
public:
    /// The plan must outlive it.
    explicit SinkEvaluator(const Plan& plan);
    SinkEvaluator(const SinkEvaluator&) = delete;
    SinkEvaluator& operator=(const SinkEvaluator&) = delete;

    /// A reading that comes after its epoch has closed still counts in the later windows that cover it.
    void add(RowView reading, Sides sides);
    void merge(Epoch epoch, RowView key, const Group& group);
    /// Evaluates each epoch since the last call.
    void evaluateUpTo(Epoch last, const std::function<void(StampedRow&)>& take);

private:
    void noteInput(Epoch epoch);

    BlockEvaluator root_;
    std::vector<BlockEvaluator::Inlet> inlets_;
    bool joins_;
    /// The first epoch that is still to be evaluated.
    std::optional<Epoch> next_;
    bool begun_ = false;
};

} // namespace motelens
