#include "query/sink_evaluator.h"

namespace motelens {

SinkEvaluator::SinkEvaluator(const Plan& plan)
    : root_(*plan.sinkPart(), plan.schema()), joins_(plan.join() != nullptr) {
    root_.findInlets(inlets_);
}

void SinkEvaluator::noteInput(Epoch epoch) {
    if (!begun_)
        next_ = std::min(next_.value_or(epoch), epoch);
}

void SinkEvaluator::add(RowView reading, Sides sides) {
    if (sides.none())
        return;
    noteInput(epochOf(reading));
    for (const auto [evaluator, side] : inlets_) {
        if (joins_ ? sides.has(side) : inlets_.size() == 1 || evaluator->selects(side, reading))
            evaluator->addReading(side, reading);
    }
}

void SinkEvaluator::merge(Epoch epoch, RowView key, const Group& group) {
    noteInput(epoch);
    inlets_.front().evaluator->merge(epoch, key, group);
}

void SinkEvaluator::evaluateUpTo(Epoch last, const std::function<void(StampedRow&)>& take) {
    noteInput(last);
    begun_ = true;
    for (Epoch epoch = next_.value(); epoch <= last; epoch = *next_) {
        // Even with no rows, the last epoch's renewals say where a window stands when late ones come.
        if (root_.idle())
            epoch = last;
        next_ = epoch.next();
        for (StampedRow& row : root_.evaluate(epoch))
            take(row);
    }
}

} // namespace motelens
