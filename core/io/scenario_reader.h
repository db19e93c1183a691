#pragma once

#include "model/settings.h"

namespace motelens {

/// Reads a scenario's text, then applies each `KEY=VALUE` of `overrides`. `path` is for messages and relative paths.
Scenario parseScenario(std::string_view text, const std::string& path, const Names& overrides = {});

Scenario readScenario(const std::string& path, const Names& overrides = {});

/// A value as typed in a form: text needs no quotes and a list no brackets. Nothing typed is the monostate. Throws
/// InputError.
SettingValue parseSetting(const SettingInfo& setting, std::string_view typed);

} // namespace motelens
