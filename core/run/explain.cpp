#include "run/explain.h"

#include "run/summary.h"
#include "strategies/auto/query.h"

#include <fmt/format.h>

namespace motelens {
namespace {

/// A trial stops after about this many readings and frames.
constexpr std::uint64_t trialWork = 3'000'000;

/// The start of a run, with no collisions or failures.
struct Trial {
    Simulation simulation;
    NetworkState afterSetUp;
    std::uint64_t epochs = 0;
};

/// Unless told how many epochs to run, it stops after a whole wave. Nothing if it was stopped.
std::optional<Trial> runTrial(Scenario scenario, const Setup& setup, std::optional<std::uint64_t> epochs,
                              const KeepGoing& keepGoing) {
    scenario.radio.model = RadioModel::Ideal;
    scenario.radio.loss = 0;
    scenario.faults = {};
    auto calm = std::make_shared<Setup>(*prepare(std::move(scenario), setup.deployment));
    calm->faults.clear();
    Trial trial{Simulation(calm)};
    const World& world = trial.simulation.world();
    Recipient nobody;
    trial.simulation.runEpoch(nobody);
    trial.afterSetUp = world.network();
    const auto isEnough = [&] {
        const std::size_t nodes = setup.topology().size();
        const auto cycle = static_cast<std::uint64_t>(world.program(setup.topology().sink)->status().cycle.count());
        const std::uint64_t frames = world.network().totals.frames.total() - trial.afterSetUp.totals.frames.total();
        return epochs ? trial.epochs == *epochs
                      : frames + trial.epochs * nodes >= trialWork + nodes && trial.epochs % cycle == 0;
    };
    for (; world.epoch() < setup.deployment->lastEpoch() && !isEnough(); ++trial.epochs) {
        if (keepGoing && !keepGoing(trial.simulation.shareDone()))
            return std::nullopt;
        trial.simulation.runEpoch(nobody);
    }
    return trial;
}

std::string lengthOf(const Trial& trial, const Setup& setup) {
    const auto all = static_cast<std::uint64_t>(setup.deployment->epochs().count());
    return trial.epochs == all ? "all " + counted(all, "epoch")
                               : fmt::format("the first {} of {}", grouped(trial.epochs), counted(all, "epoch"));
}

/// What the sink predicted under that name, and what the trial took.
std::string candidateLine(std::string_view label, std::string_view name, const NamedCounts& predicted,
                          const Trial& trial) {
    const World& world = trial.simulation.world();
    const Topology& topology = trial.simulation.setup().topology();
    const auto radio = [&](const NodeCounters& counters) {
        const EnergyByUse used = world.energy().used(counters);
        return (used[EnergyUse::Transmit] + used[EnergyUse::Receive]).count();
    };
    std::uint64_t busiest = 0;
    double joules = 0;
    for (const NodeIndex node : topology.nodes.indices()) {
        const NodeCounters& before = trial.afterSetUp.counters[node];
        const NodeCounters& after = world.network().counters[node];
        busiest = std::max(busiest, after.sent - before.sent);
        joules += node == topology.sink ? 0 : radio(after) - radio(before);
    }
    const auto figure = [&](std::string_view measure) {
        return predicted.at(fmt::format("auto.{}_{}", name, measure));
    };
    return fmt::format("  {:<14}{:>11}{:>11}{:>11}{:>9}{:>11.3g}{:>9.3g}\n", label, grouped(figure("frames")),
                       grouped(world.network().totals.frames.total()), grouped(figure("busiest")), grouped(busiest),
                       static_cast<double>(figure("microjoules")) / 1e6, joules);
}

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
    const Trial trial = *runTrial(setup.scenario, setup, {}, {});
    const auto& beforeEpochs = trial.afterSetUp.totals.frames;
    const auto& frames = trial.simulation.world().network().totals.frames;
    const std::uint64_t epochs = trial.epochs;
    const auto all = static_cast<std::uint64_t>(setup.deployment->epochs().count());
    std::string text =
        fmt::format("Estimated cost, from a trial of {} with no collisions or failures\n", lengthOf(trial, setup));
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

std::string explainCandidates(const Setup& setup, const KeepGoing& keepGoing) {
    Scenario scenario = setup.scenario;
    // Heartbeats are the same under every plan, and the model leaves them out.
    scenario.tree.repair = false;
    const bool plans = setup.mainStage().used->name == "auto" && !setup.mainStage().network.query->aggregator;
    const std::optional<Trial> chosen = plans ? runTrial(scenario, setup, {}, keepGoing) : std::nullopt;
    if (!chosen)
        return {};
    const NamedCounts predicted = chosen->simulation.world().program(setup.topology().sink)->counts();
    std::string text = fmt::format("Candidates, over {} with no collisions, failures or heartbeats\n  "
                                   "{:<14}{:>22}{:>20}{:>20}\n  {:<14}{:>11}{:>11}{:>11}{:>9}{:>11}{:>9}\n",
                                   lengthOf(*chosen, setup), "", "frames", "busiest node", "radio energy, J", "",
                                   "predicted", "actual", "predicted", "actual", "predicted", "actual");
    for (const std::string_view& name : adaptive::planNames) {
        if (predicted.at(fmt::format("auto.{}_frames", name)) == 0)
            continue;
        scenario.planner.plan = static_cast<PlanKind>(&name - adaptive::planNames.data());
        const bool isSame = predicted.at("auto.changes") == 0 && scenario.planner.plan == PlanKind::Collect;
        const std::optional<Trial> forced = isSame ? chosen : runTrial(scenario, setup, chosen->epochs, keepGoing);
        if (!forced)
            return {};
        text += candidateLine(name, name, predicted, *forced);
    }
    text += candidateLine("as auto chose", "predicted", predicted, *chosen);
    const std::string used = adaptive::plansUsed(predicted);
    return used.empty() ? text : fmt::format("{}  It used {}.\n", text, used);
}

std::string explainBound(std::uint64_t frames) {
    return fmt::format(
        "Lower bound\n  No strategy could take fewer than {}, even knowing which readings will be in a row.\n",
        counted(frames, "frame"));
}

} // namespace motelens
