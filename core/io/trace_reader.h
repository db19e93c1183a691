#pragma once

#include "io/network_tables.h"
#include "model/trace.h"

namespace motelens {

/// The names of a trace's columns: those that the scenario gives, its header's, or for the Intel Lab's file its own.
/// Empty if there is no telling.
Names traceColumnNames(const DelimitedTable& table, const DataSettings& settings);

/// The headings of a column that says when a reading was taken.
Names timeHeadings();

/// The nodes that have readings in a trace, in order of first mention.
std::vector<NodeRow> nodesInTrace(const TableSource& source, const DataSettings& settings);

Trace readTrace(const Scenario& scenario, const TableSource& source, const Nodes& nodes);

} // namespace motelens
