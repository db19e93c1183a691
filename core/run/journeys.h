#pragma once

#include "run/history.h"

namespace motelens {

struct Hop {
    Time time;
    NodeIndex from{};
    NodeIndex to{};
    std::uint32_t frames = 1;
    bool arrived = false;
};

/// What became of one reading, or of all that went into one epoch's groups.
struct Journey {
    Origin origin;
    /// The reading's attributes that the query uses.
    std::vector<std::pair<std::string, Value>> values;
    std::vector<Hop> hops;
    bool delivered = false;
    /// Where it was lost or is held; `noNode` if it was delivered, or if there is no one place.
    NodeIndex stoppedAt = noNode;
    /// Whether a node gave it up, as opposed to never having been asked for it.
    bool dropped = false;
    std::string fate;
};

/// Runs the readings' epochs again and follows them, as far as the history's frontier.
std::vector<Journey> traceJourneys(History& history, const std::vector<Origin>& origins,
                                   const KeepGoing& keepGoing = {});

/// A row of an answer, and how its readings fared.
struct TracedRow {
    std::vector<Value> values;
    std::vector<Journey> journeys;
    /// For a missing row: where and why it was lost.
    NodeIndex lostAt = noNode;
    std::string why;
};

TracedRow traceRow(History& history, std::size_t stage, std::uint64_t row);

struct MissingRows {
    std::vector<std::string> headings;
    std::uint64_t total = 0;
    /// The first of them.
    std::vector<TracedRow> rows;
};

/// The rows of the exact answer that have not been delivered by the history's frontier.
MissingRows findMissingRows(History& history, std::size_t stage, std::size_t most, const KeepGoing& keepGoing = {});

} // namespace motelens
