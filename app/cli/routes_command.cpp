#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/files.h"
#include "io/loader.h"
#include "run/route_study.h"
#include "run/summary.h"
#include "strategies/substrate/layers.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>

namespace motelens::commands {
namespace {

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
    Sketch sketch;
    for (const NodeIndex node : topology->nodes.indices())
        simulation.world().program(node)->draw(sketch, node);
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
    const auto share = [&](std::uint64_t count) {
        return static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(study.pairs, 1));
    };
    const double frames =
        static_cast<double>(study.repairFrames) / static_cast<double>(std::max<std::uint64_t>(study.repairs, 1));
    const QJsonObject json{{"pairs", static_cast<qint64>(study.pairs)},
                           {"connected", share(study.connected)},
                           {"working", share(study.working)},
                           {"frames_a_repair", frames}};
    print(line.has("json") ? QJsonDocument(json).toJson().toStdString()
                           : fmt::format("Of {} with both ends alive, {} are still connected and {} still work.\nA "
                                         "repair took {:.1f} frames.\n",
                                         counted(study.pairs, "pair"), percent(share(study.connected)),
                                         percent(share(study.working)), frames));
}

void printRoutes(const CommandLine& line, const Setup& setup) {
    const RouteStudy study = studyRoutes(setup, ProgressLine().of("Searching"));
    QJsonObject json{{"pairs", static_cast<qint64>(study.pairs)}, {"frames_a_search", study.framesASearch}};
    std::string text =
        fmt::format("{}. A search took {:.1f} frames, where flooding takes {}.\n\n{:<12}{:>8}{:>8}{:>9}{:>28}\n",
                    counted(study.pairs, "pair"), study.framesASearch, setup.topology().size() - 1, "Routing", "found",
                    "hops", "stretch", "most paths through a node");
    for (const Routing& routing : study.routings) {
        const double hops =
            static_cast<double>(routing.hops) / static_cast<double>(std::max<std::uint64_t>(routing.pairs, 1));
        text += fmt::format("{:<12}{:>8}{:>8.2f}{:>9.3f}{:>28}\n", routing.name, routing.pairs, hops, routing.stretch(),
                            routing.busiest());
        json[qt(lowered(routing.name))] = QJsonObject{{"found", static_cast<qint64>(routing.pairs)},
                                                      {"hops", hops},
                                                      {"stretch", routing.stretch()},
                                                      {"busiest", static_cast<qint64>(routing.busiest())}};
    }
    print(line.has("json") ? QJsonDocument(json).toJson().toStdString() : text);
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
