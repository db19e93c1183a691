#pragma once

#include "model/scenario.h"

#include <functional>
#include <limits>
#include <variant>

namespace motelens {

/// A setting's value as a file or a form holds it. The monostate is "not given".
using SettingValue =
    std::variant<std::monostate, bool, std::int64_t, double, std::string, Numbers, Names, NodeIds, NodePairs>;

enum class SettingType { Flag, Integer, Number, Text, Choice, NumberList, NameList, NodeList, PairList };

/// What the file reader, `--set`, the forms and the manual know of a setting.
struct SettingInfo {
    std::string key;
    std::string help;
    std::string unit;
    double least = -std::numeric_limits<double>::infinity();
    double greatest = std::numeric_limits<double>::infinity();
    Names choices;
    /// What holds when an optional setting is not given.
    std::string otherwise;
    SettingType type = SettingType::Text;
    bool optional = false;

    bool namesFile() const { return key.ends_with(".file") || key == "topology.links"; }
    /// Whether it holds a whole table or query, and not a word or two.
    bool isLongText() const {
        return type == SettingType::Text && (key.ends_with("table") || key == "query.text" || key == "query");
    }
    /// "a number from 0 to 1", for messages and the manual.
    std::string expectation() const;
    /// Whether a value of the right type is also in range.
    bool accepts(const SettingValue& value) const;
};

template <class Owner>
struct Setting : SettingInfo {
    std::function<SettingValue(const Owner&)> get;
    /// Takes a value that `accepts` has passed.
    std::function<void(Owner&, const SettingValue&)> set;
};

/// Every key with a fixed name, dotted.
const std::vector<Setting<Scenario>>& scenarioSettings();
/// The keys of an `[attributes.NAME]` table.
const std::vector<Setting<AttributeSettings>>& attributeSettings();
/// The keys of an `[[events]]` table.
const std::vector<Setting<ScriptedEvent>>& eventSettings();

/// A key, as its path through the tables, and its value.
using Assignment = std::pair<Names, SettingValue>;

/// Every value that differs from its default, in the order of a tidy file. Events are not included.
std::vector<Assignment> assignmentsOf(const Scenario& scenario);
std::vector<Assignment> assignmentsOf(const ScriptedEvent& event);

/// The value as TOML spells it; empty for "not given".
std::string tomlText(const SettingValue& value);

} // namespace motelens
