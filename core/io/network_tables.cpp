#include "io/network_tables.h"

#include "io/csv_writer.h"
#include "model/input_limits.h"

#include <fmt/format.h>

namespace motelens {
namespace {

const Names receiverHeadings{"to", "target", "dst", "dest", "destination", "receiver", "rx", "node2"};
const Names deliveryHeadings{"delivery", "deliveryprobability", "probability", "pdr", "prr", "ratio", "p", "quality"};

} // namespace

const Names& linkSenderHeadings() {
    static const Names headings{"from", "source", "src", "sender", "tx", "node1"};
    return headings;
}

void checkPosition(const Position& position, const Place& place) {
    constexpr double farthest = 1e8;
    if (std::max({std::abs(position.x), std::abs(position.y), std::abs(position.z)}) > farthest)
        throw InputError(place, fmt::format("a coordinate is over the limit of {} m", farthest));
}

Nodes numberNodes(const std::string& path, const std::vector<NodeRow>& rows, std::vector<StaticAttribute> attributes) {
    if (rows.empty() || rows.size() > limits::nodes)
        throw InputError({path}, rows.empty() ? "the file has no nodes"
                                              : fmt::format("there are over {} nodes", limits::nodes));
    std::vector<std::pair<NodeId, std::uint32_t>> order;
    // Among names, a number keeps its meaning as an id, and the named nodes come after the highest.
    std::uint32_t nextId = 0;
    for (const NodeRow& row : rows)
        nextId = std::max(nextId, asNodeId(row.name) ? raw(*asNodeId(row.name)) + 1 : 0);
    std::unordered_map<std::string, std::size_t> lines;
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
        const NodeRow& row = rows[index];
        const auto numbered = asNodeId(row.name);
        checkPosition(row.position.value_or(Position()), {path, row.line});
        if (!numbered && nextId == raw(noNode))
            throw InputError({path, row.line}, fmt::format("no id is left for node {}", inQuotes(row.name)));
        order.emplace_back(numbered ? *numbered : NodeId{nextId++}, index);
        const auto [first, isNew] = lines.try_emplace(nodeKey(row.name), row.line);
        if (!isNew)
            throw InputError({path, row.line},
                             fmt::format("node {} is already on line {}", inQuotes(row.name), first->second));
    }
    std::ranges::sort(order);

    Nodes nodes;
    nodes.placed = std::ranges::all_of(rows, [](const NodeRow& row) { return row.position.has_value(); });
    for (const auto& [id, index] : order) {
        nodes.ids.push_back(id);
        nodes.positions.push_back(rows[index].position.value_or(Position()));
        nodes.labels.push_back(asNodeId(rows[index].name) ? rows[index].label : rows[index].name);
    }
    if (std::ranges::all_of(nodes.labels, &std::string::empty))
        nodes.labels.clear();
    for (StaticAttribute& attribute : attributes) {
        const std::vector<Value> byRow = std::move(attribute.values);
        attribute.values.resize(order.size());
        std::ranges::transform(order, attribute.values.begin(), [&](const auto& place) { return byRow[place.second]; });
    }
    nodes.attributes = std::move(attributes);
    return nodes;
}

Nodes readNodeTable(const TableSource& source, const DataSettings& settings, Names& leftOut) {
    Names keys = nodeHeadings();
    keys.emplace_back("x");
    DelimitedTable table(source, settings, keys);
    const bool bare = table.header().empty();
    if (bare && (table.width() < 3 || table.width() > 4))
        throw InputError(
            table.start(),
            fmt::format("a node table with no header needs id, x, y and perhaps z, but this has {} columns; "
                        "add a header",
                        table.width()));
    const auto column = [&](std::size_t usual, const Names& headings) {
        return bare ? (usual < table.width() ? std::optional(usual) : std::nullopt) : table.find(headings);
    };
    const auto id = column(0, nodeHeadings());
    const std::array axes{column(1, {"x", "posx", "xpos"}), column(2, {"y", "posy", "ypos"}),
                          column(3, {"z", "posz", "zpos"})};
    if (!id || axes[0].has_value() != axes[1].has_value())
        throw InputError(table.start(), fmt::format("a node table needs columns id, x and y, but has {}",
                                                    listed(table.header(), "and")));

    const auto label = table.find({"label"});
    AttributeColumns attributes;
    for (std::size_t index = 0; index < table.header().size(); ++index) {
        if (index == id || index == label || std::ranges::count(axes, index) > 0)
            continue;
        if (isReservedColumnName(nameAndUnit(table.header()[index]).first))
            throw InputError(table.start(),
                             fmt::format("{} is a built-in column; rename it", inQuotes(table.header()[index])));
        attributes.add(table, index, table.header()[index]);
    }
    const std::array sizes{std::pair("battery", table.find({"battery"})), std::pair("memory", table.find({"memory"}))};
    std::vector<NodeRow> rows;
    table.forEachRow([&](const Cells& cells) {
        if (isMissing(cells[*id]))
            table.fail("the row has no node id");
        if (!asNodeId(cells[*id]) && NumberReader().read(cells[*id]))
            table.fail(fmt::format("a node's id should be a whole number, 0 or more, but is {}", inQuotes(cells[*id])));
        const auto coordinate = [&](std::size_t axis) {
            const std::string name(1, "xyz"[axis]);
            const Value value = axes.at(axis) ? table.number(cells[*axes.at(axis)], name) : 0;
            if (isNull(value) && axis < 2)
                table.fail("the node has no " + name);
            return isNull(value) ? 0 : value;
        };
        rows.push_back({std::string(cells[*id]), std::nullopt, table.line(),
                        std::string(label ? withoutTextMark(cells[*label]) : "")});
        if (axes[0])
            rows.back().position = Position{coordinate(0), coordinate(1), coordinate(2)};
        if (rows.size() > limits::nodes)
            table.fail(fmt::format("there are over {} nodes", limits::nodes));
        attributes.read(table, cells);
        for (const auto& [name, index] : sizes) {
            if (index && table.number(cells[*index], name) <= 0)
                table.fail(fmt::format("{} should be above 0, or empty for the usual, but is {}", name,
                                       inQuotes(cells[*index])));
        }
    });
    std::vector<StaticAttribute> kept;
    for (auto& attribute : attributes.finish(leftOut))
        kept.push_back({attribute.name, {attribute.values.begin(), attribute.values.end()}});
    return numberNodes(source.path, rows, std::move(kept));
}

