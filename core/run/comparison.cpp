#include "run/comparison.h"
#include "run/lower_bound.h"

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
    std::vector<Summary> summaries;
    double before = 0;
    const auto leastFrames = lowerBound(setup, [&](double) { return !keepGoing || keepGoing(0); });
    for (const std::string& name : strategyNames()) {
        const auto variant = underStrategy(setup, name);
        const auto overall = [&](double done) {
            return !keepGoing || keepGoing((before + done) / static_cast<double>(strategies().size()));
        };
        if (variant->mainStage().used == variant->mainStage().asked) {
            const auto summary = runToEnd(variant, overall);
            if (!summary)
                return {};
            summaries.push_back(*summary);
            summaries.back().leastFrames = leastFrames;
        }
        ++before;
    }
    return summaries;
}

} // namespace motelens
