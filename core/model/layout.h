#pragma once

#include "model/topology.h"

namespace motelens {

/// Positions for drawing a network of which only the links are known. A good link comes out about `linkLength` long.
PerNode<Position> layOut(const Links& links, Metres linkLength);

} // namespace motelens
