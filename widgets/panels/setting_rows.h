#pragma once

#include "model/settings.h"

/// A scenario as the groups and rows of a form.
namespace motelens {

using ScenarioChange = std::function<void(Scenario&)>;

struct SettingRow {
    /// Its key is the whole dotted one.
    SettingInfo info;
    std::string label;
    SettingValue value;
    SettingValue usual;
    std::function<void(Scenario&, const SettingValue&)> set;
    /// Given for a table or a constant, which can be taken away.
    ScenarioChange remove;
};

struct SettingGroup {
    std::string id;
    std::string title;
    std::vector<SettingRow> rows;
    ScenarioChange remove;
};

/// Whether a form should offer the setting, as the rest of the scenario stands.
bool settingMatters(const std::string& key, const Scenario& scenario);

std::vector<SettingGroup> settingGroups(const Scenario& scenario);

} // namespace motelens
