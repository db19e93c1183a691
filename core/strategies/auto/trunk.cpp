#include "strategies/auto/trunk.h"

#include "model/connectivity.h"
#include "strategies/snee/compiler/radio_graph.h"

#include <ranges>

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 48;
/// With more, a join's other plans do better, and a trunk adds to the nodes that relay their orders.
constexpr std::size_t mostSourcesOfJoin = 12;
/// Sources times nodes, which is what the search takes time for.
constexpr std::size_t mostWork = 200'000;

struct Source {
    NodeIndex node;
    /// That it sends a reading in an epoch.
    double chance;
    PerNode<std::uint32_t> hops;
};

Links linksOf(const Survey& survey, std::size_t nodeCount) {
    std::vector<DirectedLink> links;
    for (const Site& site : survey.sites) {
        for (const NodeIndex neighbour : site.links)
            links.insert(links.end(), {{site.node, {neighbour}}, {neighbour, {site.node}}});
    }
    return {nodeCount, links};
}

class Search {
public:
    Search(const Survey& survey, const Links& links, NodeIndex sink) : graph_(links, sink), sites_(graph_.size()) {
        const Connectivity connectivity(links);
        depths_ = connectivity.hopsFrom(sink);
        for (const Site& site : survey.sites) {
            sites_[site.node] = &site;
            if (site.chance > 0)
                sources_.push_back({site.node, site.chance, connectivity.hopsFrom(site.node)});
        }
    }

    const std::vector<Source>& sources() const { return sources_; }

    /// The ways that the sources' data takes in the tree.
    Fanout alongTree() const {
        FanoutBuilder ways(graph_.sink());
        for (const Source& source : sources_)
            ways.add(source.node, [this](NodeIndex node) { return sites_[node]->links.front(); });
        return ways.fanout();
    }

    /// Attaches one source after another by its shortest way to what is there, passing as near the rest as that allows.
    /// No hop leads away from the sink, and only with `sideways` may one keep its distance.
    Fanout grow(bool nearestFirst, bool sideways) const {
        // Small beside a hop, and a hop along the trunk is smaller still.
        constexpr double pull = 1e-4;
        constexpr double alongTrunk = 1e-9;
        FanoutBuilder trunk(graph_.sink());
        snee::Parents chosen(graph_.size(), noNode);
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
                if (chosen[child] == parent)
                    return alongTrunk;
                if (chosen[child] != noNode || depths_[parent] + (sideways ? 0 : 1) > depths_[child] ||
                    !knows(child, parent))
                    return snee::RadioGraph::barred;
                return 1 + tolls[child];
            });
            const Source* next = std::ranges::min(waiting, {}, [&](const Source* source) {
                return nearestFirst ? paths.lengths[source->node] : -paths.lengths[source->node];
            });
            // Part of a survey can be lost.
            if (paths.parents[next->node] == noNode)
                return alongTree();
            trunk.add(next->node, [&](NodeIndex node) { return chosen[node] = paths.parents[node]; });
            std::erase_if(waiting, [&](const Source* source) { return chosen[source->node] != noNode; });
        }
        return trunk.fanout();
    }

private:
    bool knows(NodeIndex node, NodeIndex neighbour) const {
        const Site* site = sites_[node];
        return site && (!site->isCrowded || std::ranges::count(site->links, neighbour) > 0);
    }

    snee::RadioGraph graph_;
    PerNode<const Site*> sites_;
    std::vector<Source> sources_;
    PerNode<std::uint32_t> depths_;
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

bool suitsTrunk(std::size_t sources, const Query& query, const MoteConfig& config) {
    // With most nodes sending, any tree's frames are shared.
    return sources >= 2 && sources <= (query.twoWay ? mostSourcesOfJoin : mostSources) &&
           sources * config.nodeCount <= mostWork && 4 * sources <= 3 * config.nodeCount;
}

std::optional<Fanout> planTrunk(const Survey& survey, NodeIndex sink, const Query& query, const MoteConfig& config) {
    const auto silent = std::ranges::count(survey.sites, 0, &Site::chance);
    if (!suitsTrunk(survey.sites.size() - static_cast<std::size_t>(silent), query, config))
        return std::nullopt;
    const Search search(survey, linksOf(survey, config.nodeCount), sink);
    std::vector<Fanout> trunks{search.alongTree()};
    for (const bool sideways : {false, true})
        trunks.insert(trunks.end(), {search.grow(true, sideways), search.grow(false, sideways)});
    const auto framesOf = [&](const Fanout& trunk) { return framesOfWave(trunk, search.sources(), query, config); };
    const auto best = std::ranges::min_element(trunks, {}, framesOf);
    // Nodes are surveyed only for so many waves that any saving pays for the orders.
    return best == trunks.begin() ? std::nullopt : std::optional(*best);
}

} // namespace motelens::adaptive
