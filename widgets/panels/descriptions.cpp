#include "widgets/panels/descriptions.h"

#include "io/files.h"

#include <fmt/format.h>

namespace motelens {

std::vector<StateTable> overviewTables(const Setup& setup) {
    const Scenario& scenario = setup.scenario;
    const Topology& topology = setup.topology();
    StateTable about{scenario.title.empty() ? "Scenario" : scenario.title};
    if (!scenario.description.empty())
        about.rows.push_back({scenario.description});
    about.rows.push_back({fmt::format("{}, {}, {} of {}.", counted(topology.size(), "node"),
                                      counted(topology.links.usableCount(), "link"),
                                      counted(static_cast<std::uint64_t>(setup.deployment->epochs().count()), "epoch"),
                                      qt(spanText(scenario.period)).replace(' ', u'\u00a0').toStdString())});
    return {about,
            {"Keys",
             {},
             {{"Space", "play or pause"},
              {", and .", "step back and forward"},
              {"1, 2, 3", "by event, phase or epoch"},
              {"Shift+R", "run to the next row"},
              {"X", "then click to fail a node"},
              {"F1", "a ten-minute tutorial"}}},
            {"Inspect", {}, {{"Select a node, a packet or a row."}}}};
}

std::vector<StateTable> costTables(const NetworkView& now, const Summary* whole) {
    const Stage& stage = now.setup->mainStage();
    StateTable table{stage.used->name + (stage.used == stage.asked ? "" : ", in place of " + stage.asked->name),
                     {"", "so far", "whole run"}};
    const auto add = [&](std::string label, auto figure) {
        table.rows.push_back({std::move(label), figure(now.progress, now.totals, now.energy),
                              whole ? figure(whole->progress, whole->totals, whole->energy.total()) : "\u2026"});
    };
    add("Rows", [](const Progress& progress, auto&&...) { return grouped(progress.rows); });
    add("Complete", [](const Progress& progress, auto&&...) { return percent(progress.completeness()); });
    add("Frames", [](auto&, const NetworkCounters& totals, auto) { return grouped(totals.frames.total()); });
    for (std::size_t kind = 0; kind < trafficNames.size(); ++kind)
        add(fmt::format("\u00a0\u00a0{}", trafficNames.at(kind)),
            [kind](auto&, const NetworkCounters& totals, auto) { return grouped(totals.frames.counts.at(kind)); });
    table.rows.push_back({"Lower bound", "", whole && whole->leastFrames ? grouped(*whole->leastFrames) : "\u2026"});
    if ((whole ? whole->totals : now.totals).dropped.total() > 0)
        add("Dropped", [](auto&, const NetworkCounters& totals, auto) { return grouped(totals.dropped.total()); });
    add("Energy", [](auto&, auto&, Joules energy) { return fmt::format("{:.4g} J", energy.count()); });
    table.rows.push_back({"Lifetime", "", whole && whole->lifetime ? spanText(*whole->lifetime) : "\u2026"});
    return {table};
}

std::vector<StateTable> rowTables(const TracedRow& row, const Names& headings, const Setup& setup) {
    constexpr std::size_t mostHops = 60;
    const Topology& topology = setup.topology();
    std::vector<StateTable> tables{{row.why.empty() ? "Row" : "Missing row"}};
    for (std::size_t index = 0; index < std::min(row.values.size(), headings.size()); ++index)
        tables[0].rows.push_back({headings[index], valueText(row.values[index])});
    if (!row.why.empty())
        tables[0].rows.push_back({"Why", row.why});
    for (const Journey& journey : row.journeys) {
        const Epoch epoch = journey.origin.epoch;
        StateTable facts{journey.origin.node
                             ? fmt::format("Reading of node {}, epoch {}", raw(*journey.origin.node), epoch.number())
                             : fmt::format("Inputs of epoch {}", epoch.number())};
        for (const auto& [name, value] : journey.values)
            facts.rows.push_back({name, valueText(value)});
        facts.rows.push_back({"Fate", journey.fate});
        for (const Hop& hop : std::span(journey.hops).first(std::min(journey.hops.size(), mostHops))) {
            facts.rows.push_back({fmt::format("{:.2f}", setup.calendar().pointAt(hop.time).count()),
                                  fmt::format("{} \u2192 {}{}{}", topology.nameOf(hop.from), topology.nameOf(hop.to),
                                              hop.frames > 1 ? ", " + counted(hop.frames, "frame") : "",
                                              hop.arrived ? "" : ", not received")});
        }
        if (journey.hops.size() > mostHops)
            facts.rows.push_back({"", fmt::format("and {} more hops", grouped(journey.hops.size() - mostHops))});
        tables.push_back(std::move(facts));
    }
    return tables;
}

Names warningsAbout(const Setup& setup) {
    Names warnings;
    if (const auto unreachable = unreachableNodes(setup.topology()); !unreachable.empty())
        warnings.push_back(fmt::format("Out of the sink's reach: {}.", nodeList(setup.topology(), unreachable)));
    for (const Stage& stage : setup.stages) {
        if (stage.used != stage.asked)
            warnings.push_back(fmt::format("The strategy is {}.", stage.strategyText()));
    }
    for (const std::string& note : setup.topology().notes)
        warnings.push_back(fmt::format("Topology: {}.", note));
    if (const std::string trace = setup.deployment->trace() ? traceText(*setup.deployment) : "";
        trace.find(';') != trace.npos)
        warnings.push_back(fmt::format("Trace: {}.", trace));
    return warnings;
}

} // namespace motelens
