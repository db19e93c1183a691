#include "io/scenario_reader.h"

#include "io/files.h"
#include "io/toml_parsing.h"
#include "model/input_limits.h"
#include "model/settings.h"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>

namespace motelens {
namespace {

template <class Item>
std::optional<std::vector<Item>> listOf(const toml::node& node, std::optional<Item> (*convert)(const toml::node&)) {
    const toml::array* array = node.as_array();
    if (const auto single = convert(node))
        return std::vector{*single};
    if (!array)
        return std::nullopt;
    std::vector<Item> items;
    for (const toml::node& element : *array) {
        const auto item = convert(element);
        if (!item)
            return std::nullopt;
        items.push_back(*item);
    }
    return items;
}

std::optional<double> asNumber(const toml::node& node) {
    return node.is_number() ? node.value<double>() : std::nullopt;
}

std::optional<std::int64_t> asInteger(const toml::node& node) {
    return node.is_number() ? node.value<std::int64_t>() : std::nullopt;
}

std::optional<std::string> asText(const toml::node& node) {
    return node.value_exact<std::string>();
}

std::optional<NodeId> asNode(const toml::node& node) {
    const auto id = asInteger(node);
    return id && *id >= 0 && *id < raw(noNode) ? std::optional(static_cast<NodeId>(*id)) : std::nullopt;
}

std::optional<std::pair<NodeId, NodeId>> asPair(const toml::node& node) {
    const auto ids = node.is_array() ? listOf(node, asNode) : std::nullopt;
    return ids && ids->size() == 2 ? std::optional(std::pair(ids->front(), ids->back())) : std::nullopt;
}

std::optional<SettingValue> convert(const toml::node& node, SettingType type) {
    const auto wrap = [](auto value) { return value ? std::optional<SettingValue>(std::move(*value)) : std::nullopt; };
    switch (type) {
    case SettingType::Flag:
        return wrap(node.value_exact<bool>());
    case SettingType::Integer:
        return wrap(asInteger(node));
    case SettingType::Number:
        return wrap(asNumber(node));
    case SettingType::NumberList:
        return wrap(listOf(node, asNumber));
    case SettingType::NameList:
        return wrap(listOf(node, asText));
    case SettingType::NodeList:
        return wrap(listOf(node, asNode));
    case SettingType::PairList:
        return wrap(listOf(node, asPair));
    default:
        return wrap(asText(node));
    }
}

std::string spelling(const toml::node& node) {
    std::ostringstream text;
    node.visit([&](const auto& value) { text << value; });
    return node.is_table()    ? "a table"
           : node.is_string() ? "the text " + inQuotes(*asText(node))
                              : inQuotes(text.str());
}

/// toml++ sorts keys, but the order in the file is the order of the attributes.
std::vector<std::pair<std::string, const toml::node*>> inFileOrder(const toml::table& table) {
    std::vector<std::pair<std::string, const toml::node*>> entries;
    for (const auto& [key, node] : table)
        entries.emplace_back(key.str(), &node);
    std::ranges::stable_sort(entries,
                             [](auto& a, auto& b) { return a.second->source().begin < b.second->source().begin; });
    return entries;
}

template <class Item>
Item& entryNamed(std::vector<Item>& items, const std::string& name) {
    const auto found = std::ranges::find_if(items, [&](const Item& item) { return sameName(item.name, name); });
    return found != items.end() ? *found : items.emplace_back(Item{name});
}

/// Applies a TOML document to a scenario: the file itself, or one `--set`.
class Applier {
public:
    Applier(Scenario& scenario, std::string source, std::string_view text)
        : scenario_(scenario), source_(std::move(source)), text_(text) {}

    void apply(const toml::table& root) {
        for (const auto& [key, node] : inFileOrder(root)) {
            const std::string section = lowered(key);
            if (section == "events")
                events(*node);
            else if (section == "attributes")
                eachEntry(section, *node, &Applier::attribute);
            else if (section == "tables")
                eachEntry(section, *node, &Applier::table);
            else if (section == "constants")
                eachEntry(section, *node, &Applier::constant);
            else
                setting(scenarioSettings(), scenario_, "", section, *node);
        }
    }

private:
    Place placeOf(const toml::node& node) const {
        return text_.empty() ? Place{source_} : Place{source_, node.source().begin.line, node.source().begin.column};
    }

