#include "io/trace_reader.h"

#include "io/trace_clock.h"
#include "io/trace_layout.h"
#include "model/input_limits.h"

#include <fmt/format.h>

namespace motelens {
namespace {

class TraceReader {
public:
    TraceReader(const Scenario& scenario, const TableSource& source, const Nodes& nodes)
        : scenario_(scenario), table_(traceTable(source, scenario.data)), find_(nodes),
          layout_(table_, scenario.data.columns, nodes) {
        checkLayout();
        for (const std::size_t index : layout_.attributes)
            attributes_.add(table_, index, layout_.names[index]);
        gatherNodeColumns();
    }

    TraceOutline outline() {
        roll_.emplace(table_.path());
        readRows();
        return {roll_->rows(), layout_.epoch ? std::nullopt : fittingPeriod(trace_.nodes, clocks_), !layout_.node};
    }

    Trace read() {
        readRows();
        if (!layout_.epoch)
            checkPeriod();
        trace_.report.columnsLeftOut = layout_.leftOut;
        for (auto& attribute : attributes_.finish(trace_.report.columnsLeftOut))
            trace_.attributes.push_back({attribute.name, attribute.unit, std::move(attribute.values)});
        arrange(trace_, clocks_, scenario_.period);
        return std::move(trace_);
    }

private:
    /// A node's columns, by attribute.
    struct NodeColumns {
        std::string node;
        std::map<std::size_t, std::size_t> columns;
    };

    void checkLayout() {
        const Names& names = layout_.names;
        const bool starred = !scenario_.data.columns.empty() && scenario_.data.columns.back().ends_with('*');
        if (starred && table_.header().empty())
            throw InputError(table_.start(), "the table has no header to say which node each column belongs to");
        if (names.empty())
            throw InputError(table_.start(),
                             "the table has no header; add one, such as epoch,id,temperature, or name the "
                             "columns in data.columns");
        if (table_.header().empty())
            table_.widen(names.size());
        if (names.size() != table_.width())
            scenario_.reject("data.columns", fmt::format("data.columns has {} names, but {} has {} columns",
                                                         names.size(), table_.path(), table_.width()));
        if (!layout_.saysWhere())
            throw InputError(table_.start(),
                             fmt::format("no column holds the node: of {}, name one 'id'. If there is a column for "
                                         "each node, say what they hold, as in data.columns = [\"time\", \"light *\"]",
                                         listed(names, "and")));
        if (!layout_.saysWhen())
            throw InputError(table_.start(), fmt::format("no column holds the epoch or a time: of {}, name one 'epoch'",
                                                         listed(names, "and")));
    }

    void gatherNodeColumns() {
        NodeRoll nodes(table_.path());
        std::map<std::string, std::size_t> places;
        for (const auto& [index, node, attribute] : layout_.nodeColumns) {
            const auto [place, isNew] = places.try_emplace(lowered(nameAndUnit(attribute).first), places.size());
            if (isNew)
                attributes_.add(table_, place->second, attribute);
            const std::uint32_t number = nodes.enter(node, 0);
            if (number == nodeColumns_.size())
                nodeColumns_.push_back({node});
            if (!nodeColumns_[number].columns.emplace(place->second, index).second)
                throw InputError(table_.start(),
                                 fmt::format("two columns hold {} of node {}", inQuotes(attribute), inQuotes(node)));
        }
        ownCells_.resize(places.size());
    }

    void readRows() {
        table_.forEachRow([this](const Cells& cells) { take(cells); }, layout_.ragged);
        if (trace_.nodes.empty())
            throw InputError({table_.path()}, trace_.report.unknownNode > 0
                                                  ? "none of its rows is from a node of the network; check the node ids"
                                                  : "none of its rows has both a node and an epoch");
        if (!layout_.clocks.empty() && !layout_.hasDates && !layout_.count)
            countDays(trace_.nodes, clocks_);
    }

    /// Readings would be set aside if the usual period, which nobody chose for them, were longer than their own.
    void checkPeriod() const {
        if (scenario_.places.contains("period") || scenario_.period != Scenario().period)
            return;
        if (const auto period = fittingPeriod(trace_.nodes, clocks_); period && *period < scenario_.period / 2)
            throw InputError(
                {table_.path()},
                fmt::format("a node has several readings a second, but an epoch lasts one; set period = {} "
                            "to keep them all, or period = 1 to keep the first of each second",
                            period->count()));
    }