LinkList readLinkTable(const TableSource& source, const DataSettings& settings) {
    DelimitedTable table(source, settings, linkSenderHeadings());
    if (table.width() < 2)
        throw InputError(table.start(), "a link table needs the columns from, to and perhaps a delivery probability");
    const std::size_t from = table.find(linkSenderHeadings()).value_or(0);
    const std::size_t to = table.find(receiverHeadings).value_or(1);
    if (from == to)
        throw InputError(table.start(), "there is no telling which columns hold the nodes; head them 'from' and 'to'");
    auto delivery = table.find(deliveryHeadings);
    if (!delivery && table.width() == 3)
        delivery = 3 - from - to;
    if (!delivery && table.width() > 3)
        throw InputError(table.start(),
                         "there is no telling which column is the delivery probability; head it 'delivery'");
    const bool inPercent = delivery && !table.header().empty() && nameAndUnit(table.header()[*delivery]).second == "%";
    LinkList links(source.path);
    table.forEachRow(
        [&](const Cells& cells) {
            std::string_view cell = delivery ? cells[*delivery] : "1";
            const double whole = cell.ends_with('%') || inPercent ? 100 : 1;
            const Value chance =
                table.number(trimmed(cell.substr(0, cell.find('%'))), "the delivery probability") / whole;
            if (chance < 0 || chance > 1)
                table.fail(fmt::format("the delivery probability should be from 0 to 1, but is {}", inQuotes(cell)));
            links.add(cells[from], cells[to], isNull(chance) ? 0 : static_cast<float>(chance), table.line());
        },
        true);
    return links;
}

std::string nodeTableText(const Nodes& nodes) {
    const bool heights = std::ranges::any_of(nodes.positions, [](const Position& at) { return at.z != 0; });
    const std::size_t axes = nodes.placed ? (heights ? 3 : 2) : 0;
    Names headings{"id", "x", "y", "z"};
    headings.resize(1 + axes);
    std::ranges::transform(nodes.attributes, std::back_inserter(headings), &StaticAttribute::name);
    if (!nodes.labels.empty() || headings.size() == 1)
        headings.emplace_back("label");
    CsvText csv(headings);
    for (const NodeIndex node : nodes.indices()) {
        const Position& at = nodes.positions[node];
        const std::array coordinates{at.x, at.y, at.z};
        csv.number(raw(nodes.ids[node]));
        for (const double coordinate : std::span(coordinates).first(axes))
            csv.number(coordinate);
        for (const StaticAttribute& attribute : nodes.attributes)
            csv.number(attribute.values[node]);
        if (headings.back() == "label")
            csv.text(nodes.labels.empty() ? "" : nodes.labels[node]);
        csv.endRow();
    }
    return csv.take();
}

std::string linkTableText(const Nodes& nodes, const Links& links) {
    CsvText csv(Names{"from", "to", "delivery"});
    for (const NodeIndex from : nodes.indices()) {
        for (const Link& link : links.from(from)) {
            if (link.usable())
                csv.number(raw(nodes.ids[from]))
                    .number(raw(nodes.ids[link.to]))
                    .text(fmt::format("{}", link.delivery))
                    .endRow();
        }
    }
    return csv.take();
}

} // namespace motelens
