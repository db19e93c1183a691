#include "strategies/installation.h"

#include "strategies/common/sink_program.h"

#include <fmt/format.h>
#include <set>

namespace motelens {

namespace {

const Strategy* find(std::string_view name) {
    const auto found =
        std::ranges::find_if(strategies(), [&](const Strategy& each) { return sameName(each.name, name); });
    return found == strategies().end() ? nullptr : &*found;
}

std::any decodeQuery(ByteView bulletin, const MoteConfig& config) {
    ByteReader in(bulletin);
    const std::shared_ptr<NodeQuery> query = strategies().at(in.byte()).blankQuery();
    query->read(in, config);
    return std::shared_ptr<const NodeQuery>(query);
}

void lendCarriage(Stage& stage, const Scenario& scenario, const MoteConfig& config) {
    if (scenario.planner.lend && !stage.used->compiler && stage.used->name != "auto")
        stage.network.query->carryCheaply(scenario, config);
}

void fallBack(Stage& stage, std::string reason, const Scenario& scenario, const MoteConfig& config) {
    stage.fallbackReason = std::move(reason);
    stage.used = find("naive");
    stage.network = std::get<NetworkPlan>(stage.used->plan(scenario, *stage.plan, config));
}

void planStage(Stage& stage, const Scenario& scenario, const MoteConfig& config, std::optional<double> memory,
               const Deployment* deployment) {
    auto offer = stage.asked->compiler && deployment
                     ? stage.asked->compiler->plan(scenario, *stage.plan, config, *deployment)
                     : stage.asked->plan(scenario, *stage.plan, config);
    if (const auto* network = std::get_if<NetworkPlan>(&offer);
        network && memory && static_cast<double>(network->tableBytes) > *memory)
        offer = fmt::format("its tables could take {} bytes, and a node has {}", network->tableBytes, *memory);
    if (const auto* reason = std::get_if<std::string>(&offer))
        return fallBack(stage, *reason, scenario, config);
    stage.used = stage.asked;
    stage.network = std::get<NetworkPlan>(std::move(offer));
    if (memory)
        stage.network.query->setSpareMemory(
            static_cast<std::size_t>(std::max(*memory - static_cast<double>(stage.network.tableBytes), 0.0)));
}

/// Motes run either a compiler's programs or the tree's, so one query that falls back takes the others with it.
bool keepsOwnPrograms(std::vector<Stage>& stages, const Scenario& scenario, const MoteConfig& config) {
    const auto compiled = [](const Stage& stage) { return stage.used->compiler != nullptr; };
    const auto failed = std::ranges::find_if(stages, [](const Stage& stage) { return stage.used != stage.asked; });
    if (failed == stages.end())
        return std::ranges::any_of(stages, compiled);
    for (Stage& stage : stages) {
        if (compiled(stage))
            fallBack(stage, fmt::format("the query from epoch {} cannot be compiled", failed->from.number()), scenario,
                     config);
    }
    return false;
}

} // namespace

std::string Stage::strategyText() const {
    return used == asked ? used->name
                         : fmt::format("{}, since {} does not apply: {}", used->name, asked->name, fallbackReason);
}

std::vector<ColumnIndex> sensedColumns(const std::vector<Stage>& stages) {
    std::set<ColumnIndex> columns;
    for (const Stage& stage : stages)
        std::ranges::copy(stage.plan->sensedColumns(), std::inserter(columns, columns.end()));
    return {columns.begin(), columns.end()};
}

std::optional<double> memoryLimit(const Scenario& scenario, const Topology& topology) {
    Value least = null;
    for (const NodeIndex node : topology.nodes.indices()) {
        if (node != topology.sink)
            least = std::fmin(least, memoryOf(topology.nodes, node, scenario.mote));
    }
    return isNull(least) ? std::nullopt : std::optional(least);
}

std::shared_ptr<const Firmware> install(const Scenario& scenario, const std::shared_ptr<const MoteConfig>& config,
                                        std::optional<double> memory, std::vector<Stage>& stages,
                                        const Deployment* deployment) {
    const Strategy* asked = find(scenario.query.strategy);
    if (!asked)
        scenario.reject("query.strategy", fmt::format("unknown strategy {}{}", inQuotes(scenario.query.strategy),
                                                      suggestion(scenario.query.strategy, strategyNames())));
    auto programmed = std::make_shared<MoteConfig>(*config);
    if (memory)
        programmed->memory = static_cast<std::size_t>(*memory);
    for (Stage& stage : stages) {
        stage.asked = stage.text.empty() ? find("naive") : asked;
        planStage(stage, scenario, *programmed, memory, deployment);
    }
    const bool ownPrograms = keepsOwnPrograms(stages, scenario, *config);
    std::vector<SinkQuery> queries;
    for (Stage& stage : stages) {
        stage.network.query->number = static_cast<std::uint8_t>(queries.size());
        stage.network.query->from = stage.from;
        stage.network.query->until = stage.to;
        lendCarriage(stage, scenario, *config);
        if (queries.empty() && stage.used->open)
            stage.used->open(stage.network, scenario, *programmed, stages.back().to.next() - stage.from);
        queries.push_back({static_cast<std::uint8_t>(stage.used - strategies().data()), stage.plan, stage.network});
    }
    if (ownPrograms)
        return std::make_shared<Firmware>(asked->compiler->firmware(config, stages));
    programmed->strategySetUp = stages.front().network.setUpTime;
    for (const Stage& stage : stages)
        programmed->shape = std::max(programmed->shape, stage.network.shape);
    return std::make_shared<Firmware>(Firmware{programmed, TreeProgram(decodeQuery),
                                               SinkProgram(decodeQuery, std::move(queries)),
                                               SetUpTimetable(*programmed).length(), sensedColumns(stages).size()});
}

} // namespace motelens
