#pragma once

#include "model/ids.h"
#include "model/units.h"
#include "model/value.h"

#include <optional>
#include <string>
#include <vector>

namespace motelens {

/// What became of a trace's rows on the way in.
struct TraceReport {
    std::uint64_t rows = 0;
    std::uint64_t moved = 0;
    std::uint64_t repeated = 0;
    std::uint64_t unknownNode = 0;
    std::uint64_t incomplete = 0;
    std::vector<std::string> columnsLeftOut;
};

/// Recorded readings, in order of epoch and then node, at most one for each pair.
struct Trace {
    struct Attribute {
        std::string name;
        std::string unit;
        std::vector<Value> values;
    };

    std::vector<Epoch> epochs;
    std::vector<NodeIndex> nodes;
    std::vector<Attribute> attributes;
    TraceReport report;

    /// The first row of the epoch, or of the next one that has any.
    std::size_t firstRowFrom(Epoch epoch) const;
};

/// Gives each row its epoch, drops repeats and sorts the rows, which arrive in the file's order.
///
/// `clocks` holds each row's own time in seconds (NULL where it has none), or is empty. If the trace has no epochs,
/// they are counted in periods from its earliest clock.
void arrange(Trace& trace, const std::vector<double>& clocks, Seconds period);

} // namespace motelens