    /// Where a string's first character is, so that a fault in the query can be placed in the file.
    Place insideString(Place place) {
        while (lineStarts_.size() < place.line)
            lineStarts_.push_back(text_.find('\n', lineStarts_.back()) + 1);
        std::string_view line = text_.substr(lineStarts_.at(place.line - 1));
        line = trimmed(line.substr(0, line.find('\n')));
        if (line.ends_with("\"\"\"") != line.ends_with("'''") && trimmed(line.substr(line.find('=') + 1)).size() == 3)
            return {source_, place.line + 1, 1};
        place.column += line.find("\"\"\"") != line.npos || line.find("'''") != line.npos ? 3 : 1;
        return place;
    }

    [[noreturn]] void fail(const toml::node& node, std::string cause) const {
        throw InputError(placeOf(node), std::move(cause));
    }

    const toml::table& requireTable(const std::string& key, const toml::node& node) const {
        if (!node.is_table())
            fail(node, fmt::format("{0} should be a table, as in [{0}]", key));
        return *node.as_table();
    }

    template <class Owner>
    [[noreturn]] void unknownKey(const std::vector<Setting<Owner>>& settings, const std::string& prefix,
                                 const std::string& key, const toml::node& node) const {
        const std::size_t dot = key.rfind('.') + 1;
        Names siblings = prefix.empty() && dot == 0 ? Names{"attributes", "tables", "constants", "events"} : Names();
        std::string elsewhere;
        for (const SettingInfo& each : settings) {
            const std::string sibling = each.key.substr(0, each.key.find('.', dot));
            if (each.key.starts_with(key.substr(0, dot)) && std::ranges::count(siblings, prefix + sibling) == 0)
                siblings.push_back(prefix + sibling);
            if (each.key.substr(each.key.rfind('.') + 1) == key.substr(dot))
                elsewhere = each.key;
        }
        Names leaves = siblings;
        for (std::string& leaf : leaves)
            leaf.erase(0, prefix.size() + dot);
        std::string hint = suggestion(key.substr(dot), leaves);
        if (hint.ends_with('?'))
            hint.insert(hint.find('\'') + 1, prefix + key.substr(0, dot));
        else if (!elsewhere.empty())
            hint = fmt::format("; did you mean '{}'?", elsewhere);
        fail(node, fmt::format("unknown key {}{}", inQuotes(prefix + key), hint));
    }

    template <class Owner>
    void setting(const std::vector<Setting<Owner>>& settings, Owner& owner, const std::string& prefix,
                 const std::string& key, const toml::node& node) {
        const auto found = std::ranges::find(settings, key, &SettingInfo::key);
        if (found == settings.end()) {
            if (std::ranges::none_of(settings,
                                     [&](const SettingInfo& each) { return each.key.starts_with(key + '.'); }))
                unknownKey(settings, prefix, key, node);
            scenario_.places.try_emplace(prefix + key, placeOf(node));
            for (const auto& [inner, value] : inFileOrder(requireTable(key, node)))
                setting(settings, owner, prefix, key + '.' + lowered(inner), *value);
            return;
        }
        const auto value = convert(node, found->type);
        if (key == "format" && value && !found->accepts(*value))
            fail(node, fmt::format("this is format {}, but this version of Motelens reads format 1", tomlText(*value)));
        if (!value || !found->accepts(*value)) {
            const std::string hint =
                value && found->type == SettingType::Choice ? suggestion(*asText(node), found->choices) : "";
            fail(node, fmt::format("{}{} should be {}, but is {}{}", prefix, key, found->expectation(), spelling(node),
                                   hint.ends_with('?') ? hint : ""));
        }
        found->set(owner, *value);
        scenario_.places[prefix + key] =
            found->isLongText() && !text_.empty() ? insideString(placeOf(node)) : placeOf(node);
    }

    void eachEntry(const std::string& section, const toml::node& node,
                   void (Applier::*take)(const std::string&, const toml::node&)) {
        constexpr std::size_t mostEntries = 2000;
        if (requireTable(section, node).size() > mostEntries)
            fail(node, fmt::format("there are over {} {}", mostEntries, section));
        for (const auto& [name, value] : inFileOrder(*node.as_table())) {
            scenario_.places[fmt::format("{}.{}", section, name)] = placeOf(*value);
            (this->*take)(name, *value);
        }
    }

    void attribute(const std::string& name, const toml::node& node) {
        if (scenario_.attributes.size() > limits::columns)
            fail(node, fmt::format("there are over {} attributes", limits::columns));
        AttributeSettings& settings = entryNamed(scenario_.attributes, name);
        for (const auto& [key, value] : inFileOrder(requireTable("attributes." + name, node)))
            setting(attributeSettings(), settings, "attributes." + settings.name + '.', lowered(key), *value);
    }

