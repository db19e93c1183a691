#include "model/schema.h"

#include "model/error.h"

#include <algorithm>
#include <array>

namespace motelens {
namespace {

std::string_view usualSpelling(std::string_view name) {
    return sameName(name, "nodeid") ? "id" : sameName(name, "time") || sameName(name, "epoch") ? "ts" : name;
}

} // namespace

bool sameColumnName(std::string_view a, std::string_view b) {
    return sameName(usualSpelling(a), usualSpelling(b));
}

std::optional<ColumnIndex> Schema::find(std::string_view name) const {
    const std::string_view usual = usualSpelling(name);
    const auto found = std::ranges::find_if(columns, [&](const Column& c) { return sameName(c.name, usual); });
    if (found == columns.end())
        return std::nullopt;
    return ColumnIndex{static_cast<std::uint16_t>(found - columns.begin())};
}

std::vector<ColumnIndex> Schema::columnsOfKind(Column::Kind kind) const {
    std::vector<ColumnIndex> found;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (columns[index].kind == kind)
            found.push_back(ColumnIndex{static_cast<std::uint16_t>(index)});
    }
    return found;
}

void Schema::addTables(const std::vector<TableSettings>& settings) {
    for (const TableSettings& table : settings) {
        auto members = std::make_shared<std::vector<Value>>();
        for (const NodeId id : table.nodes.value_or(std::vector<NodeId>()))
            members->push_back(raw(id));
        std::ranges::sort(*members);
        tables.push_back({table.name, table.nodes ? members : nullptr});
    }
    tables.push_back({"sensors", nullptr});
    tables.push_back({"sensor", nullptr});
}

bool isReservedColumnName(std::string_view name) {
    constexpr std::array reserved{"id", "nodeid", "ts", "time", "epoch", "x", "y", "z", "loc"};
    return std::ranges::any_of(reserved, [&](std::string_view word) { return sameName(word, name); });
}

} // namespace motelens
