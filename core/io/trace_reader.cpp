#include "io/trace_reader.h"

#include "io/table_columns.h"
#include "model/input_limits.h"

#include <fmt/format.h>
#include <unordered_set>
#include <utility>

namespace motelens {
namespace {

const Names intelLabColumns{"date", "time", "epoch", "id", "temperature", "humidity", "light", "voltage"};
const Names epochHeadings{"epoch", "ts", "reading", "sequence", "seq", "seqno", "sample", "round"};
const Names clockHeadings{"date", "time", "timestamp", "datetime", "clock"};

bool looksLikeIntelLab(const DelimitedTable& table) {
    const Names& row = table.sample().front();
    return table.header().empty() && table.width() <= intelLabColumns.size() && row.size() >= 3 &&
           row[0].size() == 10 && ClockReader().read(row[0]) && ClockReader().read(row[1]);
}

class TraceReader {
public:
    TraceReader(const Scenario& scenario, const TableSource& source, const Nodes& nodes)
        : scenario_(scenario), table_(source, scenario.data, nodeHeadings()), find_(nodes),
          names_(traceColumnNames(table_, scenario.data)) {
        if (names_.empty())
            throw InputError(table_.start(),
                             "the table has no header; add one, such as epoch,id,temperature, or name the "
                             "columns in data.columns");
        if (names_ == intelLabColumns || (table_.header().empty() && names_.size() > table_.width()))
            table_.widen(names_.size());
        if (names_.size() != table_.width())
            scenario.reject("data.columns", fmt::format("data.columns has {} names, but {} has {} columns",
                                                        names_.size(), source.path, table_.width()));
        assignColumns();
    }

    std::vector<NodeRow> nodesNamed() {
        std::vector<NodeRow> nodes;
        std::unordered_set<std::string> seen;
        table_.forEachRow(
            [&](const Cells& cells) {
                if (!isMissing(cells[node_]) && seen.insert(nodeKey(cells[node_])).second)
                    nodes.push_back({std::string(cells[node_]), std::nullopt, table_.place().line});
            },
            names_ == intelLabColumns);
        return nodes;
    }

    Trace read() {
        table_.forEachRow([this](const Cells& cells) { take(cells); }, names_ == intelLabColumns);
        if (trace_.nodes.empty())
            throw InputError({table_.path()}, trace_.report.unknownNode > 0
                                                  ? "none of its rows is from a node of the network; check the node ids"
                                                  : "none of its rows has both a node and an epoch");
        for (auto& attribute : attributes_.finish(trace_.report.columnsLeftOut))
            trace_.attributes.push_back({attribute.name, attribute.unit, std::move(attribute.values)});
        arrange(trace_, clocks_, scenario_.period);
        return std::move(trace_);
    }

private:
    std::optional<std::size_t> column(const Names& headings) const {
        for (const std::string& heading : headings) {
            const auto found =
                std::ranges::find_if(names_, [&](const std::string& name) { return isHeading(name, {heading}); });
            if (found != names_.end())
                return static_cast<std::size_t>(found - names_.begin());
        }
        return std::nullopt;
    }

    /// Whether the column's first value is written as a date or time, and not as a number.
    bool holdsClock(std::size_t index) const {
        for (const Names& row : table_.sample()) {
            if (index < row.size() && !isMissing(row[index]))
                return ClockReader().read(row[index]) && !NumberReader().read(row[index]);
        }
        return false;
    }

    void assignColumns() {
        const auto node = column(nodeHeadings());
        if (!node)
            throw InputError(table_.start(),
                             fmt::format("no column holds the node: of {}, name one 'id'", listed(names_, "and")));
        node_ = *node;
        epoch_ = column(epochHeadings);
        if (epoch_ && holdsClock(*epoch_))
            clockColumns_.push_back(*std::exchange(epoch_, std::nullopt));
        // In queries `time` is the epoch, so a column of plain numbers by that name is one too.
        if (const auto time = column({"time"}); !epoch_ && time && !holdsClock(*time) && !column({"date"}))
            epoch_ = time;
        for (std::size_t index = 0; index < names_.size(); ++index) {
            if (index == node_ || index == epoch_ || std::ranges::count(clockColumns_, index) > 0)
                continue;
            if (isHeading(names_[index], clockHeadings) && holdsClock(index))
                clockColumns_.push_back(index);
            else if (isHeading(names_[index], clockHeadings) && !epoch_ && clockColumns_.empty())
                secondsColumn_ = index;
            else if (isReservedColumnName(nameAndUnit(names_[index]).first))
                trace_.report.columnsLeftOut.push_back(names_[index]);
            else
                attributes_.add(table_, index, names_[index]);
        }
        if (clockColumns_.size() > 2 || (clockColumns_.size() == 2 && !column({"date"})))
            clockColumns_.resize(1);
        if (!epoch_ && !secondsColumn_ && clockColumns_.empty())
            throw InputError(table_.start(), fmt::format("no column holds the epoch or a time: of {}, name one 'epoch'",
                                                         listed(names_, "and")));
    }

