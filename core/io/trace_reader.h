#pragma once

#include "io/table_columns.h"
#include "model/trace.h"

namespace motelens {

/// What a trace shows of the network that it came from.
struct TraceOutline {
    /// Those that have readings, in order of first mention.
    std::vector<NodeRow> nodes;
    /// For a trace with clocks and no epochs.
    std::optional<Seconds> period;
    bool hasNodeColumns = false;
};

TraceOutline outlineTrace(const TableSource& source, const DataSettings& settings);

Trace readTrace(const Scenario& scenario, const TableSource& source, const Nodes& nodes);

} // namespace motelens
