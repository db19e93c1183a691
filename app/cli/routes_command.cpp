#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/files.h"
#include "io/loader.h"
#include "run/route_study.h"
#include "run/sketches.h"
#include "run/summary.h"
#include "strategies/substrate/layers.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace motelens::commands {
namespace {

std::string jsonOf(const std::map<std::string, double>& figures) {
    QJsonObject object;
    for (const auto& [name, figure] : figures) {
        const QStringList path = qt(name).split('.');
        QJsonObject group = object[path.front()].toObject();
        group[path.back()] = figure;
        object[path.front()] = path.size() > 1 ? QJsonValue(group) : figure;
    }
    return QJsonDocument(object).toJson().toStdString();
}

void printOneRoute(const CommandLine& line) {
    Scenario scenario = line.scenario();
    Loader loader;
    const auto topology = loader.topology(scenario);
    const auto idOf = [&](const QString& option) {
        line.required(option);
        const auto id = static_cast<NodeId>(line.integer(option, 0, std::numeric_limits<std::uint32_t>::max(), 0));
        if (!topology->nodes.find(id))
            line.fail(fmt::format("there is no node {}", raw(id)));
        return id;
    };
    askForRoute(scenario, idOf("from"), idOf("to"));
    Simulation simulation(loader.setup(scenario));
    Recipient nobody;
    simulation.runEpoch(nobody);
    Sketch sketch = sketchOf(simulation.world());
    addShortestPath(sketch, *topology);
    std::string text;
    for (const Sketch::Layer* layer :
         {&substrate::layers::searchPaths, &substrate::layers::joinPaths, &substrate::layers::shortestPaths}) {
        const auto shape = std::ranges::find(sketch.shapes, layer, &Sketch::Shape::layer);
        if (shape == sketch.shapes.end())
            continue;
        std::vector<std::uint32_t> ids;
        std::ranges::transform(shape->nodes, std::back_inserter(ids),
                               [&](NodeIndex node) { return raw(topology->nodes.ids[node]); });
        if (NodeId{ids.front()} != idOf("from"))
            std::ranges::reverse(ids);
        text += fmt::format("{:<21}{:>8}: {}\n", layer->name, counted(ids.size() - 1, "hop"), fmt::join(ids, " "));
    }
    print(text.empty() ? "No path was found.\n" : text);
}

void printRepair(const CommandLine& line, const Setup& setup) {
    const RepairStudy study =
        studyRepair(setup, static_cast<double>(line.integer("fail", 0, 100, 0)) / 100,
                    static_cast<int>(line.integer("trials", 1, 1'000'000, 100)), ProgressLine().of("Repairing"));
    const std::map<std::string, double> figures = study.figures();
    print(line.has("json") ? jsonOf(figures)
                           : fmt::format("Of {} with both ends alive, {} are still connected and {} still work.\nA "
                                         "repair took {:.1f} frames.\n",
                                         counted(study.pairs, "pair"), percent(figures.at("connected")),
                                         percent(figures.at("working")), figures.at("frames_a_repair")));
}

void printRoutes(const CommandLine& line, const Setup& setup) {
    const RouteStudy study = studyRoutes(setup, ProgressLine().of("Searching"));
    const std::map<std::string, double> figures = study.figures();
    std::string text =
        fmt::format("{}. A search took {:.1f} frames, where flooding takes {}.\n\n{:<12}{:>8}{:>8}{:>9}{:>28}\n",
                    counted(study.pairs, "pair"), study.framesASearch, figures.at("frames_a_flood"), "Routing", "found",
                    "hops", "stretch", "most paths through a node");
    for (const Routing& routing : study.routings)
        text += fmt::format("{:<12}{:>8}{:>8.2f}{:>9.3f}{:>28}\n", routing.name, routing.pairs,
                            figures.at(lowered(routing.name) + ".hops"), routing.stretch(), routing.busiest());
    print(line.has("json") ? jsonOf(figures) : text);
}

} // namespace

void routes(const QStringList& arguments) {
    CommandLine line("routes SCENARIO [options]",
                     "Measures the paths that BestRoute, GPSR and GHT find between the nodes of a network.");
    line.addScenarioOptions();
    line.addOption({"from"}, "With --to: show the one path between these nodes, before and after shortcutting.", "ID");
    line.addOption({"to"}, "The node that is searched for.", "ID");
    line.addOption({"fail"}, "Measure repair instead, after this percentage of the nodes has failed.", "PERCENT");
    line.addOption({"trials"}, "How many sets of failures to try; 100 by default.", "N");
    line.addOption({"json"}, "Print the measures as JSON.");
    if (!line.parse(arguments))
        return;
    if (line.has("from") || line.has("to"))
        return printOneRoute(line);
    const auto setup = Loader().setup(line.scenario());
    line.has("fail") ? printRepair(line, *setup) : printRoutes(line, *setup);
}

} // namespace motelens::commands
