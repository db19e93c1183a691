#include "run/route_study.h"

#include "model/connectivity.h"
#include "routing/neighbourhood.h"
#include "run/sketches.h"
#include "strategies/substrate/layers.h"

#include <fmt/format.h>
#include <numeric>

namespace motelens {
namespace {

constexpr std::size_t pairsWanted = 10'000;

/// Each node with a mate sends it a reading every epoch.
std::shared_ptr<const Setup> mating(const Setup& setup, PerNode<Value> mates, std::vector<ScriptedEvent> events) {
    const Scenario& given = setup.scenario;
    Scenario scenario{.seed = given.seed,
                      .epochs = Epochs(6),
                      .radio = {.range = given.radio.range, .payload = given.radio.payload},
                      .attributes = {{.name = "v", .kind = Generator::Uniform}},
                      .query = {"SELECT p.v FROM sensors p, sensors q WHERE p.mate = q.id AND p.v + q.v < 0", "innet"},
                      .substrate = given.substrate,
                      .events = std::move(events)};
    scenario.substrate.joinAt = JoinPoint::Second;
    auto topology = std::make_shared<Topology>(setup.topology());
    topology->nodes.attributes = {{"mate", std::move(mates)}};
    auto made = prepare(scenario, std::make_shared<Deployment>(scenario, topology, nullptr));
    if (made->mainStage().used != made->mainStage().asked)
        throw InputError({given.path}, "innet does not apply: " + made->mainStage().fallbackReason);
    return made;
}

std::uint64_t countAt(const World& world, NodeIndex node, const std::string& name) {
    return world.program(node) ? world.program(node)->counts()["substrate." + name] : 0;
}

std::vector<NodeIndex> shuffled(const Nodes& nodes, Random random) {
    std::vector<NodeIndex> order;
    std::ranges::copy(nodes.indices(), std::back_inserter(order));
    std::ranges::sort(order, {}, [&](NodeIndex node) { return random.fork(node)(); });
    return order;
}

/// Follows packets by the same rule as the nodes do.
class Geography {
public:
    explicit Geography(const Topology& topology) : nodes_(topology.nodes), neighbours_(topology.size()) {
        for (const NodeIndex node : nodes_.indices()) {
            for (const Link& link : topology.links.from(node)) {
                if (const Link* back = topology.links.between(link.to, node);
                    back && std::min(link.delivery, back->delivery) >= Neighbourhood::goodLink)
                    neighbours_[node].push_back(located(link.to));
            }
        }
    }

    Located located(NodeIndex node) const { return {node, Spot::of(nodes_.positions[node])}; }

    NodeIndex nearestTo(Spot spot) const {
        return std::ranges::min(nodes_.indices(), {}, [&](NodeIndex node) {
            return std::hypot(located(node).at.x - spot.x, located(node).at.y - spot.y);
        });
    }

