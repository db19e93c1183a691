#include "bench/bench.h"
#include "run/route_study.h"
#include "support/support.h"

#include <fmt/format.h>

namespace motelens::bench {

using namespace motelens::test;

namespace {

constexpr int layouts = 9;

std::shared_ptr<const Setup> layout(int seed, const Names& settings) {
    Names all = settings;
    all.push_back("seed=" + std::to_string(seed));
    return example("substrate-query-3", all);
}

void paths() {
    heading("All pairs of 100 nodes, mean of 9 layouts: stretch, most paths through a node, frames a search");
    for (const int degree : {6, 7, 8, 13, 0}) {
        const std::string topology =
            degree > 0 ? fmt::format("topology.degree={}", degree)
                       : "topology={kind='grid', rows=10, columns=10, spacing=10, shuffle=true, sink_at='centre'}";
        std::string row = degree > 0 ? fmt::format("degree {:<3}", degree) : "grid      ";
        for (const int trees : {1, 2, 3}) {
            std::array<std::pair<double, double>, 3> means{};
            double frames = 0;
            for (int seed = 1; seed <= layouts; ++seed) {
                const RouteStudy study =
                    studyRoutes(*layout(seed, {topology, fmt::format("substrate.trees={}", trees)}));
                frames += study.framesASearch / layouts;
                for (std::size_t way = 0; way < means.size(); ++way)
                    means.at(way) = {means.at(way).first + study.routings[way].stretch() / layouts,
                                     means.at(way).second +
                                         static_cast<double>(study.routings[way].busiest()) / layouts};
            }
            row += fmt::format(" | {} trees {:.3f} {:.0f} {:.1f}", trees, means[0].first, means[0].second, frames);
            if (trees == 3)
                row += fmt::format(" | GPSR {:.2f} {:.0f} | GHT {:.2f} {:.0f}", means[1].first, means[1].second,
                                   means[2].first, means[2].second);
        }
        fmt::print("  {}\n", row);
    }
    reportAtMost("9,900 pairs explored: CPU time",
                 measure(MOTELENS_PROGRAM, {"routes", qt(sourcePath("scenarios/substrate-query-3.toml"))}).cpuSeconds,
                 "s", 1);
}

void repairs() {
    heading("Pairs that work after failures, in % of those with both ends alive; degree 8, 9 layouts of 40 trials");
    for (const double share : {0.03, 0.08, 0.16}) {
        std::string row = fmt::format("{:2.0f}% failed:", 100 * share);
        for (const std::string mode : {"none", "tree", "l1", "l2", "ring"}) {
            double pairs = 0, working = 0, connected = 0;
            for (int seed = 1; seed <= layouts; ++seed) {
                const RepairStudy study = studyRepair(*layout(seed, {"substrate.repair=" + mode}), share, 40);
                pairs += static_cast<double>(study.pairs);
                working += static_cast<double>(study.working);
                connected += static_cast<double>(study.connected);
            }
            row += fmt::format(" {} {:.1f}", mode, 100 * working / pairs) +
                   (mode == "ring" ? fmt::format(", connected {:.1f}", 100 * connected / pairs) : ",");
        }
        fmt::print("  {}\n", row);
    }
}

void humidity() {
    heading("The humidity query on one day of the Intel Lab's data");
    const std::string trace = publicData("intel-lab/data_epochs_0-2880.txt");
    if (trace.empty())
        return fmt::print("  MOTELENS_PUBLIC_DATA does not name the public data sets.\n");
    const auto run = [&](const QString& strategy, const QStringList& settings) {
        const QStringList files{"data.file=" + qt(trace), "topology.file=" + qt(publicData("intel-lab/mote_locs.txt")),
                                "query.strategy=" + strategy};
        return measureRun(sourcePath("scenarios/intel-lab-humidity.toml"), files + settings, 1);
    };
    const QStringList strategies{"naive", "base", "yang07", "ght", "innet"};
    for (const QString difference : {"10", "2"}) {
        for (const QString& strategy : strategies) {
            const Measured day = run(strategy, {"constants.difference=" + difference});
            const QJsonObject summary = day.summary();
            fmt::print("  over {}%, {:<7}{} rows, {} frames, sink {}, busiest {}, radios on {:.0f} s\n",
                       difference.toStdString(), strategy.toStdString(), summary["rows"].toDouble(),
                       day.frames("total"), summary["sink_frames"].toDouble(),
                       summary["max_node_transmissions"].toDouble(), summary["radio_busy_s"].toDouble());
        }
    }
    heading("Its first 500 epochs under csma, over 2%: mean delay in epochs, and rows lost");
    for (const QString period : {"1", "0.25", "0.1", "0.05", "0.025"}) {
        std::string row = fmt::format("period {:<6}", period.toStdString());
        for (const QString& strategy : strategies) {
            // The trace's own clock is left out, so that its epochs can be given another length.
            const QJsonObject summary =
                run(strategy, {"constants.difference=2", "radio.model=csma", "epochs=500", "period=" + period,
                               "data.columns=['', '', 'epoch', 'id', 'temperature', 'humidity', 'light', 'voltage']"})
                    .summary();
            row += fmt::format(" | {} {:.1f}, {:.1f}%", strategy.toStdString(),
                               summary["delay_epochs"][u"mean"].toDouble(),
                               100 * (1 - summary["completeness"].toDouble()));
        }
        fmt::print("  {}\n", row);
    }
}

} // namespace

void joins() {
    paths();
    repairs();
    humidity();
    heading("The neighbour query on 10,000 nodes of degree 8, for 100 epochs");
    const Measured run =
        measureRun(sourcePath("scenarios/substrate-neighbours.toml"), {"topology.nodes=10000", "topology.degree=8"}, 1);
    reportAtMost("CPU time", run.cpuSeconds, "s", 10);
    reportAtMost("memory", run.megabytes, "MB", 500);
}

} // namespace motelens::bench