    /// What a column of plain numbers counts, from its heading's unit or else from its first value.
    Seconds tickFor(Value first, std::string_view cell) const {
        const auto [name, unit] = nameAndUnit(layout_.names[*layout_.count]);
        if (const auto tick = tickOf(unit))
            return *tick;
        // Spreadsheets count days from 1900, and these are the years from 1995 to 2050.
        if ((first > 34'700 && first < 54'800) ||
            (first < leastUnixTime && (!layout_.clocks.empty() || isHeading(name, {"date"}))))
            table_.fail(fmt::format(
                "{0} may count seconds, or days as a spreadsheet does; head the column '{1} (s)' or '{1} (days)'",
                inQuotes(cell), name));
        // As Unix time in seconds, any of these would lie thousands of years ahead.
        return Seconds(first >= 1e17 ? 1e-9 : first >= 1e14 ? 1e-6 : first >= 1e11 ? 1e-3 : 1);
    }

    double clockOf(const Cells& cells) {
        double clock = 0;
        if (layout_.count) {
            constexpr double latest = 1e12;
            const std::string& name = layout_.names[*layout_.count];
            const std::string_view cell = cells[*layout_.count];
            const Value stamp = table_.number(cell, name);
            if (!tick_ && !isNull(stamp))
                tick_ = tickFor(stamp, cell);
            clock = stamp * tick_.value_or(Seconds(1)).count();
            if (std::abs(clock) > latest)
                table_.fail(fmt::format("{} is too large for a time: {}", name, inQuotes(cell)));
        }
        for (const std::size_t index : layout_.clocks) {
            // A date is seldom other than the one above it.
            auto& [text, part] = lastClocks_.at(index == layout_.clocks.front() ? 0 : 1);
            if (text != cells[index]) {
                text = cells[index];
                part = table_.tryClock(text);
            }
            if (!part)
                table_.fail(fmt::format("{} should be a date or time, but is {}", layout_.names[index],
                                        inQuotes(cells[index])));
            clock += *part;
        }
        return clock;
    }

    bool isClocked() const { return layout_.count || !layout_.clocks.empty(); }

    void take(const Cells& cells) {
        const double clock = isClocked() ? clockOf(cells) : null;
        const Value epoch = layout_.epoch ? table_.number(cells[*layout_.epoch], "the epoch") : clock;
        if (layout_.epoch && !isNull(epoch) && (epoch != std::floor(epoch) || std::abs(epoch) > limits::epochNumber))
            table_.fail(fmt::format(
                "the epoch should be a whole number up to {}, but is {}; call a column of seconds 'timestamp'",
                limits::epochNumber, inQuotes(cells[*layout_.epoch])));
        if (layout_.node)
            return takeReading(cells[*layout_.node], epoch, clock, cells);
        for (const auto& [node, columns] : nodeColumns_) {
            std::ranges::fill(ownCells_, std::string_view());
            for (const auto& [attribute, index] : columns)
                ownCells_[attribute] = cells[index];
            if (!std::ranges::all_of(ownCells_, isMissing))
                takeReading(node, epoch, clock, ownCells_);
        }
    }

    void takeReading(std::string_view name, Value epoch, double clock, const Cells& cells) {
        ++trace_.report.rows;
        if (isNull(epoch) || isMissing(name)) {
            ++trace_.report.incomplete;
            return;
        }
        const auto node = roll_ ? NodeIndex{roll_->enter(name, table_.line())} : find_(name);
        if (!node) {
            if (layout_.node && !find_.usesLabels() && !asNodeId(name))
                table_.fail(fmt::format("the node id should be a whole number, but is {}", inQuotes(name)));
            ++trace_.report.unknownNode;
            return;
        }
        trace_.nodes.push_back(*node);
        if (isClocked())
            clocks_.push_back(clock);
        if (roll_)
            return;
        if (layout_.epoch)
            trace_.epochs.emplace_back(static_cast<std::int64_t>(epoch));
        attributes_.read(table_, cells);
    }

    const Scenario& scenario_;
    DelimitedTable table_;
    NodeFinder find_;
    TraceLayout layout_;
    std::vector<NodeColumns> nodeColumns_;
    Cells ownCells_;
    /// Set while it is only outlining.
    std::optional<NodeRoll> roll_;
    std::optional<Seconds> tick_;
    std::array<std::pair<std::string, std::optional<double>>, 2> lastClocks_{{{"", null}, {"", null}}};
    AttributeColumns attributes_;
    Trace trace_;
    std::vector<double> clocks_;
};

} // namespace

TraceOutline outlineTrace(const TableSource& source, const DataSettings& settings) {
    return TraceReader({.data = settings, .path = source.path}, source, Nodes()).outline();
}

Trace readTrace(const Scenario& scenario, const TableSource& source, const Nodes& nodes) {
    return TraceReader(scenario, source, nodes).read();
}

} // namespace motelens
