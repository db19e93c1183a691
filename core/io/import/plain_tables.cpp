#include "io/import/imported.h"
#include "io/trace_layout.h"

#include <fmt/format.h>

namespace motelens {
namespace importing {
namespace {

/// What the first three columns of a table with no header hold.
struct Shape {
    bool firstRepeats = false;
    bool secondIsNumbers = true;
    bool secondIsIds = true;
    bool thirdIsNumbers = true;
    bool thirdIsChances = true;
    bool thirdIsGains = true;
    std::size_t rows = 0;
    std::size_t secondAmongFirst = 0;
};

Shape shapeOf(DelimitedTable& table) {
    Shape shape;
    NodeRoll firsts(table.path());
    NodeRoll seconds(table.path());
    std::vector<std::size_t> timesSecond;
    table.forEachRow(
        [&](const Cells& cells) {
            shape.firstRepeats |= firsts.enter(cells[0], table.line()) < shape.rows++;
            shape.secondIsNumbers &= table.tryNumber(cells[1]).has_value();
            shape.secondIsIds &= asNodeId(cells[1]).has_value();
            const std::uint32_t second = seconds.enter(cells[1], table.line());
            timesSecond.resize(seconds.rows().size());
            ++timesSecond[second];
            const auto third = cells.size() > 2 ? table.tryNumber(cells[2]) : std::nullopt;
            shape.thirdIsNumbers &= third.has_value();
            shape.thirdIsChances &= third && (isNull(*third) || (*third >= 0 && *third <= 1));
            shape.thirdIsGains &= third && *third < -1;
        },
        true);
    for (std::size_t second = 0; second < timesSecond.size(); ++second)
        shape.secondAmongFirst += firsts.contains(seconds.rows()[second].name) ? timesSecond[second] : 0;
    return shape;
}

Network positions(const std::string& path, const DataSettings& settings) {
    Names leftOut;
    const Nodes nodes = readNodeTable({path}, settings, leftOut);
    Network network{"a table of positions"};
    for (const NodeIndex node : nodes.indices())
        network.nodes.push_back({std::to_string(raw(nodes.ids[node])), nodes.positions[node], 0,
                                 nodes.labels.empty() ? "" : nodes.labels[node]});
    network.attributes = nodes.attributes;
    if (!leftOut.empty())
        network.notes.push_back("left out: the text columns " + listed(leftOut, "and"));
    return network;
}

Network links(DelimitedTable& table, const DataSettings& settings, bool withChances) {
    Network network{withChances ? "a table of links" : "an edge list"};
    auto& rows = network.links.emplace(table.path());
    if (withChances) {
        rows = readLinkTable({table.path()}, settings);
    } else {
        table.forEachRow([&](const Cells& cells) { rows.add(cells[0], cells[1], 1, table.line()); }, true);
        if (table.width() > 2)
            network.notes.emplace_back("left out: the edges' weights, which are not chances of delivery");
    }
    if (rows.mirrorIfAllOneWay())
        network.notes.emplace_back("no link is listed both ways, so each is taken to work both ways");
    return network;
}

} // namespace

std::optional<Network> readPlainTable(const std::string& path, const ImportOptions& options) {
    Names keys = linkSenderHeadings();
    keys.insert(keys.end(), {"x", "id"});
    DelimitedTable table({path}, options.data, keys);
    if (table.find({"x", "posx", "xpos"}))
        return positions(path, options.data);
    const auto sender = table.find(linkSenderHeadings());
    const bool headed = sender.has_value();
    if (table.width() < 2 || (!headed && (!table.header().empty() || table.width() > 4)))
        return std::nullopt;
    if (headed && (table.width() != 3 || sender != 0U))
        return links(table, options.data, true);

    const Shape shape = shapeOf(table);
    const bool secondIsNodes = !shape.secondIsNumbers ||
                               (shape.secondIsIds && (shape.firstRepeats || 2 * shape.secondAmongFirst >= shape.rows));
    if (!headed && shape.thirdIsGains && secondIsNodes)
        return readTossim(path, options.leastGain);
    if (!headed && shape.thirdIsNumbers && shape.secondIsNumbers && !shape.firstRepeats &&
        !(secondIsNodes && shape.thirdIsChances))
        return positions(path, options.data);
    // Prose has words in every column too, but seldom the same number in each line or the same ones in both columns.
    if (!headed && !shape.secondIsIds && shape.secondAmongFirst == 0 && !shape.firstRepeats)
        return std::nullopt;
    return links(table, options.data, table.width() == 3 && shape.thirdIsChances);
}

} // namespace importing

bool looksLikeTrace(const std::string& path, const DataSettings& settings) {
    if (!settings.columns.empty())
        return true;
    try {
        const DelimitedTable table = tracePreview(path);
        const TraceLayout layout(table, {});
        if (layout.names.empty())
            return table.width() > 4 && std::ranges::all_of(table.sample().front(), [](const std::string& cell) {
                       return isMissing(cell) || isValue(cell);
                   });
        // A table of positions may say when each node was put up, and one of links when each was measured.
        NodeRoll nodes(path);
        for (const Names& row : table.sample())
            nodes.enter(row.at(std::min(layout.node.value_or(0), row.size() - 1)), 0);
        const bool positions = table.find({"x"}) && nodes.rows().size() == table.sample().size();
        return layout.saysWhen() && !positions && !table.find({"src", "from", "sender", "target"});
    } catch (const InputError&) {
        return false;
    }
}

} // namespace motelens
