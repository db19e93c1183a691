#pragma once

#include "model/settings.h"

#include <algorithm>
#include <type_traits>

/// Ties a setting's description to the typed field that holds it.
namespace motelens::binding {

template <class T>
concept Counted = requires(T quantity) { quantity.count(); };

template <class T>
constexpr bool isOptional = false;
template <class T>
constexpr bool isOptional<std::optional<T>> = true;

template <class T>
SettingValue toValue(const T& field, const Names& choices) {
    if constexpr (isOptional<T>)
        return field ? toValue(*field, choices) : SettingValue();
    else if constexpr (std::is_same_v<T, NodeId>)
        return std::int64_t{raw(field)};
    else if constexpr (std::is_same_v<T, Epoch>)
        return field.number();
    else if constexpr (std::is_enum_v<T>)
        return choices[static_cast<std::size_t>(field)];
    else if constexpr (Counted<T>)
        return field.count();
    else
        return field;
}

template <class T>
T fromValue(const SettingValue& value, const Names& choices) {
    if constexpr (isOptional<T>) {
        return value.index() == 0 ? T() : T(fromValue<typename T::value_type>(value, choices));
    } else if constexpr (std::is_same_v<T, NodeId> || std::is_same_v<T, Epoch>) {
        return static_cast<T>(std::get<std::int64_t>(value));
    } else if constexpr (std::is_enum_v<T>) {
        return static_cast<T>(std::ranges::find(choices, lowered(std::get<std::string>(value))) - choices.begin());
    } else if constexpr (Counted<T>) {
        return T(std::get<decltype(T().count())>(value));
    } else {
        return std::get<T>(value);
    }
}

template <class T>
SettingType typeOf(const Names& choices) {
    if constexpr (isOptional<T>) {
        return typeOf<typename T::value_type>(choices);
    } else {
        constexpr SettingType byIndex[] = {SettingType::Text,     SettingType::Flag,     SettingType::Integer,
                                           SettingType::Number,   SettingType::Text,     SettingType::NumberList,
                                           SettingType::NameList, SettingType::NodeList, SettingType::PairList};
        return choices.empty() ? byIndex[toValue(T(), choices).index()] : SettingType::Choice;
    }
}

template <class Owner, class T>
Setting<Owner> field(T Owner::*member, SettingInfo info) {
    info.type = typeOf<T>(info.choices);
    info.optional = isOptional<T>;
    const Names choices = info.choices;
    return {std::move(info), [=](const Owner& owner) { return toValue(owner.*member, choices); },
            [=](Owner& owner, const SettingValue& value) { owner.*member = fromValue<T>(value, choices); }};
}

/// Adds the settings of one table of the scenario, with its name before each key.
template <class Section>
void addSection(std::vector<Setting<Scenario>>& all, const std::string& name, Section Scenario::*section,
                std::initializer_list<Setting<Section>> settings) {
    for (const Setting<Section>& setting : settings) {
        all.push_back(
            {setting, [=, get = setting.get](const Scenario& scenario) { return get(scenario.*section); },
             [=, set = setting.set](Scenario& scenario, const SettingValue& value) { set(scenario.*section, value); }});
        all.back().key = name + "." + setting.key;
    }
}

} // namespace motelens::binding
