#include "model/settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

std::string toml(bool flag) {
    return flag ? "true" : "false";
}

std::string toml(std::int64_t integer) {
    return std::to_string(integer);
}

std::string toml(double number) {
    return valueText(number);
}

std::string toml(NodeId node) {
    return std::to_string(raw(node));
}

std::string toml(const std::pair<NodeId, NodeId>& pair) {
    return fmt::format("[{}, {}]", raw(pair.first), raw(pair.second));
}

std::string toml(const std::string& text) {
    const bool lines = text.find('\n') != std::string::npos;
    std::string body;
    for (const char c : text) {
        if (c == '"' || c == '\\')
            body += '\\';
        const bool control = (c >= 0 && c < ' ' && c != '\n') || c == 0x7f;
        body += control ? fmt::format("\\u{:04x}", c) : std::string(1, c);
    }
    return lines ? "\"\"\"\n" + body + "\"\"\"" : '"' + body + '"';
}

template <class T>
std::string toml(const std::vector<T>& items) {
    std::string text;
    for (const T& item : items)
        text += (text.empty() ? "" : ", ") + toml(item);
    return '[' + text + ']';
}

std::string toml(std::monostate) {
    return {};
}

template <class Owner>
void addChanged(std::vector<Assignment>& all, const std::vector<Setting<Owner>>& settings, const Owner& owner,
                const Names& within) {
    const Owner usual;
    for (const Setting<Owner>& setting : settings) {
        SettingValue value = setting.get(owner);
        if (value == setting.get(usual) && setting.key != "format" && setting.key != "epoch")
            continue;
        Names path = within;
        const std::size_t dot = setting.key.find('.');
        path.push_back(setting.key.substr(0, dot));
        if (dot != std::string::npos)
            path.push_back(setting.key.substr(dot + 1));
        all.emplace_back(std::move(path), std::move(value));
    }
}

} // namespace

std::vector<Assignment> assignmentsOf(const Scenario& scenario) {
    std::vector<Assignment> all;
    addChanged(all, scenarioSettings(), scenario, {});
    for (const AttributeSettings& attribute : scenario.attributes)
        addChanged(all, attributeSettings(), attribute, {"attributes", attribute.name});
    for (const TableSettings& table : scenario.tables)
        all.push_back({{"tables", table.name}, table.nodes ? SettingValue(*table.nodes) : std::string("all")});
    for (const Constant& constant : scenario.constants)
        all.push_back({{"constants", constant.name}, constant.value});
    return all;
}

std::vector<Assignment> assignmentsOf(const ScriptedEvent& event) {
    std::vector<Assignment> all;
    addChanged(all, eventSettings(), event, {});
    return all;
}

std::string tomlText(const SettingValue& value) {
    return std::visit([](const auto& held) { return toml(held); }, value);
}

std::string SettingInfo::expectation() const {
    std::string range;
    if (std::isfinite(least))
        range = std::isfinite(greatest) ? fmt::format(" from {} to {}", valueText(least), valueText(greatest))
                                        : fmt::format(", {} or more", valueText(least));
    switch (type) {
    case SettingType::Flag:
        return "true or false";
    case SettingType::Integer:
        return "a whole number" + range;
    case SettingType::Number:
        return "a number" + range;
    case SettingType::Choice:
        return listed(choices);
    case SettingType::NumberList:
        return "a list of numbers" + range;
    case SettingType::NameList:
        return "a list of names";
    case SettingType::NodeList:
        return "a list of node ids";
    case SettingType::PairList:
        return "a list of pairs of node ids";
    case SettingType::Text:
        break;
    }
    return "text";
}

bool SettingInfo::accepts(const SettingValue& value) const {
    const auto inRange = [this](double number) {
        return std::isfinite(number) && number >= least && number <= greatest;
    };
    if (value.index() == 0)
        return optional;
    switch (type) {
    case SettingType::Integer:
        return inRange(static_cast<double>(std::get<std::int64_t>(value)));
    case SettingType::Number:
        return inRange(std::get<double>(value));
    case SettingType::NumberList:
        return std::ranges::all_of(std::get<Numbers>(value), inRange);
    case SettingType::Choice:
        return std::ranges::count(choices, lowered(std::get<std::string>(value))) > 0;
    default:
        return true;
    }
}

} // namespace motelens
