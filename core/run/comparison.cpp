#include "run/comparison.h"

namespace motelens {

std::shared_ptr<const Setup> underStrategy(const Setup& setup, const std::string& strategy) {
    Scenario scenario = setup.scenario;
    scenario.query.strategy = strategy;
    return prepare(std::move(scenario), setup.deployment);
}

std::optional<Summary> runToEnd(const std::shared_ptr<const Setup>& setup, const KeepGoing& keepGoing) {
    Run run(setup, false);
    return run.finish(keepGoing) ? std::optional(summarise(run.simulation, run.results)) : std::nullopt;
}

std::vector<Summary> compareStrategies(const Setup& setup, const KeepGoing& keepGoing) {
    std::vector<Summary> summaries;
    double before = 0;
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
        }
        ++before;
    }
    return summaries;
}

} // namespace motelens