    void table(const std::string& name, const toml::node& node) {
        const auto ids = listOf(node, asNode);
        if (!ids && !sameName(asText(node).value_or(""), "all"))
            fail(node,
                 fmt::format("tables.{} should be a list of node ids, or \"all\", but is {}", name, spelling(node)));
        entryNamed(scenario_.tables, name).nodes = ids;
    }

    void constant(const std::string& name, const toml::node& node) {
        const auto value = asNumber(node);
        if (!value || !std::isfinite(*value))
            fail(node, fmt::format("constants.{} should be a number, but is {}", name, spelling(node)));
        entryNamed(scenario_.constants, name).value = *value;
    }

    void events(const toml::node& node) {
        const toml::array* list = node.as_array();
        if (!list || (!list->empty() && !list->is_array_of_tables()))
            fail(node, "events should be a list of tables, each under [[events]]");
        scenario_.events.clear();
        for (const toml::node& entry : *list) {
            const std::string prefix = fmt::format("events.{}.", scenario_.events.size());
            ScriptedEvent& event = scenario_.events.emplace_back();
            scenario_.places.erase(prefix + "epoch");
            for (const auto& [key, value] : inFileOrder(*entry.as_table()))
                setting(eventSettings(), event, prefix, lowered(key), *value);
            if (!scenario_.places.contains(prefix + "epoch"))
                fail(entry, "the event has no epoch; add one, as in epoch = 100");
        }
    }

    Scenario& scenario_;
    std::string source_;
    /// Empty for a `--set`, which has no lines to point at.
    std::string_view text_;
    std::vector<std::size_t> lineStarts_{0};
};

void applyOverride(Scenario& scenario, const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == assignment.npos)
        throw InputError({"--set"}, fmt::format("{} should be KEY=VALUE, as in radio.loss=0.1", inQuotes(assignment)));
    const std::string key(trimmed(assignment.substr(0, equals)));
    const std::string value(trimmed(assignment.substr(equals + 1)));
    const std::string source = "--set " + key;
    std::string dotted;
    for (const QString& part : qt(key).split('.'))
        dotted += (dotted.empty() ? "" : ".") + tomlText(part.toStdString());
    // A bare word is a string. So is anything unquoted that a setting takes as text, such as a file named 2024.
    const auto known = std::ranges::find(scenarioSettings(), lowered(key), &SettingInfo::key);
    const bool quoted = value.starts_with('"') || value.starts_with('\'');
    toml::table table;
    try {
        const bool wantsText = known != scenarioSettings().end() && known->type == SettingType::Text && !quoted;
        table = parseToml(dotted + " = " + (wantsText ? tomlText(value) : value), source, false);
    } catch (const InputError&) {
        if (quoted || value.starts_with('[') || value.starts_with('{'))
            throw;
        table = parseToml(dotted + " = " + tomlText(value), source, false);
    }
    Applier(scenario, source, {}).apply(table);
}

} // namespace

Scenario parseScenario(std::string_view text, const std::string& path, const Names& overrides) {
    Scenario scenario;
    scenario.path = path;
    Applier(scenario, path, text).apply(parseToml(text, path, true));
    if (!scenario.places.contains("format"))
        throw InputError({path, 1}, "a scenario begins with format = 1");
    for (const std::string& assignment : overrides)
        applyOverride(scenario, assignment);
    return scenario;
}

SettingValue parseSetting(const SettingInfo& setting, std::string_view typed) {
    const std::string text(setting.isLongText() ? typed : trimmed(typed));
    if (text.empty())
        return {};
    std::optional<SettingValue> value;
    if (setting.type == SettingType::Text || setting.type == SettingType::Choice) {
        value = text;
    } else if (setting.type == SettingType::NameList && !text.starts_with('[')) {
        Names names;
        for (const QString& name : qt(text).split(','))
            names.push_back(name.trimmed().toStdString());
        value = names;
    } else {
        const bool bare =
            setting.type > SettingType::Choice && !text.starts_with(setting.type == SettingType::PairList ? "[[" : "[");
        try {
            value = convert(*parseToml(bare ? "v = [" + text + ']' : "v = " + text, {}, false).get("v"), setting.type);
        } catch (const InputError&) {
            value.reset();
        }
    }
    if (!value || !setting.accepts(*value))
        throw InputError({},
                         fmt::format("{} should be {}, but is {}", setting.key, setting.expectation(), inQuotes(text)));
    return *value;
}

Scenario readScenario(const std::string& path, const Names& overrides) {
    return parseScenario(readText(path, limits::scenarioBytes), path, overrides);
}

} // namespace motelens
