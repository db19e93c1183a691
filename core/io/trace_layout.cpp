#include "io/trace_layout.h"

#include "io/files.h"
#include "io/trace_clock.h"

#include <QRegularExpression>

#include <set>
#include <utility>

namespace motelens {
namespace {

const Names intelLabColumns{"date", "time", "epoch", "id", "temperature", "humidity", "light", "voltage"};
const Names epochHeadings{"epoch", "ts", "reading", "sequence", "seq", "seqno", "sample", "round"};
const Names clockHeadings{"date", "time", "timestamp", "datetime", "clock", "unixtime"};
const QString nodeWords = "node|mote|sensor|device";
const std::string unnamedAttribute = "value";

bool looksLikeIntelLab(const DelimitedTable& table) {
    const Names& row = table.sample().front();
    return table.header().empty() && table.width() <= intelLabColumns.size() && row.size() >= 3 &&
           row[0].size() == 10 && ClockReader().read(row[0]) && ClockReader().read(row[1]);
}

/// Whether any of the column's first values passes the test.
bool shows(const DelimitedTable& table, std::size_t index, const std::function<bool(std::string_view)>& test) {
    return std::ranges::any_of(table.sample(),
                               [&](const Names& row) { return index < row.size() && test(row[index]); });
}

/// The column's first value, if it is written as a date or time.
std::optional<double> firstClock(const DelimitedTable& table, std::size_t index) {
    for (const Names& row : table.sample()) {
        if (index < row.size() && !isMissing(row[index]) && (&row != table.sample().data() || isValue(row[index])))
            return anyNumber(row[index]) ? std::nullopt : ClockReader().read(row[index]);
    }
    return std::nullopt;
}

bool showsTimes(const DelimitedTable& table, std::size_t index) {
    return shows(table, index, [](std::string_view cell) {
        return std::fmod(ClockReader().read(cell).value_or(0), secondsInDay) != 0;
    });
}

bool countsEpochs(const DelimitedTable& table, std::size_t index, std::string_view heading) {
    return !tickOf(nameAndUnit(heading).second) && !shows(table, index, [](std::string_view cell) {
        const Value value = anyNumber(cell).value_or(0);
        return value != std::floor(value) || value >= leastUnixTime;
    });
}

/// Of the columns that are written as dates or times, the fewest that say when.
void chooseClocks(TraceLayout& layout, const DelimitedTable& table, const std::vector<std::size_t>& columns) {
    std::optional<std::size_t> date;
    std::optional<std::size_t> time;
    for (const std::size_t index : columns) {
        const bool dated = isDated(firstClock(table, index).value_or(0));
        layout.hasDates |= dated;
        if (dated && showsTimes(table, index)) {
            layout.clocks = {index};
            return;
        }
        if (auto& part = dated ? date : time; !part)
            part = index;
    }
    for (const auto& part : {date, time}) {
        if (part)
            layout.clocks.push_back(*part);
    }
}

/// Returns the columns that say nothing of when or where.
std::vector<std::size_t> findKeys(TraceLayout& layout, const DelimitedTable& table, const Names& names) {
    layout.node = findHeading(names, nodeHeadings());
    for (const Names& headings : {epochHeadings, Names{"time"}}) {
        // In queries `time` and `ts` are the epoch, so a column of small whole numbers by such a name is one too.
        const auto index = findHeading(names, headings);
        if (!layout.epoch && index && !firstClock(table, *index) &&
            (!isHeading(names[*index], {"time", "ts"}) || countsEpochs(table, *index, names[*index])) &&
            (headings == epochHeadings || !findHeading(names, {"date"})))
            layout.epoch = index;
    }
    const bool timeIsHeaded = findHeading(names, epochHeadings) || findHeading(names, clockHeadings);
    std::vector<std::size_t> clocks;
    std::vector<std::size_t> others;
    for (std::size_t index = 0; index < names.size(); ++index) {
        // A data frame's index has no heading.
        const bool skipped = names[index].empty() && (index > 0 || names != table.header());
        if (skipped || index == layout.node || index == layout.epoch)
            continue;
        const bool headed = isHeading(names[index], clockHeadings) || isHeading(names[index], {"ts", "epoch"});
        if ((headed || !timeIsHeaded) && firstClock(table, index))
            clocks.push_back(index);
        else if (headed && !layout.epoch && !layout.count)
            layout.count = index;
        else if (!names[index].empty())
            others.push_back(index);
    }
    chooseClocks(layout, table, clocks);
    // A time of day says nothing against an epoch, since the day is unknown.
    if (layout.epoch && !layout.hasDates)
        layout.clocks.clear();
    if (layout.count && shows(table, *layout.count, [](auto cell) { return anyNumber(cell) >= leastUnixTime; }))
        layout.clocks.clear();
    else if (layout.count && (layout.clocks.size() == 2 || (layout.hasDates && showsTimes(table, layout.clocks[0]))))
        layout.leftOut.push_back(names[*std::exchange(layout.count, std::nullopt)]);
    return others;
}

/// A heading such as "7", "node 7", "temp_7", "mote7.light" or "kitchen temp", as its node and what is left.
std::optional<std::pair<std::string, std::string>> nodeAndRest(const std::string& heading, const NodeFinder& find) {
    const auto isLabel = [&](const std::string& text) { return !asNodeId(text) && find(text); };
    if (asNodeId(heading) || isLabel(heading))
        return {{heading, ""}};
    constexpr std::size_t longestHeading = 200;
    if (heading.size() > longestHeading)
        return std::nullopt;
    for (std::size_t cut = 0; find.usesLabels() && (cut = heading.find_first_of(" _.:/", cut + 1)) != heading.npos;) {
        for (const auto& parts : {std::pair(heading.substr(0, cut), heading.substr(cut + 1)),
                                  {heading.substr(cut + 1), heading.substr(0, cut)}}) {
            if (isLabel(parts.first))
                return parts;
        }
    }
    static const std::array patterns{
        QRegularExpression(R"(^(.*?)[\W_]*(?:)" + nodeWords + R"(|(?<![a-z])(?:id|[nms]))[ _#-]*(\d+)[\W_]*(.*)$)",
                           QRegularExpression::CaseInsensitiveOption),
        QRegularExpression(R"(^(.*?)[\W_]*(\d+)[\W_]*(\D*)$)")};
    for (const QRegularExpression& pattern : patterns) {
        if (const QRegularExpressionMatch match = pattern.match(qt(heading)); match.hasMatch())
            return {{match.captured(2).toStdString(),
                     (match.captured(1) + ' ' + match.captured(3)).trimmed().toStdString()}};
    }
    return std::nullopt;
}

/// Where most times come again, some column tells the rows apart, and that one holds the node.
bool hasRowForEachTime(const TraceLayout& layout, const DelimitedTable& table) {
    const std::size_t index = layout.epoch ? *layout.epoch : layout.count ? *layout.count : layout.clocks.back();
    std::size_t repeats = 0;
    for (std::size_t row = 1; row < table.sample().size(); ++row) {
        const Names& above = table.sample()[row - 1];
        const Names& cells = table.sample()[row];
        repeats += index < std::min(above.size(), cells.size()) && above[index] == cells[index] ? 1 : 0;
    }
    return 3 * repeats < table.sample().size();
}

std::string withUnit(const std::string& name, const std::string& unit) {
    return unit.empty() ? name : name + " (" + unit + ')';
}

/// Empty unless each heading names a node. A bare number does so only if several columns share the rest of the heading,
/// as co2 and pm10 do not.
std::vector<TraceLayout::NodeColumn> headedByNodes(const Names& names, const std::vector<std::size_t>& columns,
                                                   const NodeFinder& find) {
    static const QRegularExpression saysNode(nodeWords, QRegularExpression::CaseInsensitiveOption);
    std::vector<TraceLayout::NodeColumn> found;
    std::map<std::string, std::set<std::string>> nodesOf;
    for (const std::size_t index : columns) {
        const auto parts = nodeAndRest(std::string(withoutUnit(names[index])), find);
        if (!parts)
            return {};
        const auto& [node, rest] = *parts;
        found.push_back(
            {index, node, withUnit(rest.empty() ? unnamedAttribute : rest, nameAndUnit(names[index]).second)});
        if (!rest.empty() && asNodeId(node) && !qt(names[index]).contains(saysNode))
            nodesOf[lowered(rest)].insert(node);
    }
    if (std::ranges::any_of(nodesOf, [](const auto& each) { return each.second.size() < 2; }))
        found.clear();
    return found;
}

} // namespace

DelimitedTable traceTable(TableSource source, const DataSettings& settings) {
    Names keys = nodeHeadings();
    keys.insert(keys.end(), {"epoch", "time", "timestamp", "datetime"});
    return {std::move(source), settings, keys, DelimitedTable::Headings::WordsOrIds};
}

DelimitedTable tracePreview(const std::string& path) {
    return traceTable({path}, {.decimal = DecimalMark::Point, .dates = DateOrder::DayFirst});
}

TraceLayout::TraceLayout(const DelimitedTable& table, const Names& given, const Nodes& nodes)
    : names(!given.empty()             ? given
            : looksLikeIntelLab(table) ? intelLabColumns
                                       : table.header()),
      ragged(names == intelLabColumns) {
    const NodeFinder find(nodes);
    if (!given.empty() && given.back().ends_with('*') && given.size() <= table.width()) {
        const std::string attribute(trimmed(std::string_view(given.back()).substr(0, given.back().size() - 1)));
        names.pop_back();
        for (const std::size_t index : findKeys(*this, table, names))
            leftOut.push_back(names[index]);
        node.reset();
        for (std::size_t index = names.size(); index < table.header().size(); ++index) {
            const std::string heading(withoutUnit(names.emplace_back(table.header()[index])));
            const auto parts = nodeAndRest(heading, find);
            if (!heading.empty())
                nodeColumns.push_back({index, parts && parts->second.empty() ? parts->first : heading,
                                       attribute.empty() ? unnamedAttribute : attribute});
        }
        return;
    }
    const std::vector<std::size_t> others = findKeys(*this, table, names);
    if (!node && saysWhen() && hasRowForEachTime(*this, table)) {
        std::vector<std::size_t> columns;
        Names remarks;
        for (const std::size_t index : others) {
            const auto isText = [](std::string_view cell) { return !isMissing(cell) && !anyNumber(cell); };
            if (!shows(table, index, isValue) && (shows(table, index, isText) || !nodeAndRest(names[index], find)))
                remarks.push_back(names[index]);
            else
                columns.push_back(index);
        }
        nodeColumns = headedByNodes(names, columns, find);
        if (!nodeColumns.empty())
            leftOut.insert(leftOut.end(), remarks.begin(), remarks.end());
    }
    for (const std::size_t index : nodeColumns.empty() ? others : std::vector<std::size_t>()) {
        if (isReservedColumnName(nameAndUnit(names[index]).first))
            leftOut.push_back(names[index]);
        else
            attributes.push_back(index);
    }
}

} // namespace motelens
