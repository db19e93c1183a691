#include "strategies/auto/trunk.h"

#include "model/connectivity.h"
#include "model/deployment.h"
#include "strategies/auto/query.h"
#include "strategies/snee/compiler/radio_graph.h"

#include <fmt/format.h>
#include <ranges>

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 48;
/// With more, a join's other plans do better, and a trunk adds to the nodes that relay their orders.
constexpr std::size_t mostSourcesOfJoin = 12;
/// Sources times nodes, which is what the search takes time for.
constexpr std::size_t mostWork = 200'000;
/// How often a reading is taken to pass a selection on what is sensed.
constexpr double assumedChance = 0.25;
/// About how many more hops a gathered tree takes than a trunk does.
constexpr double assumedSaving = 0.15;

struct Source {
    NodeIndex node;
    /// That it sends a reading in an epoch.
    double chance;
    PerNode<std::uint32_t> hops;
};

/// Nothing if there are too many.
std::vector<Source> sourcesOf(const Query& query, const Deployment& deployment) {
    const Topology& topology = deployment.topology();
    EpochReadings readings;
    deployment.read(deployment.firstEpoch(), {}, readings);
    PerNode<double> chances(topology.size());
    for (const Expr& selection : query.selections) {
        std::vector<Expr> tests = conjunctsOf(selection);
        const bool isSensed =
            std::erase_if(tests, [&](const Expr& test) { return !isStatic(test, deployment.schema()); }) > 0;
        const Expr picks = Expr::allOf(std::move(tests));
        for (const NodeIndex node : topology.nodes.indices()) {
            if (node != topology.sink && holds(picks, readings.constants(node)))
                chances[node] = std::max(chances[node], isSensed ? assumedChance : 1);
        }
    }
    std::vector<Source> sources;
    for (const NodeIndex node : topology.nodes.indices()) {
        if (chances[node] > 0)
            sources.push_back({node, chances[node]});
    }
    // With most nodes sending, any tree's frames are shared.
    if (sources.size() > (query.twoWay ? mostSourcesOfJoin : mostSources) ||
        sources.size() * topology.size() > mostWork || 4 * sources.size() > 3 * topology.size())
        return {};
    return sources;
}

class Search {
public:
    Search(const Topology& topology, std::vector<Source> sources) : graph_(topology), sources_(std::move(sources)) {
        const Connectivity connectivity(topology.links);
        depths_ = connectivity.hopsFrom(topology.sink);
        std::erase_if(sources_, [this](const Source& source) { return depths_[source.node] == noPath; });
        for (Source& source : sources_)
            source.hops = connectivity.hopsFrom(source.node);
        for (const NodeIndex node : topology.nodes.indices()) {
            std::vector<std::pair<std::uint32_t, NodeIndex>> ranks;
            for (const NodeIndex neighbour : graph_.neighbours(node))
                ranks.emplace_back(depths_[neighbour], neighbour);
            std::ranges::sort(ranks);
            lastKept_.push_back(ranks.empty() ? std::pair(noPath, noNode)
                                              : ranks[std::min(ranks.size(), NeighbourTable::capacity) - 1]);
        }
    }

    const std::vector<Source>& sources() const { return sources_; }

