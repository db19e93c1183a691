#include "bench/bench.h"
#include "support/support.h"

#include <fmt/format.h>

namespace motelens::bench {
namespace {

using namespace motelens::test;

/// Seven attributes make an 18-byte tuple, and so a 31-byte frame, as ns-3's 20-byte payload does.
constexpr std::string_view collection = R"(format = 1
topology.kind = "grid"
radio = { model = "csma", merge = false }
query.strategy = "centralized"
[attributes]
a = { kind = "uniform" }
b = { kind = "uniform" }
c = { kind = "uniform" }
d = { kind = "uniform" }
e = { kind = "uniform" }
f = { kind = "uniform" }
g = { kind = "uniform" }
)";

QStringList grid(int side, double period, int epochs) {
    return {QString("topology.rows=%1").arg(side), QString("topology.columns=%1").arg(side),
            QString("period=%1").arg(period), QString("epochs=%1").arg(epochs)};
}

struct Ns3Run {
    double frames;
    double cpuSeconds;
    double delivered;
};

std::optional<Ns3Run> runNs3([[maybe_unused]] int side, [[maybe_unused]] double period, [[maybe_unused]] double seconds,
                             [[maybe_unused]] int seed) {
#ifdef MOTELENS_NS3
    const auto figures =
        measure(MOTELENS_NS3, QString("%1 %2 %3 %4").arg(side).arg(period).arg(seconds).arg(seed).split(' '))
            .output.trimmed()
            .split(' ');
    return Ns3Run{figures.at(0).toDouble(), figures.at(1).toDouble(), figures.at(2).toDouble()};
#else
    return std::nullopt;
#endif
}

void deliveryUnderLoad(const std::string& scenario) {
    constexpr int seeds = 5;
    constexpr int epochs = 40;
    heading("Share of readings delivered under load: 64 nodes, 40 periods, 5 seeds");
    for (const double period : {1.0, 0.5, 0.33, 0.25, 0.2, 0.15, 0.12}) {
        double plain = 0, repairing = 0, theirs = 0;
        for (int seed = 1; seed <= seeds; ++seed) {
            const auto delivered = [&](const QString& repair) {
                const Measured run = measureRun(
                    scenario, grid(8, period, epochs) << QString("seed=%1").arg(seed) << "tree.repair=" + repair, 1);
                return (run.summary()["rows"].toDouble() - epochs) / (epochs * 63) / seeds;
            };
            plain += delivered("false");
            repairing += delivered("true");
            theirs += runNs3(8, period, epochs * period, seed).value_or(Ns3Run{0, 0, null}).delivered / seeds;
        }
        const std::string what = fmt::format("period {} s: ours {:.3f} (with repair {:.3f})", period, plain, repairing);
        isNull(theirs)
            ? report(what, plain, "")
            : reportAtMost(what + fmt::format(", ns-3 {:.3f}", theirs), std::abs(plain - theirs), "apart", 0.05);
    }
}

} // namespace

void papers() {
    heading("The TPSJ paper's continuous experiment");
    const Measured run = measureRun(sourcePath("scenarios/tpsj-grid.toml"), {});
    report("rows counted", run.summary()["rows"].toDouble(), "");
    reportAtMost("CPU time", run.cpuSeconds, "s", 0.1);
    reportAtMost("memory", run.megabytes, "MB", 100);

    heading("One day of the Intel Lab's data");
    const std::string trace = publicData("intel-lab/data_epochs_0-2880.txt");
    if (trace.empty())
        return fmt::print("  MOTELENS_PUBLIC_DATA does not name the public data sets.\n");
    const QStringList files{"data.file=" + qt(trace), "topology.file=" + qt(publicData("intel-lab/mote_locs.txt"))};
    for (const std::string& strategy : strategyNames()) {
        const Measured day =
            measureRun(sourcePath("scenarios/intel-lab.toml"), files + QStringList("query.strategy=" + qt(strategy)));
        report(strategy + ": query and data frames", day.frames("query") + day.frames("data"), "");
        reportAtMost(strategy + ": loaded and run", day.wallSeconds, "s", 0.5);
    }
}

void radio() {
    const Folder folder;
    const std::string scenario = folder.write("collection.toml", collection);
    heading("The collection workload: data frames a CPU second");
    for (const auto& [side, period, epochs, target] : {std::tuple(8, 1.0, 20'000, 150.0), {32, 16.0, 400, 1000.0}}) {
        const Measured ours = measureRun(scenario, grid(side, period, epochs));
        const double rate = ours.frames("data") / ours.cpuSeconds;
        report(fmt::format("{} nodes: Motelens", side * side), rate, "");
        if (const auto theirs = runNs3(side, period, side == 8 ? 120 : period, 1)) {
            report(fmt::format("{} nodes: ns-3", side * side), theirs->frames / theirs->cpuSeconds, "");
            reportAtLeast(fmt::format("{} nodes: ratio", side * side), rate / (theirs->frames / theirs->cpuSeconds),
                          "times", target);
        }
    }

    heading("Each strategy on 1,024 nodes for 500 epochs: a self-join, with an event in a tenth of the epochs");
    for (const QString model : {"csma", "ideal"}) {
        for (const std::string& strategy : strategyNames()) {
            const Measured run =
                measureRun(sourcePath("scenarios/tpsj-grid.toml"),
                           grid(32, 16, 500) << "radio.model=" + model << "query.strategy=" + qt(strategy)
                                             << "workload={selection=0.01, arrival=0.1, join=[0.01, 0.05]}",
                           1);
            report(fmt::format("{}, {}: {} frames in {:.2f} CPU s", model.toStdString(), strategy,
                               grouped(static_cast<std::uint64_t>(run.frames("total"))), run.cpuSeconds),
                   run.frames("total") / run.cpuSeconds, "a second");
        }
    }
    deliveryUnderLoad(scenario);
}

void scale() {
    const Folder folder;
    const std::string scenario = folder.write(
        "aggregate.toml", "format = 1\ntopology.kind = 'grid'\nradio.model = 'csma'\n[query]\nstrategy = 'naive'\n"
                          "text = 'SELECT ts, COUNT(*), AVG(pressure) FROM sensors'");
    heading("An aggregate under csma, with a period of 30 s");
    const auto nanosecondsAFrame = [](const Measured& run) { return 1e9 * run.cpuSeconds / run.frames("total"); };
    const Measured small = measureRun(scenario, grid(32, 30, 3000));
    const Measured large = measureRun(scenario, grid(317, 30, 30), 1);
    report("1,024 nodes: CPU time a frame", nanosecondsAFrame(small), "ns");
    report("100,489 nodes, 30 epochs: CPU time a frame, set-up included", nanosecondsAFrame(large), "ns");
    reportAtMost("ratio", nanosecondsAFrame(large) / nanosecondsAFrame(small), "times", 4);
    reportAtMost("100,489 nodes: memory", large.megabytes, "MB", 1000);
    report("100,489 nodes: completeness", large.summary()["completeness"].toDouble(), "");
    report("1,024 nodes: memory after 3,000 epochs", small.megabytes, "MB");
    report("1,024 nodes: memory after 30,000 epochs", measureRun(scenario, grid(32, 30, 30'000), 1).megabytes, "MB");
}

} // namespace motelens::bench
