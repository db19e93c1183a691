#pragma once

#include "app/window/workspace.h"

namespace motelens {

/// Adds the commands that save or copy the canvas and the timeline at a paper's or a slide's size.
void addFigureExports(const Workspace& workspace, QMenu* menu);

} // namespace motelens
