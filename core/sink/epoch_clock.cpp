#include "sink/epoch_clock.h"

#include <algorithm>

namespace motelens::sink {
namespace {

constexpr Value counterRange = 65'536;
/// How far a counter may disagree with the clock, or run backwards, before the node is taken to have rebooted.
constexpr Epochs mostDisagreement{5};
constexpr std::int64_t mostReordered = 2;

} // namespace

std::optional<std::int64_t> counterSteps(Value before, Value after) {
    const Value steps = std::remainder(after - before, counterRange);
    return isNull(steps) ? std::nullopt : std::optional(std::llround(steps));
}

Epoch EpochClock::startOf(const Report& message, std::optional<HostTime> arrival) {
    const Epochs samples(message.samples);
    const auto anchor = anchors_.find(message.node());
    const bool known = anchor != anchors_.end();
    const auto counted = counterSteps(known ? anchor->second.count : null, message["count"]);
    const std::int64_t steps = counted.value_or(1);
    const Epoch byCounter = known ? anchor->second.firstSample + samples * steps : latest_;
    if (!arrival)
        return steps >= -mostReordered && steps <= mostLost ? byCounter
                                                            : std::max(latest_, anchor->second.firstSample + samples);

    firstArrival_ = firstArrival_.value_or(*arrival);
    const Epoch byClock = epochAt(*pointAt(*arrival));
    const bool countsEpochs = counted && message.interval == period();
    followsCounters_ |= message.interval.has_value();
    return countsEpochs && std::max(byCounter - byClock, byClock - byCounter) <= mostDisagreement ? byCounter : byClock;
}

std::optional<EpochPoint> EpochClock::pointAt(HostTime time) const {
    // The first reading came in the middle of its epoch, so that a steady sender is far from the boundaries.
    return firstArrival_ ? std::optional(EpochPoint((time - *firstArrival_) / period() + 0.5)) : std::nullopt;
}

Epoch EpochClock::earliestOpen(EpochPoint now) const {
    return epochAt(now) - (followsCounters_ ? mostDisagreement : Epochs(0));
}

Epoch EpochClock::place(const Report& reading, std::optional<HostTime> arrival) {
    period_ = period_.value_or(reading.interval.value_or(period()));
    if (reading.sample == 0) {
        const Epoch start = startOf(reading, arrival);
        anchors_[reading.node()] = {reading["count"], start};
        latest_ = std::max(latest_, start);
    }
    return anchors_[reading.node()].firstSample + Epochs(reading.sample);
}

} // namespace motelens::sink
