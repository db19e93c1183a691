#include "bench.h"
#include "support/support.h"
#include "widgets/chart.h"

#include <ctime>

namespace motelens::bench {
namespace {

Measured measureSweep(const std::string& settings, int seeds, int jobs) {
    const test::Folder folder;
    folder.write("grid.toml", "format = 1\n[topology]\nkind = 'grid'\n[query]\nstrategy = 'naive'\n");
    const std::string experiment = folder.write("e.toml", "format = 1\nscenario = 'grid.toml'\n[set]\n" + settings);
    return measure(MOTELENS_PROGRAM, {"sweep", qt(experiment), "--out", qt(folder / "out"), "--seeds",
                                      QString::number(seeds), "--jobs", QString::number(jobs)});
}

double cpuMillisecondsToDraw(ChartData::Kind kind) {
    constexpr int points = 1'000'000;
    ChartData data{"", "x", "y", {}, {{"wave"}}, kind};
    for (int index = 0; index < points; ++index) {
        data.series[0].positions.push_back(index);
        data.series[0].values.push_back(std::sin(index / 5e4) + std::sin(index * 1.7) / 4);
    }
    ChartView view;
    view.resize(1000, 500);
    view.grab();
    const std::clock_t start = std::clock();
    view.setChartData(std::move(data));
    view.grab();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

} // namespace

void sweeps() {
    heading("Sweeps and charts");
    const std::string tiny = "epochs = 1\ntopology.rows = 2\ntopology.columns = 2\n";
    const Measured few = measureSweep(tiny, 1000, 1), many = measureSweep(tiny, 10'000, 1);
    reportAtMost("CPU time for each of 10,000 tiny runs, all told", many.cpuSeconds / 10, "ms", 1);
    report("Peak memory, 1,000 runs", few.megabytes, "MB");
    report("Peak memory, 10,000 runs", many.megabytes, "MB");
    reportAtMost("A line of a million points, CPU time", cpuMillisecondsToDraw(ChartData::Kind::Lines), "ms", 100);
    reportAtMost("A scatter of a million points, CPU time", cpuMillisecondsToDraw(ChartData::Kind::Scatter), "ms", 100);
    const std::string longer = "epochs = 1000\n";
    reportAtLeast("Two jobs against one",
                  measureSweep(longer, 60, 1).wallSeconds / measureSweep(longer, 60, 2).wallSeconds, "times", 1.8);
}

} // namespace motelens::bench
