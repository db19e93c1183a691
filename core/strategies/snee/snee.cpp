#include "strategies/snee/snee.h"

#include "strategies/installation.h"
#include "strategies/shipping/shipping.h"
#include "strategies/snee/base_station.h"
#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/report.h"

namespace motelens {
namespace snee {
namespace {

std::variant<NetworkPlan, std::string> planWithoutGraph(const Scenario&, const Plan&, const MoteConfig&) {
    return "its compiler needs the whole network's graph";
}

std::variant<NetworkPlan, std::string> compile(const Scenario& scenario, const Plan& plan, const MoteConfig& config,
                                               const Deployment& deployment) {
    // The physical operators are those that TinyDB pushes into the network, and a join.
    auto query = std::make_shared<AgendaQuery>();
    static_cast<NodeQuery&>(*query) = *std::get<NetworkPlan>(naiveStrategy().plan(scenario, plan, config)).query;
    auto compiled = compilePlan(scenario, plan, *query, config, deployment);
    if (const auto* reason = std::get_if<std::string>(&compiled))
        return *reason;
    query->compiled = std::make_shared<CompiledPlan>(std::get<CompiledPlan>(std::move(compiled)));
    return NetworkPlan{.query = query,
                       .description = describe(*query->compiled, deployment.topology()),
                       .waveName = "Agenda",
                       .figures = figuresOf(*query->compiled),
                       .remarks = remarksOn(*query->compiled, deployment.topology()),
                       .setUpTime = programmingTime(query->compiled->problem, query->compiled->layout())};
}

Firmware firmware(const std::shared_ptr<const MoteConfig>& config, const std::vector<Stage>& stages) {
    std::vector<Assignment> assignments;
    Duration setUpTime = config->hop;
    for (const Stage& stage : stages) {
        if (const auto query = std::dynamic_pointer_cast<const AgendaQuery>(stage.network.query)) {
            assignments.push_back({stage.from, &stage == &stages.back() ? std::nullopt : std::optional(stage.to), query,
                                   stage.plan->closesEpochs()});
            setUpTime = std::max(setUpTime, stage.network.setUpTime);
        }
    }
    return {config, MoteProgram(), BaseStation(std::move(assignments)), setUpTime, sensedColumns(stages).size()};
}

constexpr WholeNetworkCompiler compiler{compile, firmware};

} // namespace

std::shared_ptr<const CompiledPlan> compiledPlanOf(const NetworkPlan& network) {
    const auto* query = dynamic_cast<const AgendaQuery*>(network.query.get());
    return query ? query->compiled : nullptr;
}

} // namespace snee

Strategy sneeStrategy() {
    return {"snee", "A plan compiled for the whole network runs on an agenda, with spares", snee::planWithoutGraph,
            blank<snee::AgendaQuery>, &snee::compiler};
}

} // namespace motelens
