#pragma once

#include "run/snapshot.h"

namespace motelens::sink {

/// A packet, or a line that was a report.
struct Heard {
    EpochPoint at;
    /// Empty for a line.
    Bytes packet;
    std::string text;
};

/// One node's latest values of one attribute.
struct Strip {
    NodeId node{};
    std::vector<double> epochs;
    std::vector<double> values;
};

/// What the user has chosen to look at, beyond what a simulation has too.
struct LiveChoice {
    /// Nothing follows the capture.
    std::optional<EpochPoint> pausedAt;
    std::string stripAttribute;
    /// The lowest ids if none.
    NodeIds stripNodes;
};

/// All that the window shows of a capture at one moment.
struct LivePicture {
    /// Has no views until a node has been heard.
    Snapshot snapshot;
    /// The same object until a field or the site changes.
    std::shared_ptr<const Schema> schema;
    /// The fields that have been heard.
    Names attributes;
    std::string query;
    std::string queryProblem;
    std::string plan;
    std::string status;
    std::vector<StateTable> totals;
    std::vector<Heard> heard;
    Names console;
    std::uint64_t consoleLines = 0;
    Bytes lastBytes;
    std::string stripAttribute;
    std::vector<Strip> strips;
    bool canSetInterval = false;
    bool driven = false;
};

/// The heatmaps that a real network has, beside its readings.
inline constexpr std::array<std::pair<Measure, std::string_view>, 5> liveMeasures{
    {{Measure::None, "None"},
     {Measure::Sent, "Load"},
     {Measure::Received, "Messages heard"},
     {Measure::Missed, "Loss"},
     {Measure::Depth, "Depth in the tree"}}};

} // namespace motelens::sink
