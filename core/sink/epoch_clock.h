#pragma once

#include "sink/report.h"

#include <unordered_map>

namespace motelens::sink {

using HostTime = std::chrono::time_point<std::chrono::system_clock, Seconds>;

/// A counter that jumps further than this belongs to a node that has rebooted.
inline constexpr std::int64_t mostLost = 1000;

/// How far a 16-bit counter has moved; nothing if either value is missing.
std::optional<std::int64_t> counterSteps(Value before, Value after);

/// Gives readings their epochs, from when they arrived and from their nodes' counters. docs/sink.md has the rules.
class EpochClock {
public:
    /// Without a period, it takes the interval that the first reading states, or else a second.
    explicit EpochClock(std::optional<Seconds> period = {}) : period_(period) {}

    /// A capture file has no arrival times.
    Epoch place(const Report& reading, std::optional<HostTime> arrival);
    Seconds period() const { return period_.value_or(Seconds(1)); }
    /// Where that time lies among the epochs, once a reading has arrived.
    std::optional<EpochPoint> pointAt(HostTime time) const;
    /// No reading that arrives from then on is placed before this epoch.
    Epoch earliestOpen(EpochPoint now) const;

private:
    /// A node's last message.
    struct Anchor {
        Value count = null;
        Epoch firstSample;
    };

    Epoch startOf(const Report& message, std::optional<HostTime> arrival);

    std::optional<Seconds> period_;
    std::optional<HostTime> firstArrival_;
    std::unordered_map<NodeId, Anchor> anchors_;
    Epoch latest_;
    bool followsCounters_ = false;
};

} // namespace motelens::sink
