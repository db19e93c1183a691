#include "run/comparison.h"
#include "run/lower_bound.h"

#include <future>
#include <numeric>

namespace motelens {

std::shared_ptr<const Setup> underStrategy(const Setup& setup, const std::string& strategy) {
    Scenario scenario = setup.scenario;
    scenario.query.strategy = strategy;
    return prepare(std::move(scenario), setup.deployment);
}

std::optional<Summary> runToEnd(const std::shared_ptr<const Setup>& setup, const KeepGoing& keepGoing) {
    Run run(setup, false);
    if (!run.finish(keepGoing))
        return std::nullopt;
    Summary summary = summarise(run.simulation, run.results);
    if (!setup->scenario.lifetime.run)
        return summary;
    summary.life = studyLife(*setup, keepGoing);
    return summary.life ? std::optional(summary) : std::nullopt;
}

std::vector<Summary> compareStrategies(const Setup& setup, const KeepGoing& keepGoing) {
    // Each run holds a whole world, so memory limits them as well as cores.
    constexpr unsigned mostAtOnce = 4;
    constexpr std::chrono::milliseconds progressInterval{20};
    const Names names = strategyNames();
    std::vector<std::optional<Summary>> runs(names.size());
    std::vector<std::atomic<double>> shares(names.size());
    std::atomic_size_t next = 0;
    std::atomic_bool stopped = false;
    const auto work = [&] {
        for (std::size_t index = next++; index < names.size() && !stopped; index = next++) {
            const auto variant = underStrategy(setup, names[index]);
            if (variant->mainStage().used == variant->mainStage().asked) {
                runs[index] = runToEnd(variant, [&](double done) {
                    shares[index] = done;
                    return !stopped;
                });
            }
            shares[index] = 1;
        }
    };
    std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, mostAtOnce));
    std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
    const auto leastFrames = lowerBound(setup, [&](double) {
        stopped = stopped || (keepGoing && !keepGoing(0));
        return !stopped;
    });
    for (std::future<void>& worker : workers) {
        do {
            const double done = std::accumulate(shares.begin(), shares.end(), 0.0) / static_cast<double>(names.size());
            stopped = stopped || (keepGoing && !keepGoing(done));
        } while (worker.wait_for(progressInterval) != std::future_status::ready);
        worker.get();
    }
    std::vector<Summary> summaries;
    for (std::optional<Summary>& run : runs) {
        if (run && !stopped)
            summaries.emplace_back(std::move(*run)).leastFrames = leastFrames;
    }
    return summaries;
}

} // namespace motelens
