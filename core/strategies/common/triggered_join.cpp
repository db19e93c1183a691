#include "strategies/common/triggered_join.h"

namespace motelens {

TriggeredJoin TriggeredJoin::triggeredBy(const Join& join, Side side) {
    TriggeredJoin triggered{side, join.window.seenFrom(side)};
    for (const Expr& predicate : join.predicates)
        triggered.predicates.push_back(
            predicate.withColumns([&](Expr& read) { read.side = read.side == side ? Side::First : Side::Second; }));
    return triggered;
}

std::variant<TriggeredJoin, std::string> TriggeredJoin::of(const Plan& plan) {
    const Join* join = plan.join();
    if (!join)
        return "the query has no join";
    if (join->window.empty())
        return "the join's window is empty";
    // Within one epoch, a table or a place alone would trigger every time and leave nothing to save.
    const bool sameEpoch = join->window.reach() == Epochs(0);
    const Side earlier = join->window.least < Epochs(0) && join->window.most <= Epochs(0) ? Side::Second : Side::First;
    for (const Side side : {earlier, other(earlier)}) {
        if (plan.scan(side).selection.empty() || (sameEpoch && plan.isStatic(plan.selection(side))))
            continue;
        return triggeredBy(*join, side);
    }
    return "neither side of the join has a selection on its readings to trigger it";
}

void TriggeredQuery::prepare(const Plan& plan, const TriggeredJoin& join, const TpsjSettings& settings) {
    pushSelections(*this, plan);
    twoWay = true;
    trigger = join.trigger;
    window = join.window;
    once = settings.once;
    table = settings.table.value_or(Epochs(0));
}

Epochs TriggeredQuery::tableLength(const MoteConfig& config, Epochs lag) const {
    const Epochs behind = std::max(-window.least, Epochs(0));
    if (table > Epochs(0))
        return std::max(table, behind + Epochs(1));
    return behind + std::max(window.most, Epochs(0)) + roundTrip(config, lag);
}

std::size_t TriggeredQuery::readingTableBytes(const MoteConfig& config) const {
    return static_cast<std::size_t>(tableLength(config, Epochs(0)).count()) * (tuples.size() + 1);
}

Sides TriggerGate::admit(Port&, RowView reading, Sides sides) {
    if (!once_ || !sides.has(trigger_))
        return sides;
    first_ = first_.value_or(epochOf(reading));
    if (first_ == epochOf(reading))
        return sides;
    return sides.has(other(trigger_)) ? Sides::only(other(trigger_)) : Sides();
}

void TriggeredQuery::writeOwn(ByteWriter& out, const Schema&) const {
    out.count(static_cast<std::uint64_t>(table.count()) << 2 | (once ? 2 : 0) | raw(trigger));
    out.integer(window.least.count());
    out.integer(window.most.count());
}

void TriggeredQuery::readOwn(ByteReader& in, const Schema&) {
    const std::uint64_t code = in.count();
    table = Epochs(static_cast<std::int64_t>(code >> 2));
    once = (code & 2) != 0;
    trigger = bothSides.at(code & 1);
    window = {Epochs(in.integer()), Epochs(in.integer())};
}

} // namespace motelens
