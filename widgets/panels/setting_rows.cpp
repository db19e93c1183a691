#include "widgets/panels/setting_rows.h"

#include "io/network_edits.h"

#include <fmt/format.h>

namespace motelens {
namespace {

std::string spaced(std::string key) {
    std::ranges::replace(key, '_', ' ');
    return key;
}

std::string titleOf(const std::string& section) {
    std::string title = section == "tpsj" ? "TPSJ" : section == "snee" ? "SNEE" : spaced(section);
    title[0] = static_cast<char>(std::toupper(title[0]));
    return title;
}

/// One group for each item of a list of the scenario's.
template <class Item>
void addListed(std::vector<SettingGroup>& groups, const Scenario& scenario, std::vector<Item> Scenario::*list,
               const std::vector<Setting<Item>>& settings,
               const std::function<std::pair<std::string, std::string>(const Item&, std::size_t)>& idAndTitle) {
    for (std::size_t index = 0; index < (scenario.*list).size(); ++index) {
        const Item& item = (scenario.*list)[index];
        const auto [id, title] = idAndTitle(item, index);
        SettingGroup group{id, title, {}, [=](Scenario& edited) {
                               (edited.*list).erase((edited.*list).begin() + static_cast<std::ptrdiff_t>(index));
                           }};
        for (const Setting<Item>& setting : settings) {
            group.rows.push_back({setting, spaced(setting.key), setting.get(item), setting.get(Item()),
                                  [=, &setting](Scenario& edited, const SettingValue& value) {
                                      setting.set((edited.*list)[index], value);
                                  }});
            group.rows.back().info.key = id + '.' + setting.key;
        }
        groups.push_back(std::move(group));
    }
}

template <class Item>
ScenarioChange removing(std::vector<Item> Scenario::*list, const std::string& name) {
    return [=](Scenario& edited) { std::erase_if(edited.*list, [&](const Item& item) { return item.name == name; }); };
}

void addNamed(std::vector<SettingGroup>& groups, const Scenario& scenario) {
    SettingGroup tables{"tables", "Tables"};
    for (std::size_t index = 0; index < scenario.tables.size(); ++index) {
        const TableSettings& table = scenario.tables[index];
        const auto set = [index](Scenario& edited, const SettingValue& value) {
            edited.tables[index].nodes = value.index() == 0 ? std::nullopt : std::optional(std::get<NodeIds>(value));
        };
        tables.rows.push_back({{.key = "tables." + table.name,
                                .help = "The nodes whose readings make up this table",
                                .otherwise = "all nodes",
                                .type = SettingType::NodeList,
                                .optional = true},
                               table.name,
                               table.nodes ? SettingValue(*table.nodes) : SettingValue(),
                               {},
                               set,
                               removing(&Scenario::tables, table.name)});
    }
    SettingGroup constants{"constants", "Constants"};
    for (std::size_t index = 0; index < scenario.constants.size(); ++index) {
        const Constant& constant = scenario.constants[index];
        const auto set = [index](Scenario& edited, const SettingValue& value) {
            edited.constants[index].value = std::get<double>(value);
        };
        constants.rows.push_back({{.key = "constants." + constant.name,
                                   .help = "A number that the query can use by name",
                                   .type = SettingType::Number},
                                  constant.name,
                                  constant.value,
                                  0.0,
                                  set,
                                  removing(&Scenario::constants, constant.name)});
    }
    for (SettingGroup* group : {&constants, &tables}) {
        if (!group->rows.empty())
            groups.push_back(std::move(*group));
    }
}

} // namespace

bool settingMatters(const std::string& key, const Scenario& scenario) {
    const auto kind = scenario.topology.kind;
    const auto among = [&](std::initializer_list<std::string_view> keys) { return std::ranges::count(keys, key) > 0; };
    if (among({"topology.rows", "topology.columns"}))
        return kind == TopologyKind::Grid;
    if (key == "topology.spacing")
        return kind == TopologyKind::Grid || kind == TopologyKind::Line;
    if (key == "topology.shuffle")
        return kind.has_value();
    if (key == "topology.nodes")
        return kind && kind != TopologyKind::Grid;
    if (among({"topology.degree", "topology.clusters"}))
        return kind == TopologyKind::Clusters || (kind == TopologyKind::Random && key == "topology.degree");
    if (among({"radio.power", "radio.reference_loss", "radio.exponent", "radio.shadowing", "radio.noise_floor"}))
        return scenario.radio.propagation == Propagation::LogDistance;
    return !among({"format", "query.text", "query.strategy"});
}

std::vector<SettingGroup> settingGroups(const Scenario& scenario) {
    std::vector<SettingGroup> groups;
    const Scenario usual;
    for (const Setting<Scenario>& setting : scenarioSettings()) {
        const std::size_t dot = setting.key.find('.');
        const std::string section = dot == std::string::npos ? "general" : setting.key.substr(0, dot);
        if (groups.empty() || groups.back().id != section)
            groups.push_back({section, titleOf(section)});
        if (settingMatters(setting.key, scenario))
            groups.back().rows.push_back(
                {setting, spaced(setting.key.substr(dot + 1)), setting.get(scenario), setting.get(usual), setting.set});
    }
    addNamed(groups, scenario);
    addListed<AttributeSettings>(groups, scenario, &Scenario::attributes, attributeSettings(),
                                 [](const AttributeSettings& attribute, std::size_t) {
                                     return std::pair("attributes." + attribute.name, "Attribute: " + attribute.name);
                                 });
    addListed<ScriptedEvent>(
        groups, scenario, &Scenario::events, eventSettings(), [](const ScriptedEvent& event, std::size_t index) {
            return std::pair(fmt::format("events.{}", index),
                             fmt::format("Epoch {}: {}", event.epoch.number(), edits::eventLabel(event)));
        });
    return groups;
}

} // namespace motelens
