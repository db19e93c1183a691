#pragma once

#include "model/units.h"
#include "net/message.h"

#include <numeric>

namespace motelens {

/// One node's running totals. Frames exclude link acknowledgements; bytes include them.
struct NodeCounters {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::uint64_t bytesSent = 0;
    std::uint64_t bytesReceived = 0;
    /// Spent assessing the channel, waiting for acknowledgements and listening through slots.
    Duration waiting{};
    /// Frames meant for this node that it did not get.
    std::uint64_t missed = 0;
    std::uint64_t dropped = 0;
    std::uint64_t readings = 0;
    std::uint64_t epochsAlive = 0;
    std::uint64_t peakMemory = 0;

    /// Adds what has been counted since `before`, so many times over.
    void repeatSince(const NodeCounters& before, double times);
    bool operator==(const NodeCounters&) const = default;
};

/// A count for each value of an enumeration.
template <class Key, std::size_t size>
struct Tally {
    std::array<std::uint64_t, size> counts{};

    std::uint64_t& operator[](Key key) { return counts[raw(key)]; }
    std::uint64_t operator[](Key key) const { return counts[raw(key)]; }
    std::uint64_t total() const { return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}); }
    bool operator==(const Tally&) const = default;
};

struct NetworkCounters {
    Tally<Traffic, trafficNames.size()> frames;
    std::uint64_t retries = 0;
    Tally<MissCause, missCauseNames.size()> missed;
    Tally<DropCause, dropCauseNames.size()> dropped;

    void repeatSince(const NetworkCounters& before, double times);
    bool operator==(const NetworkCounters&) const = default;
};

} // namespace motelens
