#pragma once

#include "app/window/workspace.h"

namespace motelens {

void addHelpMenu(const Workspace& workspace);

} // namespace motelens
