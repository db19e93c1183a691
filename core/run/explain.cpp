#include "run/explain.h"

#include "run/summary.h"

#include <fmt/format.h>

namespace motelens {
namespace {

/// A trial stops after about this many readings and frames.
constexpr std::uint64_t trialWork = 3'000'000;

std::string tupleText(const Setup& setup, const Stage& stage) {
    const Schema& schema = setup.deployment->schema();
    const NodeQuery& query = *stage.network.query;
    std::vector<ColumnIndex> columns{column::ts, column::id};
    std::ranges::copy(query.aggregator ? stage.plan->columnsAfterSelection(Side::First) : query.tuples.columns(),
                      std::back_inserter(columns));
    std::string text;
    for (const ColumnIndex& index : columns) {
        const Encoding& encoding = schema[index].encoding;
        if (&index == &*std::ranges::find(columns, index) && (!query.aggregator || index != column::id))
            text += fmt::format("  {:<16}{}{}\n", schema[index].name, counted(encoding.width(), "byte"),
                                index <= column::ts       ? ""
                                : encoding.isFixedPoint() ? ", in steps of " + valueText(encoding.resolution())
                                                          : ", floating point");
    }
    if (query.aggregator)
        return text + "  A partial aggregate holds its epoch, its key, a count and each aggregate's state.\n";
    if (query.tuples.carriesSides())
        text += fmt::format("  {:<16}1 byte\n", "(sides passed)");
    const std::size_t size = query.tuples.size();
    const auto payload = static_cast<std::size_t>(setup.scenario.radio.payload);
    const Bytes tuple(size);
    return text + fmt::format("  A tuple takes {} bytes: {}.\n", size,
                              size > payload
                                  ? fmt::format("{} frames", frame::fragmentOf(tuple, payload, 0).count)
                                  : fmt::format("{} to a frame", setup.scenario.radio.merge ? payload / size : 1));
}

} // namespace

std::string explainPlan(const Setup& setup) {
    std::string text;
    for (const std::size_t index : setup.queryStages()) {
        const Stage& stage = setup.stages[index];
        const std::string epochs =
            setup.stages.size() == 1 ? "" : fmt::format(" for epochs {} to {}", stage.from.number(), stage.to.number());
        text += fmt::format("{}Plan{}\n{}\nStrategy: {}\n{}\nOn the air\n{}", text.empty() ? "" : "\n", epochs,
                            stage.plan->describe(), stage.strategyText(), stage.network.description,
                            tupleText(setup, stage));
        if (stage.network.tableBytes > 0)
            text += fmt::format("  A node's tables take at most {}.\n", counted(stage.network.tableBytes, "byte"));
    }
    return text;
}

std::string explainCost(const Setup& setup) {
    Scenario scenario = setup.scenario;
    scenario.radio.model = RadioModel::Ideal;
    scenario.radio.loss = 0;
    scenario.faults = {};
    auto calm = std::make_shared<Setup>(*prepare(std::move(scenario), setup.deployment));
    calm->faults.clear();
    Simulation trial(calm);
    Recipient nobody;
    trial.runEpoch(nobody);
    const auto beforeEpochs = trial.world().network().totals.frames;
    const auto& frames = trial.world().network().totals.frames;
    std::uint64_t epochs = 0;
    for (;
         trial.world().epoch() < setup.deployment->lastEpoch() &&
         frames.total() - beforeEpochs.total() + epochs * setup.topology().size() < trialWork + setup.topology().size();
         ++epochs)
        trial.runEpoch(nobody);

    const auto all = static_cast<std::uint64_t>(setup.deployment->epochs().count());
    std::string text =
        fmt::format("Estimated cost, from a trial of {} with no collisions or failures\n",
                    epochs == all ? "all " + counted(all, "epoch")
                                  : fmt::format("the first {} of {}", grouped(epochs), counted(all, "epoch")));
    std::uint64_t total = 0;
    for (std::size_t kind = 0; kind < trafficNames.size(); ++kind) {
        const auto running = static_cast<double>(frames.counts.at(kind) - beforeEpochs.counts.at(kind));
        const std::uint64_t estimate =
            beforeEpochs.counts.at(kind) +
            static_cast<std::uint64_t>(std::llround(running * static_cast<double>(all) / static_cast<double>(epochs)));
        total += estimate;
        text += fmt::format("  {:<16}{}\n", trafficNames.at(kind), counted(estimate, "frame"));
    }
    return text + fmt::format("  {:<16}{}\n", "total", counted(total, "frame"));
}

} // namespace motelens
