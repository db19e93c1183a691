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

void planStage(Stage& stage, const Scenario& scenario, const MoteConfig& config, std::optional<double> memory) {
    auto offer = stage.asked->plan(scenario, *stage.plan, config);
    if (const auto* network = std::get_if<NetworkPlan>(&offer);
        network && memory && static_cast<double>(network->tableBytes) > *memory)
        offer = fmt::format("its tables could take {} bytes, and a node has {}", network->tableBytes, *memory);
    stage.used = stage.asked;
    if (const auto* reason = std::get_if<std::string>(&offer)) {
        stage.fallbackReason = *reason;
        stage.used = find("naive");
        offer = stage.used->plan(scenario, *stage.plan, config);
    }
    stage.network = std::get<NetworkPlan>(std::move(offer));
    if (memory)
        stage.network.query->setSpareMemory(
            static_cast<std::size_t>(std::max(*memory - static_cast<double>(stage.network.tableBytes), 0.0)));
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
    Value usual = null;
    if (scenario.mote.memory)
        usual = static_cast<Value>(*scenario.mote.memory);
    else if (scenario.mote.platform)
        usual = static_cast<Value>(profileOf(*scenario.mote.platform).memoryBytes);
    Value least = null;
    for (const NodeIndex node : topology.nodes.indices()) {
        const Value own = topology.nodes.attribute("memory", node);
        if (node != topology.sink)
            least = std::fmin(least, isNull(own) ? usual : own);
    }
    return isNull(least) ? std::nullopt : std::optional(least);
}

std::shared_ptr<const Firmware> install(const Scenario& scenario, const std::shared_ptr<const MoteConfig>& config,
                                        std::optional<double> memory, std::vector<Stage>& stages) {
    const Strategy* asked = find(scenario.query.strategy);
    if (!asked)
        scenario.reject("query.strategy", fmt::format("unknown strategy {}{}", inQuotes(scenario.query.strategy),
                                                      suggestion(scenario.query.strategy, strategyNames())));
    std::vector<SinkQuery> queries;
    for (Stage& stage : stages) {
        stage.asked = stage.text.empty() ? find("naive") : asked;
        planStage(stage, scenario, *config, memory);
        stage.network.query->number = static_cast<std::uint8_t>(queries.size());
        stage.network.query->from = stage.from;
        queries.push_back({static_cast<std::uint8_t>(stage.used - strategies().data()), stage.plan, stage.network});
    }
    auto programmed = std::make_shared<MoteConfig>(*config);
    programmed->strategySetUp = stages.front().network.setUpTime;
    return std::make_shared<Firmware>(Firmware{programmed, TreeProgram(decodeQuery),
                                               SinkProgram(decodeQuery, std::move(queries)),
                                               SetUpTimetable(*programmed).length(), sensedColumns(stages).size()});
}

} // namespace motelens
