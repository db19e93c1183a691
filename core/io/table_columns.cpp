#include "io/table_columns.h"

#include "model/input_limits.h"

#include <fmt/format.h>

namespace motelens {

const Names& nodeHeadings() {
    static const Names headings{"nodeid",   "moteid", "id",     "node", "mote", "sensorid",
                                "deviceid", "sensor", "device", "mac",  "name"};
    return headings;
}

std::optional<NodeId> asNodeId(std::string_view cell) {
    const auto number = anyNumber(cell);
    if (!number || *number < 0 || *number >= raw(noNode) || *number != std::floor(*number))
        return std::nullopt;
    return NodeId{static_cast<std::uint32_t>(*number)};
}

std::string nodeKey(std::string_view cell) {
    const auto id = asNodeId(cell);
    return id ? std::to_string(raw(*id)) : lowered(cell);
}

std::uint32_t NodeRoll::enter(std::string_view name, std::size_t line) {
    const auto [place, isNew] = places_.try_emplace(nodeKey(name), static_cast<std::uint32_t>(rows_.size()));
    if (isNew && rows_.size() == limits::nodes)
        throw InputError({path_, line}, fmt::format("there are over {} nodes", limits::nodes));
    if (isNew)
        rows_.push_back({std::string(name), std::nullopt, line});
    return place->second;
}

NodeFinder::NodeFinder(const Nodes& nodes) : nodes_(nodes) {
    // A number is always an id.
    for (const NodeIndex node : nodeIndices(nodes.labels.size())) {
        if (!asNodeId(nodes.labels[node]))
            labels_.emplace(lowered(nodes.labels[node]), node);
    }
}

std::optional<NodeIndex> NodeFinder::operator()(std::string_view cell) const {
    if (usesLabels()) {
        if (const auto found = labels_.find(lowered(cell)); found != labels_.end())
            return found->second;
    }
    const auto id = asNodeId(cell);
    return id ? nodes_.find(*id) : std::nullopt;
}

void AttributeColumns::add(const DelimitedTable& table, std::size_t index, std::string_view heading) {
    auto [name, unit] = nameAndUnit(heading);
    if (name.empty())
        return;
    if (std::ranges::any_of(attributes_, [&name = name](const Attribute& each) { return sameName(each.name, name); }))
        throw InputError(table.start(), fmt::format("two columns are named {}", inQuotes(name)));
    if (attributes_.size() == limits::columns)
        throw InputError(table.start(), fmt::format("there are over {} columns of attributes", limits::columns));
    attributes_.push_back({index, std::move(name), std::move(unit)});
}

void AttributeColumns::read(DelimitedTable& table, const Cells& cells) {
    for (Attribute& attribute : attributes_) {
        const std::string_view cell = cells[attribute.index];
        auto value = table.tryNumber(cell);
        if (!value && (sameName(cell, "true") || sameName(cell, "false")))
            value = sameName(cell, "true") ? 1 : 0;
        if (!value && !attribute.firstText)
            attribute.firstText.emplace(table.place(), fmt::format("{} should be a number or empty, but is {}",
                                                                   attribute.name, inQuotes(cell)));
        attribute.hasNumber |= value && !isNull(*value);
        if (attribute.hasNumber && attribute.firstText)
            throw *attribute.firstText;
        attribute.values.push_back(value.value_or(null));
    }
}

std::vector<AttributeColumns::Attribute> AttributeColumns::finish(Names& leftOut) {
    std::erase_if(attributes_, [&](const Attribute& attribute) {
        if (attribute.firstText)
            leftOut.push_back(attribute.name);
        return attribute.firstText.has_value();
    });
    return std::move(attributes_);
}

} // namespace motelens
