#include "io/files.h"
#include "io/import/imported.h"
#include "io/table_columns.h"
#include "io/trace_reader.h"
#include "model/connectivity.h"
#include "model/input_limits.h"
#include "model/placement.h"
#include "model/propagation.h"

#include <QFileInfo>

#include <fmt/format.h>

namespace motelens {
namespace {

using importing::Network;

[[noreturn]] void refuse(const std::string& path) {
    throw InputError({path},
                     fmt::format("this is not a kind of file that Motelens opens. It opens scenarios (.toml), {}",
                                 importableKinds()));
}

std::string opening(const std::string& path) {
    std::string text;
    readText(path, limits::dataBytes, [&](std::string_view piece) {
        text = trimmed(piece);
        return false;
    });
    return text;
}

Network readXmlNetwork(const std::string& path) {
    const importing::XmlElement root = importing::readXml(path);
    if (root.name == "simconf")
        return readCooja(path, root);
    if (root.name == "graphml")
        return readGraphMl(path, root);
    if (root.name != "network-topology" && root.name != "source" && !(root.name == "schema" && root.child("stream")))
        refuse(path);
    return readSnee(path, root);
}

/// A trace says nothing of where its nodes are, so they are put on a grid.
Network readTraceNetwork(const std::string& path, const DataSettings& settings) {
    Network network{"a trace"};
    network.scenario.data = settings;
    network.scenario.data.file = QFileInfo(qt(path)).absoluteFilePath().toStdString();
    TraceOutline outline = outlineTrace({path}, settings);
    network.nodes = std::move(outline.nodes);
    if (outline.hasNodeColumns)
        network.notes.emplace_back("each column of readings is taken for a node's");
    if (outline.period) {
        network.scenario.period = *outline.period;
        network.notes.push_back(
            fmt::format("the trace has no epochs, so period is {} s, to fit its clock", outline.period->count()));
    }
    Scenario grid;
    grid.topology.rows = grid.topology.columns = std::llround(std::ceil(std::sqrt(network.nodes.size())));
    const Nodes places = placeNodes(grid, TopologyKind::Grid);
    std::ranges::stable_sort(network.nodes, {}, [](const NodeRow& row) { return asNodeId(row.name); });
    for (const NodeIndex node : nodeIndices(network.nodes.size()))
        network.nodes[raw(node)].position = places.positions[node];
    network.notes.emplace_back(
        "a trace has no positions, so its nodes are put on a grid; give the real ones in topology.file");
    return network;
}

Network readNetwork(const std::string& path, const ImportOptions& options) {
    // It is read more than once, which a pipe does not allow.
    if (const QFileInfo file(qt(path)); file.exists() && !file.isFile())
        throw InputError({path}, "this is not an ordinary file");
    const std::string text = opening(path);
    if (text.empty())
        throw InputError({path}, "the file is empty");
    if (text.find('\0') != text.npos)
        refuse(path);
    if (lowered(path).ends_with(".toml"))
        throw InputError({path}, "this is a scenario already; open it, or give it to 'motelens run'");
    if (text.starts_with('<'))
        return readXmlNetwork(path);
    if (text.starts_with('{') && text.find("\ndatetime,") != text.npos)
        return importing::readK7(path);
    if (text.starts_with('[') && text.find("\"network_address\"") != text.npos)
        return importing::readIotLabSites(path, options.site);
    for (const std::string_view keyword : {"\ngain ", "\ngain\t"}) {
        if (('\n' + text).find(keyword) != text.npos)
            return importing::readTossim(path, options.leastGain);
    }
    if (text.starts_with('{') || text.starts_with('[') || text.starts_with("digraph") || text.starts_with("graph"))
        refuse(path);
    if (looksLikeTrace(path, options.data))
        return readTraceNetwork(path, options.data);
    if (auto network = importing::readPlainTable(path, options))
        return std::move(*network);
    refuse(path);
}

/// The usual range, or as much more as it takes to connect the nodes. A few that lie far out are not worth millions of
/// links, and are left cut off.
void chooseRange(Import& import, const Nodes& nodes) {
    Metres& range = import.scenario.radio.range;
    constexpr std::size_t manyLinks = 1'000'000;
    constexpr std::size_t manyNeighbours = 20;
    const auto enough = [&] {
        const Links links = propagate(import.scenario, nodes);
        return links.size() > std::max(manyLinks, manyNeighbours * nodes.size()) ||
               std::ranges::count(Connectivity(links).hopsFrom(NodeIndex{0}), noPath) == 0;
    };
    while (!enough())
        range = Metres(std::ceil(range.count() * 1.2));
    import.notes.push_back(fmt::format("the file gives no links or range, so radio.range is {} m", range.count()));
}

} // namespace

namespace importing {

double numberAt(std::string_view text, std::string_view what, const Place& place) {
    const auto number = NumberReader().read(trimmed(text));
    if (!number)
        throw InputError(place, fmt::format("{} should be a number, but is {}", what, inQuotes(text)));
    return *number;
}

float chanceAt(std::string_view text, std::string_view what, const Place& place) {
    const double chance = numberAt(text, what, place);
    if (chance < 0 || chance > 1)
        throw InputError(place, fmt::format("{} should be from 0 to 1, but is {}", what, inQuotes(text)));
    return static_cast<float>(chance);
}

} // namespace importing

std::string_view importableKinds() {
    return "tables of positions, links or readings, edge lists, IoT-LAB locations, Cooja simulations (.csc), TOSSIM "
           "gain files, "
           "SNEE topologies and schemas, K7 traces and GraphML, gzipped or not";
}

Import importFile(const std::string& path, const ImportOptions& options) {
    Network network = readNetwork(path, options);
    Import import{std::move(network.scenario), network.kind, std::move(network.notes)};
    Scenario& scenario = import.scenario;
    const Nodes nodes =
        numberNodes(path, network.nodes.empty() && network.links ? network.links->nodes() : network.nodes,
                    std::move(network.attributes));
    scenario.title = scenario.title.empty() ? QFileInfo(qt(path)).baseName().toStdString() : scenario.title;
    scenario.topology.nodeTable = nodeTableText(nodes);
    scenario.radio.range = network.range.value_or(scenario.radio.range);
    if (network.links) {
        std::size_t unknown = 0;
        const Links links = network.links->resolve(nodes, unknown);
        if (links.size() == 0)
            throw InputError({path}, "the file has no working link between two of its nodes");
        scenario.topology.linkTable = linkTableText(nodes, links);
        if (unknown > 0)
            import.notes.push_back(fmt::format("left out: {} links to nodes that the file does not list", unknown));
        // A node that can only send, or only receive, makes a poor sink.
        const auto parts = Connectivity(links).components();
        std::vector<std::size_t> sizes(nodes.size());
        std::ranges::for_each(parts, [&](std::uint32_t part) { ++sizes[part]; });
        const auto inLargest = std::ranges::max_element(parts, {}, [&](std::uint32_t part) { return sizes[part]; });
        if (!scenario.topology.sink && inLargest != parts.begin()) {
            scenario.topology.sink = nodes.ids[NodeIndex{static_cast<std::uint32_t>(inLargest - parts.begin())}];
            import.notes.push_back(fmt::format("the sink is node {}, the first of the largest connected part",
                                               raw(*scenario.topology.sink)));
        }
    } else if (!network.range) {
        chooseRange(import, nodes);
    }
    if (scenario.topology.nodeTable.size() + scenario.topology.linkTable.size() >
        limits::scenarioBytes - limits::lineBytes)
        throw InputError({path},
                         fmt::format("the network would make a scenario over the limit of {} MB; name its tables "
                                     "in topology.file and topology.links instead",
                                     limits::scenarioBytes >> 20));
    if (!nodes.placed)
        import.notes.emplace_back("the file gives no positions, so the network is drawn from its links");
    if (!nodes.labels.empty())
        import.notes.emplace_back("nodes are numbered in the file's order, and keep their names as labels");
    return import;
}

} // namespace motelens
