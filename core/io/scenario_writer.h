#pragma once

#include "model/scenario.h"

namespace motelens {

/// The text of `edited`, made by changing as little as possible of the text that it was read from. Comments, order and
/// spelling stay. With no text, it writes a tidy new file.
std::string scenarioText(const Scenario& edited, const std::string& original = {});

/// Whether the two say the same, wherever they came from.
bool sameScenario(const Scenario& a, const Scenario& b);

/// Gives the scenario another file, keeping the files that it names in reach.
void relocate(Scenario& scenario, const std::string& path);

} // namespace motelens
