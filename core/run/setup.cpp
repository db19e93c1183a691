#include "run/setup.h"

#include "model/connectivity.h"
#include "model/input_limits.h"

#include <fmt/format.h>

namespace motelens {
namespace {

std::shared_ptr<const Plan> compileAt(const Scenario& scenario, const std::string& key, const std::string& text,
                                      const Schema& schema) {
    try {
        return compile(text, schema);
    } catch (const QueryError& error) {
        const QueryError placed(text, error.span(), error.cause(), scenario.placeOf(key));
        if (key == "query.text")
            throw QueryError(placed);
        throw InputError(placed);
    }
}

std::vector<Stage> stagesOf(const Scenario& scenario, const Deployment& deployment) {
    std::multimap<Epoch, const ScriptedEvent*> changes;
    for (const ScriptedEvent& event : scenario.events) {
        if (event.start || event.stop || !event.query.empty())
            changes.emplace(event.epoch, &event);
    }
    const Stage idle{.plan = compile(idleQuery, deployment.schema())};
    Stage latest{.text = scenario.query.text,
                 .plan = compileAt(scenario, "query.text", scenario.query.text, deployment.schema())};
    const bool startsLater =
        !changes.empty() && changes.begin()->second->start && changes.begin()->second->query.empty();
    std::vector<Stage> stages{startsLater ? idle : latest};
    stages.back().from = deployment.firstEpoch();
    const auto expireBefore = [&](Epoch next) {
        const auto lifetime = stages.back().plan->lifetime();
        if (const Epoch end = stages.back().from + lifetime.value_or(Epochs(0));
            lifetime && end < next && end <= deployment.lastEpoch())
            stages.emplace_back(idle).from = end;
    };
    for (const auto& [epoch, event] : changes) {
        const std::string key = fmt::format("events.{}.", event - scenario.events.data());
        if (event->stop && (event->start || !event->query.empty()))
            scenario.reject(key + "stop", "an event cannot both start and stop the query");
        expireBefore(epoch);
        if (stages.size() > limits::queryChanges)
            scenario.reject(key + "epoch", fmt::format("the query changes over {} times", limits::queryChanges));
        if (!event->query.empty())
            latest = {.text = event->query,
                      .plan = compileAt(scenario, key + "query", event->query, deployment.schema())};
        if (epoch > deployment.lastEpoch())
            continue;
        if (epoch <= stages.back().from)
            stages.pop_back();
        stages.push_back(event->stop ? idle : latest);
        stages.back().from = std::max(epoch, deployment.firstEpoch());
    }
    expireBefore(deployment.lastEpoch().next());
    for (std::size_t index = 0; index < stages.size(); ++index)
        stages[index].to = index + 1 < stages.size() ? stages[index + 1].from.previous() : deployment.lastEpoch();
    return stages;
}

} // namespace

std::size_t Setup::stageAt(Epoch epoch) const {
    return static_cast<std::size_t>(
        std::ranges::upper_bound(stages.begin() + 1, stages.end(), epoch, {}, &Stage::from) - stages.begin() - 1);
}

std::vector<std::size_t> Setup::queryStages() const {
    std::vector<std::size_t> running;
    for (std::size_t index = 0; index < stages.size(); ++index) {
        if (!stages[index].text.empty())
            running.push_back(index);
    }
    return running.empty() ? std::vector<std::size_t>{0} : running;
}

bool Setup::isFaultless() const {
    return scenario.radio.model == RadioModel::Ideal && scenario.radio.loss == 0 && !topology().links.anyLossy() &&
           faults.empty() && !scenario.faults.any();
}

std::shared_ptr<const Setup> prepare(Scenario scenario, std::shared_ptr<const Deployment> deployment) {
    auto setup = std::make_shared<Setup>();
    // The query's SAMPLE PERIOD may have set it.
    if (std::chrono::round<Duration>(scenario.period) != deployment->calendar().period)
        scenario.period = deployment->calendar().period;
    setup->stages = stagesOf(scenario, *deployment);
    setup->firmware = install(scenario, configureMotes(scenario, *deployment),
                              memoryLimit(scenario, deployment->topology()), setup->stages, deployment.get());
    setup->faults = scriptedFaults(scenario, deployment->topology());
    setup->scenario = std::move(scenario);
    setup->deployment = std::move(deployment);
    return setup;
}

Scenario withOneQuery(Scenario scenario) {
    for (ScriptedEvent& event : scenario.events) {
        event.start = event.stop = false;
        event.query.clear();
    }
    return scenario;
}

std::vector<NodeIndex> unreachableNodes(const Topology& topology) {
    const PerNode<std::uint32_t> hops = Connectivity(topology.links).hopsFrom(topology.sink);
    std::vector<NodeIndex> nodes;
    std::ranges::copy_if(topology.nodes.indices(), std::back_inserter(nodes),
                         [&](auto node) { return hops[node] == noPath; });
    return nodes;
}

} // namespace motelens
