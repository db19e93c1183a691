#pragma once

#include "model/scenario.h"
#include "model/topology.h"

#include <functional>

namespace motelens {

/// An attribute whose value is a pure function of the seed, its name, the node and the epoch.
struct GeneratedAttribute {
    Column column;
    /// Writes every node's value, before rounding.
    std::function<void(Epoch, const Nodes&, PerNode<Value>&)> fill;
};

/// The height, from 0 to 1, of an event that began at `origin`.
double eventShare(const AttributeSettings& event, const Position& origin, const Position& at, Epoch epoch);

/// Temperature, humidity, light, pressure and voltage.
std::vector<AttributeSettings> usualAttributes();

/// The attributes that the scenario generates: its own, the paper's workload, or else, with no trace, the usual five.
std::vector<GeneratedAttribute> generatedAttributes(const Scenario& scenario, const Nodes& nodes, Epoch first);

} // namespace motelens
