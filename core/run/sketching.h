#pragma once

#include "run/simulation.h"

namespace motelens {

/// What the programs of all live nodes draw of their present state.
inline Sketch sketchOf(const World& world, std::size_t nodeCount) {
    Sketch sketch;
    for (const NodeIndex node : nodeIndices(nodeCount)) {
        if (const Program* program = world.program(node))
            program->draw(sketch, node);
    }
    return sketch;
}

} // namespace motelens
