#include "run/results.h"

namespace motelens {

Results::Results(std::shared_ptr<const Setup> setup, bool keepRows)
    : setup_(std::move(setup)), keepRows_(keepRows), forgets_(!keepRows && setup_->isFaultless()) {
    for (const Stage& stage : setup_->stages)
        stages_.push_back({Answer(stage.plan, keepRows), Audit(stage.plan, keepRows)});
}

Progress Results::progress() const {
    Progress total;
    for (const OfStage& stage : stages_)
        total += stage.progress();
    return total;
}

std::uint8_t Results::fateOf(NodeIndex node, Epoch epoch) const {
    const auto found = fates_.find(epoch);
    return found == fates_.end() ? 0 : found->second[node];
}

PerNode<std::uint8_t>& Results::fatesOf(Epoch epoch) {
    const bool latest = !fates_.empty() && fates_.rbegin()->first == epoch;
    return latest ? fates_.rbegin()->second : fates_.try_emplace(epoch, setup_->topology().size()).first->second;
}

void Results::beginEpoch(const World& world, const EpochReadings& readings) {
    const Epoch epoch = world.epoch();
    if (epoch > setup_->deployment->lastEpoch())
        return;
    OfStage& stage = stages_[setup_->stageAt(epoch)];
    const Plan& plan = stage.answer.plan();
    for (const NodeIndex node : setup_->topology().nodes.indices()) {
        const RowView reading = readings[node];
        if (reading.empty() || !world.network().alive(node))
            continue;
        if (!setup_->scenario.overlay.equipotent.empty() && world.program(node)->standsBy(epoch))
            continue;
        stage.audit.take(reading);
        if (keepRows_ && !plan.closesEpochs())
            fatesOf(epoch)[node] |= taken;
    }
    stage.audit.endEpoch(epoch);
    if (forgets_) {
        // A battery may still run out, and a repair then takes a few heartbeats.
        const Epoch oldest = epoch - (plan.join() ? plan.join()->window.reach() : Epochs(0)) -
                             setup_->scenario.tree.heartbeat * 10 - setup_->scenario.query.deadline;
        stage.answer.expectNothingBefore(oldest);
        fates_.erase(fates_.begin(), fates_.lower_bound(oldest));
    }
}

void Results::deliver(Time now, RowView reading, Sides sides) {
    const Epoch epoch = epochOf(reading);
    const NodeIndex origin = setup_->topology().nodes.find(nodeOf(reading)).value();
    OfStage& stage = stages_[setup_->stageAt(epoch)];
    // The sink's own readings never travel, so they cannot repeat, and a table for each epoch would be kept for
    // nothing.
    std::uint8_t unkept = 0;
    std::uint8_t& fate = origin == setup_->topology().sink && (!keepRows_ || stage.answer.plan().aggregate())
                             ? unkept
                             : fatesOf(epoch)[origin];
    // A reading that was joined in the network may come once for each side.
    const Sides fresh{static_cast<std::uint8_t>(sides.bits & ~fate)};
    const bool repeat = (fate & arrived) != 0 && fresh.none();
    const std::uint64_t before = stage.answer.rowCount();
    if (repeat) {
        ++repeats_;
    } else {
        fate |= arrived | sides.bits;
        stage.audit.noteArrival(reading, fresh);
        stage.answer.add(reading, fresh, setup_->calendar().pointAt(now));
    }
    stage.rightRows += stage.answer.rowCount() - before;
    if (observer && observer->wantsDetail)
        observer->observe({now, event::Delivered{epoch, origin, stage.answer.rowCount() - before, repeat}});
}

void Results::deliver(Time, Epoch epoch, RowView key, const Group& group) {
    OfStage& stage = stages_[setup_->stageAt(epoch)];
    stage.audit.noteArrival(epoch, group);
    stage.answer.merge(epoch, key, group);
}

void Results::closeEpoch(Time now, Epoch epoch) {
    OfStage& stage = stages_[setup_->stageAt(epoch)];
    const std::uint64_t before = stage.answer.rowCount();
    stage.rightRows += stage.audit.judge(epoch, stage.answer.close(epoch, setup_->calendar().pointAt(now)), before);
    if (observer && observer->wantsDetail)
        observer->observe({now, event::Delivered{epoch, noNode, stage.answer.rowCount() - before}});
}

} // namespace motelens
