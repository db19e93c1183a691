#include "bench/auto_bench.h"

#include "bench/bench.h"
#include "run/comparison.h"
#include "run/lower_bound.h"

#include "support/support.h"

#include <QFile>
#include <QRegularExpression>
#include <ctime>
#include <fmt/format.h>

namespace motelens::bench {

namespace {

using namespace motelens::test;

struct Workload {
    std::string name;
    std::string query;
};

/// Those of the experiment on auto's ideas. The first six are of the kinds that the papers are about.
std::vector<Workload> workloads() {
    std::vector<Workload> found;
    QFile file(qt(sourcePath("scenarios/experiments/auto-ideas.experiment.toml")));
    const QString text = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    for (const QRegularExpressionMatch& match :
         QRegularExpression("label = \"(.*)\", query.text = \"(.*)\"").globalMatch(text))
        found.push_back({match.captured(1).toStdString(), "query.text=" + match.captured(2).toStdString()});
    return found;
}

constexpr std::size_t paperWorkloads = 6;

/// Prints a line, and returns the two ratios and the prediction's error.
std::array<double, 3> compare(const std::string& name, const std::function<std::shared_ptr<const Setup>(Names)>& make) {
    const auto setup = make({"query.strategy=auto"});
    const Summary ours = runToEnd(setup).value();
    const auto [best, rival] = bestRival(*setup);
    const double lent = bestRival(*make({"auto.lend=true"})).first;
    const double error = static_cast<double>(ours.count("auto.predicted_frames")) / cost(ours) - 1;
    fmt::print("  {:<22}{:<12}{:>8.0f} / {:>6.0f} = {:>5.2f}; lent {:>5.2f}; bound {:>6}; predicted {:+.1f}%\n", name,
               rival, best, cost(ours), best / cost(ours), lent / cost(ours), lowerBound(*setup).value(), 100 * error);
    return {best / cost(ours), lent / cost(ours), std::abs(error)};
}

void savings(int deadline, double target) {
    heading(fmt::format("The best of the papers' strategies against auto, with a deadline of {}", deadline));
    const std::string limit = fmt::format("query.deadline={}", deadline);
    double logs = 0, lentLogs = 0, worstError = 0;
    const std::vector<Workload> all = workloads();
    for (const Workload& workload : all) {
        const auto [ratio, lent, error] = compare(workload.name, [&](Names settings) {
            settings.insert(settings.end(), {workload.query, limit});
            return example("auto", settings);
        });
        if (&workload < &all[paperWorkloads]) {
            logs += std::log(ratio) / paperWorkloads;
            lentLogs += std::log(lent) / paperWorkloads;
            worstError = std::max(worstError, error);
        }
    }
    reportAtLeast("geometric mean of the first six", std::exp(logs), "times", target);
    report("the same, with batching and coding lent", std::exp(lentLogs), "times");
    reportAtMost("their worst prediction", 100 * worstError, "%", 15);
    const std::string trace = publicData("intel-lab/data_epochs_0-2880.txt");
    for (const std::string& name : trace.empty() ? Names() : Names{"intel-lab", "intel-lab-humidity"})
        compare(name, [&](Names settings) {
            settings.insert(settings.end(),
                            {"data.file=" + trace, "topology.file=" + publicData("intel-lab/mote_locs.txt"), limit});
            return example(name, settings);
        });
}

double cpuSecondsOf(const std::function<void()>& act) {
    const std::clock_t start = std::clock();
    act();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void speed(int side) {
    heading(fmt::format("CPU time of auto against tpsj, on {} nodes", side * side));
    double worst = 0, longestEpoch = 0;
    for (const Workload& workload : workloads()) {
        std::map<std::string, double> seconds;
        for (const std::string strategy : {"auto", "tpsj"}) {
            seconds[strategy] = cpuSecondsOf([&] {
                for (int repeat = 0; repeat < 256 / side / side + 1; ++repeat) {
                    Run run(example("auto",
                                    {workload.query, "query.strategy=" + strategy,
                                     fmt::format("topology.rows={}", side), fmt::format("topology.columns={}", side)}),
                            false);
                    while (!run.simulation.finished()) {
                        const double epoch = cpuSecondsOf([&] { run.simulation.runEpoch(run.results); });
                        longestEpoch = std::max(longestEpoch, strategy == "auto" ? epoch : 0);
                    }
                }
            });
        }
        report(workload.name, seconds["auto"] / seconds["tpsj"], "times");
        worst = std::max(worst, seconds["auto"] / seconds["tpsj"]);
    }
    reportAtMost("worst", worst, "times", 2);
    reportAtMost("longest epoch, with any planning in it", longestEpoch, "s", 0.1);
}

} // namespace

double cost(const Summary& summary) {
    return static_cast<double>(summary.totals.frames.total() - summary.totals.frames[Traffic::Control]);
}

std::pair<double, std::string> bestRival(const Setup& setup) {
    std::pair<double, std::string> best{std::numeric_limits<double>::max(), ""};
    for (const Summary& run : compareStrategies(setup)) {
        if (const std::string& name = run.setup->mainStage().used->name; name != "auto")
            best = std::min(best, {cost(run), name});
    }
    return best;
}

void planner() {
    savings(0, 1.3);
    savings(30, 4);
    speed(8);
    speed(32);
}

} // namespace motelens::bench