    /// Empty if it does not arrive.
    std::vector<NodeIndex> path(NodeIndex from, NodeIndex to, Spot goal) const {
        std::vector<NodeIndex> path{from};
        for (Bearing bearing{goal}; path.back() != to;) {
            path.push_back(nextHop(bearing, located(path.back()), neighbours_[path.back()],
                                   path.size() > 1 ? path[path.size() - 2] : noNode));
            if (path.back() == noNode || bearing.hops > 4 * nodes_.size())
                return {};
        }
        return path;
    }

private:
    const Nodes& nodes_;
    PerNode<std::vector<Located>> neighbours_;
};

void add(Routing& routing, std::span<const NodeIndex> path, std::uint32_t shortest) {
    if (path.size() < 2)
        return;
    ++routing.pairs;
    routing.hops += path.size() - 1;
    routing.shortestHops += shortest;
    for (const NodeIndex node : path.subspan(1, path.size() - 2))
        ++routing.load[node];
}

double ratio(std::uint64_t part, std::uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

} // namespace

std::map<std::string, double> RouteStudy::figures() const {
    const Routing& searched = routings.front();
    std::map<std::string, double> figures{{"pairs", pairs},
                                          {"frames_a_search", framesASearch},
                                          {"frames_a_flood", searched.load.size() - 1},
                                          {"shortest_hops", ratio(searched.shortestHops, searched.pairs)}};
    for (const Routing& routing : routings) {
        // The substrate paper compares this many.
        std::vector<std::uint64_t> top(std::min<std::size_t>(15, routing.load.size()));
        std::ranges::partial_sort_copy(routing.load, top, std::greater());
        const std::string name = lowered(routing.name);
        figures.insert({{name + ".found", routing.pairs},
                        {name + ".hops", ratio(routing.hops, routing.pairs)},
                        {name + ".stretch", routing.stretch()},
                        {name + ".busiest", routing.busiest()},
                        {name + ".busiest_share", ratio(routing.busiest(), routing.pairs)},
                        {name + ".busiest_15", ratio(std::reduce(top.begin(), top.end()), top.size())}});
    }
    return figures;
}

std::map<std::string, double> RepairStudy::figures() const {
    return {{"pairs", pairs},
            {"connected", ratio(connected, pairs)},
            {"working", ratio(working, pairs)},
            {"frames_a_repair", ratio(repairFrames, repairs)},
            {"frames_a_working_pair", ratio(frames, working)}};
}

RouteStudy blankRouteStudy(const Nodes& nodes) {
    RouteStudy study;
    constexpr std::array names{"BestRoute", "GPSR", "GHT"};
    for (const char* name : std::span(names).first(nodes.placed ? 3 : 1))
        study.routings.push_back({.name = name, .load = PerNode<std::uint64_t>(nodes.size())});
    return study;
}

RouteStudy studyRoutes(const Setup& setup, const KeepGoing& keepGoing) {
    const Topology& topology = setup.topology();
    const Nodes& nodes = topology.nodes;
    const std::size_t rounds = std::min(nodes.size() - 1, std::max<std::size_t>(pairsWanted / nodes.size(), 1));
    const std::vector<NodeIndex> order = shuffled(nodes, Random(setup.scenario.seed, Stream::Layout));
    RouteStudy study = blankRouteStudy(nodes);

    // For each initiator: its target in each round, and the path that it found.
    PerNode<std::vector<std::pair<NodeIndex, std::vector<NodeIndex>>>> found(nodes.size());
    std::uint64_t frames = 0;
    for (std::size_t round = 1;
         round <= rounds && (!keepGoing || keepGoing(static_cast<double>(round) / static_cast<double>(rounds)));
         ++round) {
        PerNode<Value> mates(nodes.size());
        for (std::size_t place = 0; place < order.size(); ++place) {
            const NodeIndex mate = order[(place + round) % order.size()];
            found[order[place]].emplace_back().first = mate;
            mates[order[place]] = raw(nodes.ids[mate]);
        }
        Simulation simulation(mating(setup, std::move(mates), {}));
        Recipient nobody;
        simulation.runEpoch(nobody);
        for (const NodeIndex node : nodes.indices())
            frames += countAt(simulation.world(), node, "search_frames");
        Sketch sketch = sketchOf(simulation.world());
        for (Sketch::Shape& shape : sketch.shapes) {
            if (shape.layer == &substrate::layers::joinPaths)
                found[shape.nodes.front()].back().second = std::move(shape.nodes);
        }
    }

    const Connectivity connectivity(topology.links);
    const Geography geography(topology);
    const Extent extent = Extent::of(nodes.positions);
    for (const NodeIndex from : nodes.indices()) {
        const PerNode<std::uint32_t> hops = connectivity.hopsFrom(from);
        for (const auto& [to, path] : found[from]) {
            if (hops[to] == noPath)
                continue;
            add(study.routings[0], path, hops[to]);
            const Spot spot = hashedSpot(static_cast<Value>(study.pairs++), extent);
            if (!nodes.placed)
                continue;
            add(study.routings[1], geography.path(from, to, geography.located(to).at), hops[to]);
            const NodeIndex home = geography.nearestTo(spot);
            std::vector<NodeIndex> there = geography.path(from, home, spot);
            if (const std::vector<NodeIndex> back = geography.path(to, home, spot); !there.empty() && !back.empty()) {
                there.insert(there.end(), back.rbegin() + 1, back.rend());
                add(study.routings[2], there, hops[to]);
            }
        }
    }
    study.framesASearch = ratio(frames, study.pairs);
    return study;
}

RepairStudy studyRepair(const Setup& setup, double failedShare, int trials, const KeepGoing& keepGoing) {
    const Topology& topology = setup.topology();
    const Nodes& nodes = topology.nodes;
    RepairStudy study;
    for (int trial = 0; trial < trials && (!keepGoing || keepGoing(1.0 * trial / trials)); ++trial) {
        const Random random = Random(setup.scenario.seed, Stream::Faults).fork(trial);
        // No node is in two pairs, and there are few enough that the sink does not give them all up at once.
        const std::vector<NodeIndex> ends = shuffled(nodes, random.fork(0));
        const std::size_t pairs = std::min<std::size_t>(nodes.size() / 2, 15);
        PerNode<Value> mates(nodes.size(), null);
        for (std::size_t pair = 0; pair < pairs; ++pair)
            mates[ends[2 * pair]] = raw(nodes.ids[ends[2 * pair + 1]]);
        ScriptedEvent failure{Epoch(1)};
        for (const NodeIndex node : shuffled(nodes, random.fork(1))) {
            if (node != topology.sink &&
                std::ssize(failure.fail) < std::llround(failedShare * static_cast<double>(nodes.size())))
                failure.fail.push_back(nodes.ids[node]);
        }

        Simulation simulation(mating(setup, std::move(mates), {failure}));
        Recipient nobody;
        simulation.runEpoch(nobody);
        const std::uint64_t framesBefore = simulation.world().network().totals.frames.total();
        while (simulation.world().epoch() < simulation.setup().deployment->lastEpoch().previous())
            simulation.runEpoch(nobody);
        const World before = simulation.world();
        simulation.runEpoch(nobody);
        const World& world = simulation.world();
        study.frames += world.network().totals.frames.total() - framesBefore;
        const PerNode<std::uint32_t> components = simulation.connectivity().components();
        for (std::size_t pair = 0; pair < pairs; ++pair) {
            const NodeIndex from = ends[2 * pair], to = ends[2 * pair + 1];
            if (!world.program(from) || !world.program(to))
                continue;
            ++study.pairs;
            study.connected += components[from] == components[to] ? 1 : 0;
            study.working += countAt(world, to, "tuples_received") > countAt(before, to, "tuples_received") ? 1 : 0;
        }
        for (const NodeIndex node : nodes.indices()) {
            study.repairs += countAt(world, node, "repairs");
            study.repairFrames += countAt(world, node, "repair_frames");
        }
    }
    return study;
}

void askForRoute(Scenario& scenario, NodeId from, NodeId to) {
    const std::int64_t apart = std::int64_t{raw(to)} - raw(from);
    scenario = withOneQuery(std::move(scenario));
    scenario.query.text =
        fmt::format("SELECT p.ts, p.id, q.id\nFROM sensors p, sensors q\nWHERE p.id = {}\n  AND q.id = p.id {} {}",
                    raw(from), apart < 0 ? '-' : '+', std::abs(apart));
    scenario.query.strategy = "innet";
    scenario.substrate.joinAt =
        scenario.substrate.joinAt == JoinPoint::Sink ? JoinPoint::Nearer : scenario.substrate.joinAt;
}

void addShortestPath(Sketch& sketch, const Topology& topology) {
    if (std::ranges::count(sketch.shapes, &substrate::layers::joinPaths, &Sketch::Shape::layer) != 1)
        return;
    const std::vector<NodeIndex> found =
        std::ranges::find(sketch.shapes, &substrate::layers::joinPaths, &Sketch::Shape::layer)->nodes;
    const PerNode<std::uint32_t> hops = Connectivity(topology.links).hopsFrom(found.back());
    std::vector<NodeIndex> path{found.front()};
    while (hops[path.back()] != 0 && hops[path.back()] != noPath)
        path.push_back(std::ranges::find_if(topology.links.from(path.back()), [&](const Link& link) {
                           return link.usable() && hops[link.to] == hops[path.back()] - 1;
                       })->to);
    sketch.shapes.push_back({&substrate::layers::shortestPaths, Sketch::Style::DashedPath, path});
}

} // namespace motelens
