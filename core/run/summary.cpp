#include "run/summary.h"

#include <fmt/format.h>

namespace motelens {
namespace {

template <class Tally, class NameList>
std::string breakdown(const Tally& tally, const NameList& names, bool withZeros) {
    Names parts;
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (withZeros || tally.counts[index] > 0)
            parts.push_back(fmt::format("{} {}", names[index], grouped(tally.counts[index])));
    }
    std::string text = fmt::format("{} ({})", grouped(tally.total()), fmt::join(parts, ", "));
    std::ranges::replace(text, '_', ' ');
    return text;
}

} // namespace

std::string grouped(std::uint64_t number) {
    return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string percent(double share) {
    const bool whole = share == 0 || share == 1;
    return fmt::format("{:.{}f}%", whole ? 100 * share : std::clamp(100 * share, 0.01, 99.99), whole ? 0 : 2);
}

std::string spanText(Seconds span) {
    for (const auto& [seconds, unit] :
         {std::pair(31'557'600.0, "years"), {86'400.0, "days"}, {3600.0, "hours"}, {60.0, "minutes"}}) {
        if (span.count() >= 2 * seconds)
            return fmt::format("{:.1f} {}", span.count() / seconds, unit);
    }
    return fmt::format("{:.3g} s", span.count());
}

std::string nodeList(const Topology& topology, const std::vector<NodeIndex>& nodes) {
    Names names;
    std::ranges::transform(nodes, std::back_inserter(names),
                           [&](auto node) { return std::to_string(raw(topology.nodes.ids[node])); });
    return (nodes.size() == 1 ? "node " : "nodes ") + listed(names, "and", 20);
}

std::string traceText(const Deployment& deployment) {
    const TraceReport& report = deployment.trace()->report;
    Names parts{counted(report.rows, "row")};
    for (const auto& [count, what] : {std::pair(report.moved, "moved by their clock"),
                                      {report.repeated, "repeated"},
                                      {report.unknownNode, "from unknown nodes"},
                                      {report.incomplete, "with no node or epoch"},
                                      {deployment.rowsAfterEnd(), "after the last epoch"},
                                      {deployment.valuesRounded(), "values rounded"}}) {
        if (count > 0)
            parts.push_back(fmt::format("{} {}", grouped(count), what));
    }
    if (!report.columnsLeftOut.empty())
        parts.push_back("columns left out: " + listed(report.columnsLeftOut, "and"));
    return fmt::format("{}", fmt::join(parts, "; "));
}

NodeReport reportOn(const World& world, NodeIndex node) {
    const NodeCounters& counters = world.network().counters[node];
    const EnergyByUse energy = world.energy().used(counters);
    const Program* program = world.program(node);
    return {program != nullptr, program ? program->status() : ProgramStatus(), counters, energy,
            std::max(world.battery(node) - energy.total(), Joules())};
}

std::uint64_t Summary::count(std::string_view name) const {
    const auto found = strategyCounts.find(name);
    return found == strategyCounts.end() ? 0 : found->second;
}

Summary summarise(const Simulation& simulation, const Results& results) {
    const World& world = simulation.world();
    const Topology& topology = simulation.setup().topology();
    Summary summary{.setup = simulation.sharedSetup(), .progress = results.progress(), .repeats = results.repeats()};
    for (const Results::OfStage& stage : results.stages()) {
        const Delays& delays = stage.answer.delays();
        summary.stageProgress.push_back(stage.progress());
        summary.partialRows += stage.audit.partialRows().size();
        summary.meanDelayEpochs +=
            delays.totalEpochs / static_cast<double>(std::max<std::uint64_t>(summary.progress.rows, 1));
        summary.mostDelayEpochs = std::max(summary.mostDelayEpochs, delays.mostEpochs);
    }
    summary.totals = world.network().totals;
    summary.unreachable = unreachableNodes(topology);
    summary.sinkFrames =
        world.network().counters[topology.sink].sent + world.network().counters[topology.sink].received;
    for (const NodeIndex node : topology.nodes.indices()) {
        const NodeReport report = reportOn(world, node);
        for (const auto& [name, count] : report.alive ? world.program(node)->counts() : NamedCounts())
            summary.strategyCounts[name] += count;
        if (report.counters.sent > summary.busiestFrames) {
            summary.busiestFrames = report.counters.sent;
            summary.busiestNode = node;
        }
        if (node == topology.sink)
            continue;
        summary.radioBusy += world.energy().radioBusy(report.counters);
        summary.peakMemory = std::max(summary.peakMemory, report.counters.peakMemory);
        std::ranges::transform(summary.energy.joules, report.energy.joules, summary.energy.joules.begin(), std::plus());
        if (!report.alive)
            summary.dead.push_back(node);
        else if (!report.status.depth && !report.status.resting)
            summary.offTree.push_back(node);
        if (const auto lifetime = world.projectedLife(node);
            lifetime && (!summary.lifetime || *lifetime < *summary.lifetime)) {
            summary.lifetime = lifetime;
            summary.firstToDie = node;
        }
    }
    return summary;
}

std::string summaryText(const Summary& summary) {
    const Setup& setup = *summary.setup;
    const Topology& topology = setup.topology();
    std::string text = setup.scenario.title.empty() ? "" : setup.scenario.title + '\n';
    const auto line = [&](std::string_view label, const std::string& value) {
        text += fmt::format("{:<14}{}\n", label, value);
    };

    line("Network", fmt::format("{}, {}, {} radio, {}", counted(topology.size(), "node"),
                                counted(topology.links.usableCount(), "link"),
                                setup.scenario.radio.model == RadioModel::Csma ? "csma" : "ideal",
                                counted(static_cast<std::uint64_t>(setup.deployment->epochs().count()), "epoch")));
    if (setup.deployment->trace())
        line("Trace", traceText(*setup.deployment));
    for (const std::string& note : topology.notes)
        line("Note", note);
    for (const std::size_t index : setup.queryStages()) {
        const Stage& stage = setup.stages[index];
        line("Strategy",
             stage.strategyText() + (setup.stages.size() == 1
                                         ? ""
                                         : fmt::format(" (epochs {} to {}: {})", stage.from.number(), stage.to.number(),
                                                       counted(summary.stageProgress[index].rows, "row"))));
    }
    line("Rows", fmt::format("{}; {} of the exact answer's {}", grouped(summary.progress.rows),
                             percent(summary.progress.completeness()), grouped(summary.progress.exactRows)));
    if (summary.partialRows > 0)
        line("Partial",
             counted(summary.partialRows, "row") + " aggregated only part of the inputs; partial.csv lists them");
    line("Delay",
         fmt::format("{:.2f} epochs on average, {:.2f} at most", summary.meanDelayEpochs, summary.mostDelayEpochs));
    line("Frames", breakdown(summary.totals.frames, trafficNames, true));
    if (summary.leastFrames)
        line("Lower bound", counted(*summary.leastFrames, "frame") + ", for any strategy with no failures");
    line("Busiest",
         fmt::format("{}, with {}", topology.nameOf(summary.busiestNode), counted(summary.busiestFrames, "frame")));
    if (summary.totals.missed.total() > 0)
        line("Missed", breakdown(summary.totals.missed, missCauseNames, false));
    if (summary.totals.dropped.total() > 0)
        line("Dropped", breakdown(summary.totals.dropped, dropCauseNames, false));
    for (const auto& [label, remark] : setup.mainStage().network.remarks)
        line(label, remark);
    for (const auto& [label, remark] : setup.stages.back().network.query->remarksOn(summary.strategyCounts))
        line(label, remark);
    if (summary.strategyCounts.contains("tpsj.triggered"))
        line("Phase two", fmt::format("{} formed, {} injected", grouped(summary.count("tpsj.triggered")),
                                      grouped(summary.count("tpsj.injected"))));
    Names uses;
    for (std::size_t use = 0; use < energyUseNames.size(); ++use)
        uses.push_back(fmt::format("{} {:.3g}", energyUseNames.at(use), summary.energy.joules.at(use).count()));
    line("Energy", fmt::format("{:.4g} J ({})", summary.energy.total().count(), fmt::join(uses, ", ")));
    if (summary.lifetime)
        line("Lifetime", fmt::format("{}, until the battery of {} is empty", spanText(*summary.lifetime),
                                     topology.nameOf(summary.firstToDie)));
    if (summary.life) {
        line("Life", lifeText(summary.life->life, topology));
        if (summary.life->withoutSpares)
            line("Plain plan", lifeText(*summary.life->withoutSpares, topology));
    }
    if (!summary.unreachable.empty())
        line("Unreachable", nodeList(topology, summary.unreachable) + " cannot reach the sink");
    if (!summary.dead.empty())
        line("Down", nodeList(topology, summary.dead));
    std::vector<NodeIndex> cutOff;
    std::ranges::set_difference(summary.offTree, summary.unreachable, std::back_inserter(cutOff));
    if (!cutOff.empty())
        line("Off the tree", nodeList(topology, cutOff));
    return text;
}

} // namespace motelens