    /// Attaches one source after another by its shortest way to what is there, passing as near the rest as that allows.
    /// No hop leads away from the sink, and only with `sideways` may one keep its distance.
    Fanout grow(bool nearestFirst, bool sideways) const {
        // Small beside a hop, and a hop along the trunk is smaller still.
        constexpr double pull = 1e-4;
        constexpr double alongTrunk = 1e-9;
        Fanout trunk{{{graph_.sink()}}};
        PerNode<std::optional<std::size_t>> places(graph_.size());
        places[graph_.sink()] = 0;
        std::vector<const Source*> waiting;
        waiting.reserve(sources_.size());
        for (const Source& source : sources_)
            waiting.push_back(&source);
        while (!waiting.empty()) {
            PerNode<double> tolls(graph_.size());
            for (const Source* source : waiting) {
                for (const NodeIndex node : nodeIndices(graph_.size()))
                    tolls[node] += pull * source->hops[node] / static_cast<double>(waiting.size());
            }
            const snee::RadioGraph::Paths paths = graph_.pathsToSink([&](NodeIndex child, NodeIndex parent) {
                const std::optional<std::size_t> place = places[child];
                if (place && trunk.stops[trunk.stops[*place].before].node == parent)
                    return alongTrunk;
                const bool isOpen = depths_[parent] + (sideways ? 0 : 1) <= depths_[child] &&
                                    std::pair(depths_[parent], parent) <= lastKept_[child];
                if (place || !isOpen)
                    return snee::RadioGraph::barred;
                return 1 + tolls[child];
            });
            const Source* next = std::ranges::min(waiting, {}, [&](const Source* source) {
                return nearestFirst ? paths.lengths[source->node] : -paths.lengths[source->node];
            });
            std::vector<NodeIndex> way;
            for (NodeIndex node = next->node; !places[node]; node = paths.parents[node])
                way.push_back(node);
            for (const NodeIndex node : std::views::reverse(way)) {
                places[node] = trunk.stops.size();
                trunk.stops.push_back({node, places[paths.parents[node]].value()});
            }
            std::erase_if(waiting, [&](const Source* source) { return places[source->node].has_value(); });
        }
        return trunk;
    }

private:
    snee::RadioGraph graph_;
    std::vector<Source> sources_;
    PerNode<std::uint32_t> depths_;
    /// The depth and address of the worst neighbour that each node has room to remember.
    PerNode<std::pair<std::uint32_t, NodeIndex>> lastKept_;
};

double framesOfWave(const Fanout& trunk, const std::vector<Source>& sources, const Query& query,
                    const MoteConfig& config) {
    const auto hold = static_cast<double>(query.hold.count());
    const double bitsEach =
        query.aggregator ? 0 : static_cast<double>(query.isDense ? query.dense->recordBits() : 8 * query.tuples.size());
    std::vector<double> readings(trunk.stops.size());
    std::vector<double> silence(trunk.stops.size(), 1);
    double frames = 0;
    for (std::size_t place = trunk.hops(); place > 0; --place) {
        const Fanout::Stop& stop = trunk.stops[place];
        if (const auto source = std::ranges::find(sources, stop.node, &Source::node); source != sources.end()) {
            readings[place] += source->chance * hold;
            silence[place] *= std::pow(1 - source->chance, hold);
        }
        frames += (1 - silence[place]) * std::ceil((DenseFormat::headerBits + readings[place] * bitsEach) /
                                                   (8 * static_cast<double>(config.payload)));
        readings[stop.before] += readings[place];
        silence[stop.before] *= silence[place];
    }
    return frames;
}

} // namespace

void addTrunk(NetworkPlan& network, const MoteConfig& config, const Deployment& deployment) {
    auto& query = static_cast<Query&>(*network.query);
    // Hops are the wrong measure of lossy links, and on a contended channel a deeper wave is a slower one.
    if (network.shape != TreeShape::Gathered || !config.merge || config.contended ||
        deployment.topology().links.anyLossy() || query.joinsInPlace)
        return;
    std::vector<Source> sources = sourcesOf(query, deployment);
    if (sources.size() < 2)
        return;
    const Search search(deployment.topology(), std::move(sources));
    // A reading that travels alone gains nothing from a longer way.
    const bool areSteady =
        std::ranges::all_of(search.sources(), [](const Source& source) { return source.chance == 1; });
    std::vector<Fanout> trunks{search.grow(true, false), search.grow(false, false)};
    if (areSteady)
        trunks.insert(trunks.end(), {search.grow(true, true), search.grow(false, true)});
    const auto framesOf = [&](const Fanout& trunk) { return framesOfWave(trunk, search.sources(), query, config); };
    const Fanout best = std::ranges::min(trunks, {}, framesOf);

    Bytes bytes;
    BitWriter out(bytes);
    best.write(out, config.nodeCount);
    // About half of the nodes pass the query on.
    const double price = static_cast<double>(out.size() * config.nodeCount) / static_cast<double>(16 * config.payload);
    const Epochs length = deployment.lastEpoch().next() - deployment.firstEpoch();
    const double waves = static_cast<double>(length.count()) / static_cast<double>(query.hold.count());
    if (assumedSaving * std::min(framesOf(best), static_cast<double>(best.hops())) * waves <= 2 * price)
        return;
    query.trunk = best;
    for (std::size_t place = 0; place < best.stops.size(); ++place)
        query.leastDepth = std::max(query.leastDepth, best.depthOf(place));
    network.description += fmt::format("The {} nodes that can pass share a trunk of {} hops to the sink.\n",
                                       search.sources().size(), best.hops());
}

} // namespace motelens::adaptive
