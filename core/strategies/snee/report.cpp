#include "strategies/snee/report.h"

#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"

#include <fmt/format.h>

namespace motelens::snee {
namespace {

constexpr std::size_t mostSitesListed = 200;
constexpr std::size_t mostNamed = 12;

double days(Seconds span) {
    return span.count() / 86'400;
}

std::string daysText(Seconds span) {
    return days(span) >= 1000 ? fmt::format("{:.0f} days", days(span)) : fmt::format("{:.3g} days", days(span));
}

double milliseconds(Duration span) {
    return 1000 * Seconds(span).count();
}

std::string idOf(const Topology& topology, NodeIndex node) {
    return std::to_string(raw(topology.nodes.ids[node]));
}

std::size_t spareCount(const Layout& layout) {
    std::size_t spares = 0;
    for (const Site& site : layout.sites)
        spares += site.spares();
    return spares;
}

std::string agendaText(const CompiledPlan& compiled) {
    const Layout& layout = compiled.layout();
    const bool cut = layout.cycle < compiled.problem.longestCycle;
    return fmt::format("a cycle of {} epoch{}{}; {} nodes, whose slots end {:.0f} ms into its last epoch",
                       layout.cycle.count(), layout.cycle == Epochs(1) ? "" : "s",
                       cut ? ", the most that memory and the period allow" : "", layout.sites.size(),
                       milliseconds(layout.sink().sending.end()));
}

std::string forecastText(const CompiledPlan& compiled) {
    const std::size_t plans = compiled.succession->reigns.size();
    return fmt::format("{} until a source cannot deliver{}; no plan could pass {}", daysText(compiled.succession->life),
                       plans > 1 ? fmt::format(", over {} plans", plans) : "", daysText(compiled.bound));
}

std::string suggestionText(const CompiledPlan& compiled) {
    Names places;
    for (const Shortage& shortage : compiled.shortages) {
        for (const Position& place : shortage.places)
            places.push_back(fmt::format("({:g}, {:g})", place.x, place.y));
    }
    return places.empty() ? "every node is a source, so none can be a spare; list the sources under [tables]"
                          : "add motes at " + listed(places, "and", mostNamed);
}

} // namespace

std::string overlayText(const CompiledPlan& compiled, const Topology& topology) {
    const Problem& problem = compiled.problem;
    const std::size_t spares = spareCount(compiled.layout());
    std::string text = fmt::format("level {} of k = {}, with {} spare{}", levelOf(problem, compiled.layout()),
                                   problem.k, spares, spares == 1 ? "" : "s");
    Names lacking;
    for (const Shortage& shortage : compiled.shortages)
        lacking.push_back(idOf(topology, shortage.node));
    if (!lacking.empty())
        text +=
            fmt::format("; too few for node{} {}", lacking.size() == 1 ? "" : "s", listed(lacking, "and", mostNamed));
    return text;
}

std::vector<std::pair<std::string, std::string>> remarksOn(const CompiledPlan& compiled, const Topology& topology) {
    std::vector<std::pair<std::string, std::string>> remarks{{"Agenda", agendaText(compiled)}};
    if (compiled.problem.k > 0)
        remarks.emplace_back("Overlay", overlayText(compiled, topology));
    if (!compiled.shortages.empty())
        remarks.emplace_back("To mend it", suggestionText(compiled));
    remarks.emplace_back("Forecast", forecastText(compiled));
    return remarks;
}

std::map<std::string, double> figuresOf(const CompiledPlan& compiled) {
    const Layout& layout = compiled.layout();
    const Seconds cycle = Seconds(compiled.problem.config.calendar.period) * static_cast<double>(layout.cycle.count());
    const auto real = [](auto count) { return static_cast<double>(count); };
    return {{"snee.cycle_epochs", real(layout.cycle.count())},
            {"snee.agenda_s", Seconds(layout.sink().sending.end()).count()},
            {"snee.tree_nodes", real(layout.sites.size())},
            {"snee.memory_bytes", real(std::ranges::max_element(layout.sites, {}, &Site::memoryBytes)->memoryBytes)},
            {"snee.estimated_days", days(compiled.succession->life)},
            {"snee.estimated_cycles", std::floor(compiled.succession->life / cycle)},
            {"snee.bound_days", days(compiled.bound)},
            {"overlay.k", real(compiled.problem.k)},
            {"overlay.level", real(levelOf(compiled.problem, layout))},
            {"overlay.spares", real(spareCount(layout))},
            {"overlay.short_of_spares", real(compiled.shortages.size())},
            {"overlay.plans", real(compiled.succession->reigns.size())}};
}

std::string describe(const CompiledPlan& compiled, const Topology& topology) {
    const Layout& layout = compiled.layout();
    std::string text;
    for (const auto& [label, remark] : remarksOn(compiled, topology))
        text += fmt::format("{}: {}.\n", label, remark);
    text += "\nFragments\n";
    for (const Fragment& fragment : compiled.fragments) {
        Names ids;
        for (const SiteIndex site : fragment.sites)
            ids.push_back(idOf(topology, layout[site].node()));
        text += fmt::format("  {}  {}, on {}\n", fragment.name, fmt::join(fragment.operators, " < "),
                            ids.empty() ? "no node" : listed(ids, "and", mostNamed));
    }
    constexpr std::string_view row = "  {:>6}{:>8}{:>11}{:>11}{:>8}{:>8}{:>12}  {}\n";
    text += "\nAgenda, in the last epoch of each cycle\n" +
            fmt::format(row, "node", "parent", "from (ms)", "to (ms)", "frames", "bytes", "life (days)", "spares");
    const Batteries& batteries = compiled.succession->reigns.front().batteries;
    for (const Site& site : layout.motes().first(std::min(layout.motes().size(), mostSitesListed))) {
        Names spares;
        for (const NodeIndex spare : site.members | std::views::drop(1))
            spares.push_back(idOf(topology, spare));
        const auto tenths = [](double number) { return fmt::format("{:.1f}", number); };
        text += fmt::format(row, idOf(topology, site.node()), idOf(topology, layout[site.parent].node()),
                            tenths(milliseconds(site.sending.start)), tenths(milliseconds(site.sending.end())),
                            tenths(site.load.frames), site.memoryBytes,
                            tenths(days(lifeOf(compiled.problem, site, batteries))),
                            spares.empty() ? "-" : fmt::format("{}", fmt::join(spares, ", ")));
    }
    if (layout.motes().size() > mostSitesListed)
        text += fmt::format("  and {} more\n", layout.motes().size() - mostSitesListed);
    return text;
}

} // namespace motelens::snee
