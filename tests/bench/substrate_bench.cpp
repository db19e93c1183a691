#include "bench/bench.h"
#include "support/support.h"

namespace motelens::bench {

using namespace motelens::test;

void joins() {
    heading("Paths between all pairs of 100 nodes");
    reportAtMost("9,900 pairs explored: CPU time",
                 measure(MOTELENS_PROGRAM, {"routes", qt(sourcePath("scenarios/substrate-query-3.toml"))}).cpuSeconds,
                 "s", 1);
    heading("The neighbour query on 10,000 nodes of degree 8, for 100 epochs");
    const Measured run =
        measureRun(sourcePath("scenarios/substrate-neighbours.toml"), {"topology.nodes=10000", "topology.degree=8"}, 1);
    reportAtMost("CPU time", run.cpuSeconds, "s", 10);
    reportAtMost("memory", run.megabytes, "MB", 500);
}

} // namespace motelens::bench
