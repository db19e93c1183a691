#include "sink/report.h"

#include "io/table_columns.h"
#include "model/schema.h"

#include <algorithm>

namespace motelens::sink {

std::optional<NodeId> asNode(Value value) {
    const bool fits = value >= 0 && value < std::numeric_limits<std::uint32_t>::max() && value == std::floor(value);
    return fits ? std::optional(NodeId{static_cast<std::uint32_t>(value)}) : std::nullopt;
}

Value Report::operator[](std::string_view name) const {
    const auto field = std::ranges::find(fields, name, &Field::name);
    return field == fields.end() ? null : field->value;
}

std::string Report::text() const {
    std::string line = format;
    for (const Field& field : fields) {
        line.append(" ").append(field.name).append("=");
        appendValue(line, field.value);
    }
    return samples > 1 ? line + " sample=" + std::to_string(sample) : line;
}

std::string fieldName(std::string_view heading) {
    constexpr std::size_t longest = 64;
    if (trimmed(heading).empty() || heading.size() > longest)
        return {};
    if (isHeading(trimmed(heading), {"id", "node", "nodeid", "mote", "moteid"}))
        return "id";
    std::string name = lowered(nameAndUnit(trimmed(heading)).first);
    const auto isLetter = [](char c) { return c >= 'a' && c <= 'z'; };
    const auto isAllowed = [&](char c) { return isLetter(c) || (c >= '0' && c <= '9') || c == '_'; };
    if (name.empty() || !isLetter(name.front()) || !std::ranges::all_of(name, isAllowed))
        name.clear();
    return name;
}

std::string columnName(const std::string& field) {
    const bool taken = field == "format" || field == "rowid" || (field != "id" && isReservedColumnName(field));
    return taken ? "sent_" + field : field;
}

} // namespace motelens::sink
