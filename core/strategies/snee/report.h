#pragma once

#include "strategies/snee/compiler/compiler.h"

/// A compiled plan in words and figures.
namespace motelens::snee {

/// For `explain`: its fragments, tree, agenda and overlay.
std::string describe(const CompiledPlan& compiled, const Topology& topology);
std::vector<std::pair<std::string, std::string>> remarksOn(const CompiledPlan& compiled, const Topology& topology);
std::map<std::string, double> figuresOf(const CompiledPlan& compiled);
/// The level reached, and the relays that are short of spares.
std::string overlayText(const CompiledPlan& compiled, const Topology& topology);

} // namespace motelens::snee
