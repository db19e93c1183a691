#include "sink/site.h"

#include "io/files.h"

namespace motelens::sink {

Site Site::of(const Scenario& scenario, const Nodes& nodes) {
    Site site{{}, scenario.floorPlan, scenario.tables, scenario.constants};
    if (!site.floorPlan.file.empty())
        site.floorPlan.file = resolvePath(site.floorPlan.file, scenario.path);
    for (const NodeIndex node : nodeIndices(nodes.placed ? nodes.size() : 0))
        site.pins[nodes.ids[node]] = nodes.positions[node];
    return site;
}

} // namespace motelens::sink