    /// What a column of plain numbers counts, from its heading's unit or else from its first value.
    Seconds tickOf(Value first, std::string_view cell) const {
        const auto [name, unit] = nameAndUnit(names_[*secondsColumn_]);
        constexpr double leastMilliseconds = 1e11;
        if (sameName(unit, "days"))
            return std::chrono::days(1);
        if (sameName(unit, "ms") || first >= leastMilliseconds)
            return std::chrono::milliseconds(1);
        // Spreadsheets count days from 1900, and these are the years from 1995 to 2050.
        if (unit.empty() && first > 34'700 && first < 54'800)
            table_.fail(fmt::format(
                "{0} may count seconds, or days as a spreadsheet does; head the column '{1} (s)' or '{1} (days)'",
                inQuotes(cell), name));
        return Seconds(1);
    }

    double clockOf(const Cells& cells) {
        if (secondsColumn_) {
            const Value stamp = table_.number(cells[*secondsColumn_], names_[*secondsColumn_]);
            if (!tick_ && !isNull(stamp))
                tick_ = tickOf(stamp, cells[*secondsColumn_]);
            return stamp * tick_.value_or(Seconds(1)).count();
        }
        double clock = 0;
        for (const std::size_t index : clockColumns_) {
            const auto part = table_.tryClock(cells[index]);
            if (!part)
                table_.fail(
                    fmt::format("{} should be a date or time, but is {}", names_[index], inQuotes(cells[index])));
            clock += *part;
        }
        return clock;
    }

    void take(const Cells& cells) {
        ++trace_.report.rows;
        const bool clocked = secondsColumn_ || !clockColumns_.empty();
        const double clock = clocked ? clockOf(cells) : null;
        const Value epoch = epoch_ ? table_.number(cells[*epoch_], "the epoch") : clock;
        if (isNull(epoch) || isMissing(cells[node_])) {
            ++trace_.report.incomplete;
            return;
        }
        if (epoch_ && (epoch != std::floor(epoch) || std::abs(epoch) > limits::epochNumber))
            table_.fail(fmt::format(
                "the epoch should be a whole number up to {}, but is {}; call a column of seconds 'timestamp'",
                limits::epochNumber, inQuotes(cells[*epoch_])));
        const auto node = find_(cells[node_]);
        if (!node) {
            if (!find_.usesLabels() && !asNodeId(cells[node_]))
                table_.fail(fmt::format("the node id should be a whole number, but is {}", inQuotes(cells[node_])));
            ++trace_.report.unknownNode;
            return;
        }
        trace_.nodes.push_back(*node);
        if (epoch_)
            trace_.epochs.emplace_back(static_cast<std::int64_t>(epoch));
        if (clocked)
            clocks_.push_back(clock);
        attributes_.read(table_, cells);
    }

    const Scenario& scenario_;
    DelimitedTable table_;
    NodeFinder find_;
    Names names_;
    std::size_t node_ = 0;
    std::optional<std::size_t> epoch_;
    /// A date and a time of day, or one column with both; or else a count of ticks.
    std::vector<std::size_t> clockColumns_;
    std::optional<std::size_t> secondsColumn_;
    std::optional<Seconds> tick_;
    AttributeColumns attributes_;
    Trace trace_;
    std::vector<double> clocks_;
};

} // namespace

Names traceColumnNames(const DelimitedTable& table, const DataSettings& settings) {
    if (!settings.columns.empty())
        return settings.columns;
    return looksLikeIntelLab(table) ? intelLabColumns : table.header();
}

Names timeHeadings() {
    Names headings = epochHeadings;
    headings.insert(headings.end(), clockHeadings.begin(), clockHeadings.end());
    return headings;
}

std::vector<NodeRow> nodesInTrace(const TableSource& source, const DataSettings& settings) {
    return TraceReader({.data = settings, .path = source.path}, source, Nodes()).nodesNamed();
}

Trace readTrace(const Scenario& scenario, const TableSource& source, const Nodes& nodes) {
    return TraceReader(scenario, source, nodes).read();
}

} // namespace motelens
