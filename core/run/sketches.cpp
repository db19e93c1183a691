#include "run/sketches.h"

namespace motelens {

Sketch sketchOf(const World& world) {
    Sketch sketch;
    for (const NodeIndex node : nodeIndices(world.network().counters.size())) {
        if (const Program* program = world.program(node))
            program->draw(sketch, node);
    }
    return sketch;
}

} // namespace motelens
