#include "bench/bench.h"
#include "io/scenario_reader.h"
#include "support/support.h"

#include <ctime>
#include <fmt/format.h>

namespace motelens::bench {
namespace {

using namespace motelens::test;

constexpr int layouts = 30;
constexpr std::array modes{"paper", "joint", "replan"};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double cpuSecondsOf(const std::function<void()>& act) {
    const std::clock_t start = std::clock();
    act();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// An example on another random layout. Its sources are the lowest ids but the sink's, which lie anywhere.
Scenario layout(const std::string& name, int seed, std::size_t sources, Names settings) {
    settings.push_back(fmt::format("seed={}", seed));
    Scenario scenario = readScenario(sourcePath("scenarios/" + name + ".toml"), settings);
    const auto topology = Loader().topology(scenario);
    NodeIds ids = topology->nodes.ids;
    std::erase(ids, topology->nodes.ids[topology->sink]);
    ids.resize(sources);
    scenario.tables = {{"field", ids}};
    return scenario;
}

double figure(const Setup& setup, const std::string& name) {
    return setup.mainStage().network.figures.at(name);
}

double days(const Life& life) {
    return life.length.count() / 86'400;
}

void speed() {
    heading("Planning and running to death, in CPU time");
    for (const auto& [nodes, sources, k, target] : {std::tuple(100, 20U, 3, 1.0), {1000, 200U, 3, 10.0}}) {
        for (const char* mode : modes) {
            double slowest = 0;
            for (int seed = 1; seed <= (nodes > 100 ? 1 : 5); ++seed) {
                const Scenario scenario =
                    layout("overlay-lifetime", seed, sources,
                           {fmt::format("topology.nodes={}", nodes), fmt::format("overlay.k={}", k),
                            "topology.degree=30", "overlay.plant=false", fmt::format("overlay.mode={}", mode)});
                const auto deployment = Loader().deployment(scenario);
                slowest = std::max(slowest, cpuSecondsOf([&] { prepare(scenario, deployment); }));
            }
            reportAtMost(fmt::format("plan {} nodes, {} sources, k = {}, {}", nodes, sources, k, mode), slowest, "s",
                         target);
        }
    }
    for (const char* mode : modes) {
        const auto setup = example("overlay-lifetime", {fmt::format("overlay.mode={}", mode)});
        Life life;
        const double seconds = cpuSecondsOf([&] { life = studyLife(*setup)->life; });
        reportAtMost(fmt::format("run {} to death, {}", spanText(life.length), mode), seconds, "s", 1);
    }
}

void lifetimes(const std::string& profile, const std::function<void(Scenario&)>& change, bool hasTargets) {
    heading(fmt::format("Lifetime over the paper's overlay: {} layouts of 100 nodes, {}", layouts, profile));
    std::map<std::string, std::vector<double>> ratios;
    std::vector<double> papers;
    double worstForecast = 0;
    for (int seed = 1; seed <= layouts; ++seed) {
        for (const std::string mode : modes) {
            Scenario scenario = layout("overlay-lifetime", seed, 20, {"overlay.mode=" + mode});
            change(scenario);
            const auto setup = Loader().setup(scenario);
            const LifeStudy study = *studyLife(*setup);
            if (mode == "paper") {
                papers.push_back(days(study.life));
                ratios["plain"].push_back(days(*study.withoutSpares) / papers.back());
                ratios["bound"].push_back(figure(*setup, "snee.bound_days") / papers.back());
            }
            if (mode == "replan")
                ratios["of bound"].push_back(days(study.life) / figure(*setup, "snee.bound_days"));
            ratios[mode].push_back(days(study.life) / papers.back());
            worstForecast =
                std::max(worstForecast, std::abs(figure(*setup, "snee.estimated_days") / days(study.life) - 1));
        }
    }
    report("the paper's overlay, median", median(papers), "days");
    report("no spares, median", median(ratios["plain"]), "times");
    for (const auto& [mode, target] : {std::pair<std::string, double>("joint", 2), {"replan", 3}}) {
        hasTargets ? reportAtLeast(mode + ", median", median(ratios[mode]), "times", target)
                   : report(mode + ", median", median(ratios[mode]), "times");
        reportAtLeast(mode + ", least", std::ranges::min(ratios[mode]), "times", 1);
    }
    report("replan over the bound, median", 100 * median(ratios["of bound"]), "%");
    report("upper bound, median", median(ratios["bound"]), "times");
    reportAtMost("worst error of the forecast", 100 * worstForecast, "%", 2);
}

void existence() {
    constexpr int count = 100;
    heading(fmt::format("Full overlays for k = 1: {} random layouts of 100 nodes, degree 20, 10 sources", count));
    for (const std::string mode : {"paper", "joint"}) {
        double found = 0;
        for (int seed = 1; seed <= count; ++seed)
            found += figure(
                *Loader().setup(layout("overlay-lifetime", seed, 10, {"overlay.plant=false", "overlay.mode=" + mode})),
                "overlay.level");
        mode == "paper" ? report("on the Steiner tree", 100 * found / count, "%")
                        : reportAtLeast("joint", 100 * found / count, "%", 75);
    }
}

} // namespace

void overlays() {
    speed();
    lifetimes(
        "flat energies", [](Scenario&) {}, true);
    lifetimes(
        "Mica2",
        [](Scenario& scenario) { scenario.mote = {.platform = Platform::Mica2, .battery = scenario.mote.battery}; },
        false);
    existence();
}

} // namespace motelens::bench
