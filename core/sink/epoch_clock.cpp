#include "sink/epoch_clock.h"

#include <algorithm>

namespace motelens::sink {
namespace {

constexpr Value counterRange = 65'536;
/// How far a counter may disagree with the clock, or run backwards, before the node is taken to have rebooted.
constexpr Epochs mostDisagreement{5};
constexpr std::int64_t mostReordered = 2;
constexpr std::int64_t mostLost = 1000;

} // namespace

Epoch EpochClock::startOf(const Report& message, std::optional<HostTime> arrival) {
    const Epochs samples(message.samples);
    const auto anchor = anchors_.find(message.node());
    const bool known = anchor != anchors_.end();
    const Value counted = known ? std::remainder(message["count"] - anchor->second.count, counterRange) : null;
    const std::int64_t steps = isNull(counted) ? 1 : std::llround(counted);
    const Epoch byCounter = known ? anchor->second.firstSample + samples * steps : latest_;
    if (!arrival)
        return steps >= -mostReordered && steps <= mostLost ? byCounter
                                                            : std::max(latest_, anchor->second.firstSample + samples);

    firstArrival_ = firstArrival_.value_or(*arrival);
    const Epoch byClock(std::llround((*arrival - *firstArrival_) / period()));
    const bool countsEpochs = !isNull(counted) && message.interval == period();
    return countsEpochs && std::max(byCounter - byClock, byClock - byCounter) <= mostDisagreement ? byCounter : byClock;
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
