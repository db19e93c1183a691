#pragma once

#include "io/table_columns.h"

namespace motelens {

DelimitedTable traceTable(TableSource source, const DataSettings& settings);
/// The same for a look at its first rows, which no doubt about a decimal mark or a date gets in the way of.
DelimitedTable tracePreview(const std::string& path);

/// What each column of a trace holds.
struct TraceLayout {
    /// `given` is `data.columns`. The network's labels, if it has any, tell the columns that are headed with one.
    TraceLayout(const DelimitedTable& table, const Names& given, const Nodes& nodes = {});

    bool saysWhere() const { return node || !nodeColumns.empty(); }
    bool saysWhen() const { return epoch || count || !clocks.empty(); }

    /// Those given, the header's, or for the Intel Lab's file its own. Empty if there is no telling.
    Names names;
    /// Whether a row may lack its last cells.
    bool ragged = false;
    std::optional<std::size_t> node;
    std::optional<std::size_t> epoch;
    /// A date and a time of day, or one column with either or both.
    std::vector<std::size_t> clocks;
    bool hasDates = false;
    /// A time as a plain number, to which any clocks are added.
    std::optional<std::size_t> count;
    std::vector<std::size_t> attributes;
    Names leftOut;

    struct NodeColumn {
        std::size_t index = 0;
        std::string node;
        /// With its unit in brackets, if the heading gives one.
        std::string attribute;
    };
    /// For a table with a column for each node, in place of `node` and `attributes`.
    std::vector<NodeColumn> nodeColumns;
};

} // namespace motelens
