#pragma once

#include "net/world.h"

namespace motelens {

/// What the programs of the living nodes draw of their state.
Sketch sketchOf(const World& world);

} // namespace motelens
