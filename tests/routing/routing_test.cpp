#include "model/connectivity.h"
#include "routing/best_route.h"
#include "routing/gpsr.h"
#include "support/support.h"

#include <set>

using namespace motelens;
using namespace motelens::test;

namespace {

using Graph = PerNode<std::vector<NodeIndex>>;

/// Any connected graph: a random tree, and then some more edges.
Graph randomGraph(Random& random) {
    Graph graph(2 + random.below(40));
    const auto count = static_cast<std::uint32_t>(graph.size());
    for (std::uint32_t edge = 1, edges = count + random.below(3 * count); edge < edges; ++edge) {
        const NodeIndex a{edge < count ? edge : random.below(count)};
        const NodeIndex b{random.below(std::min(edge, count))};
        if (a != b) {
            graph[a].push_back(b);
            graph[b].push_back(a);
        }
    }
    return graph;
}

/// Any spanning tree, not only a shallow one, with its summaries.
void addTree(PerNode<std::vector<Branching>>& forests, const Graph& graph, PerNode<SubtreeSummary> summaries,
             Random& random) {
    std::vector<NodeIndex> order{NodeIndex{random.below(static_cast<std::uint32_t>(graph.size()))}};
    for (auto& forest : forests)
        forest.emplace_back();
    while (order.size() < graph.size()) {
        const NodeIndex parent = order[random.below(static_cast<std::uint32_t>(order.size()))];
        const NodeIndex child = graph[parent][random.below(static_cast<std::uint32_t>(graph[parent].size()))];
        if (std::ranges::count(order, child) == 0)
            forests[order.emplace_back(child)].back().parent = parent;
    }
    for (const NodeIndex node : order | std::views::drop(1) | std::views::reverse) {
        const NodeIndex parent = forests[node].back().parent;
        summaries[parent].merge(summaries[node]);
        forests[parent].back().children.push_back({node, summaries[node]});
    }
}

} // namespace

class RoutingTest : public QObject {
    Q_OBJECT

private slots:
    void bestRouteFindsEveryTargetInAnyOrder() {
        struct Flight {
            NodeIndex from;
            NodeIndex to;
            bool isEcho;
            Bytes bytes;
        };
        std::size_t allFound = 0;
        for (int seed = 0; seed < 1500; ++seed) {
            Random random(seed, Stream::Layout);
            const Graph graph = randomGraph(random);
            PerNode<SubtreeSummary> own(graph.size(), {true, BloomFilter(random.chance(0.5) ? 8 : 128, 2)});
            const std::uint32_t keys = 1 + random.below(20);
            std::set<NodeIndex> targets, found;
            for (const NodeIndex node : nodeIndices(graph.size())) {
                const std::uint32_t key = random.below(keys);
                own[node].keys.add(key);
                if (key == 0 && node != NodeIndex())
                    targets.insert(node);
            }
            PerNode<std::vector<Branching>> forests(graph.size());
            const std::size_t trees = 1 + random.below(5);
            for (std::size_t tree = 0; tree < trees; ++tree)
                addTree(forests, graph, own, random);

            PerNode<BestRoute> nodes(graph.size());
            std::vector<Flight> flights;
            std::vector<std::uint64_t> ends;
            std::size_t sendings = 0;
            const auto carryOut = [&](NodeIndex self, const BestRoute::Reaction& reaction) {
                sendings += reaction.onward ? 1 : 0;
                for (const Lead& lead : reaction.onward ? reaction.onward->recipients : std::vector<Lead>())
                    flights.push_back({self, lead.node, false, reaction.onward->encode()});
                if (reaction.echo && reaction.echo->first == noNode)
                    ends.push_back(found == targets ? reaction.echo->second.targets : noPath);
                else if (reaction.echo)
                    flights.push_back({self, reaction.echo->first, true, reaction.echo->second.encode()});
            };
            carryOut({}, nodes[{}].onSearch(forests[{}], {}, {0}, {{}, noNode, Trees::first(trees)}));
            while (!flights.empty()) {
                std::swap(flights[random.below(static_cast<std::uint32_t>(flights.size()))], flights.back());
                const Flight flight = flights.back();
                // Some arrive twice.
                if (random.chance(0.9))
                    flights.pop_back();
                if (flight.isEcho) {
                    carryOut(flight.to, nodes[flight.to].onEcho(flight.from, Echo::decode(flight.bytes)));
                    continue;
                }
                const Search search = Search::decode(flight.bytes);
                const PathVector path = search.path();
                QVERIFY(path.back() == flight.from);
                QVERIFY(std::ranges::adjacent_find(path, [&](NodeIndex a, NodeIndex b) {
                            return std::ranges::count(graph[a], b) == 0;
                        }) == path.end());
                if (targets.contains(flight.to))
                    found.insert(flight.to);
                const Trees climbs = std::ranges::find(search.recipients, flight.to, &Lead::node)->climbs;
                carryOut(flight.to,
                         nodes[flight.to].onSearch(forests[flight.to], search, {0},
                                                   {flight.to, flight.from, climbs, targets.contains(flight.to)}));
            }
            QCOMPARE(ends, std::vector<std::uint64_t>{targets.size()});
            QVERIFY(sendings <= graph.size() * (trees + 1));
            allFound += targets.size();
        }
        QVERIFY(allFound > 3000);
    }

    void gpsrEndsAtTheNearestNode_data() {
        QTest::addColumn<QString>("topology");
        QTest::newRow("sparse") << "kind = 'random', nodes = 80, degree = 6";
        QTest::newRow("clusters") << "kind = 'clusters', nodes = 80, degree = 10";
        QTest::newRow("grid") << "kind = 'grid', spacing = 10";
    }

    void gpsrEndsAtTheNearestNode() {
        QFETCH(QString, topology);
        int roundFaces = 0;
        for (int seed = 1; seed <= 10; ++seed) {
            const auto setup = setUp("topology = {" + topology.toStdString() + "}\nseed = " + std::to_string(seed));
            const Nodes& nodes = setup->topology().nodes;
            const PerNode<std::uint32_t> components = Connectivity(setup->topology().links).components();
            const auto located = [&](NodeIndex node) { return Located{node, Spot::of(nodes.positions[node])}; };
            for (const NodeIndex from : nodes.indices()) {
                Bearing bearing{hashedSpot(raw(from), Extent::of(nodes.positions))};
                NodeIndex at = from;
                for (NodeIndex sender = noNode, next = from; next != noNode;) {
                    QVERIFY(bearing.hops < 1000);
                    std::vector<Located> neighbours;
                    std::ranges::transform(setup->topology().links.from(next), std::back_inserter(neighbours),
                                           [&](const Link& link) { return located(link.to); });
                    at = next;
                    next = nextHop(bearing, located(at), neighbours, std::exchange(sender, at));
                }
                const auto apart = [&](NodeIndex node) {
                    return components[node] != components[from]
                               ? 1e18
                               : std::hypot(located(node).at.x - bearing.goal.x, located(node).at.y - bearing.goal.y);
                };
                QCOMPARE(apart(at), apart(std::ranges::min(nodes.indices(), {}, apart)));
                roundFaces += bearing.perimeter ? 1 : 0;
            }
        }
        QVERIFY(roundFaces > 0);
    }

    void summariesAreBoundedAndNeverMiss() {
        Random random(1, Stream::Layout);
        int ruledOut = 0;
        for (int round = 0; round < 200; ++round) {
            const SubtreeSummary blank{.mostBoxes = static_cast<std::uint8_t>(1 + random.below(4)), .isPlanar = true};
            SubtreeSummary whole = blank;
            std::vector<Box> points;
            for (int node = 0; node < 30; ++node) {
                const Value x = 100 * random.normal(), y = random.unit();
                SubtreeSummary own = blank, read = blank;
                own.hasTargets = true;
                own.add(points.emplace_back(Box{x, x, y, y}));
                own.merge(whole);
                Bytes bytes;
                ByteWriter out(bytes);
                own.write(out);
                ByteReader in(bytes);
                read.read(in);
                whole = read;
            }
            QVERIFY(whole.boxes.size() <= blank.mostBoxes);
            for (const Box& point : points)
                QVERIFY(whole.mayHave({{}, {point}}));
            ruledOut += whole.mayHave({{}, {{0, 0, 2, 3}}}) ? 0 : 1;
        }
        QCOMPARE(ruledOut, 200);
    }

    void commonHopsAreWrittenOnce() {
        const auto path = [](std::initializer_list<std::uint32_t> nodes) {
            PathVector made;
            std::ranges::transform(nodes, std::back_inserter(made), [](std::uint32_t node) { return NodeIndex{node}; });
            return made;
        };
        const std::vector<PathVector> paths{{}, path({1, 2, 3, 4}), path({1, 2, 3, 4, 5}), path({1, 2, 6})};
        Bytes bytes;
        ByteWriter out(bytes);
        writePaths(out, paths);
        QCOMPARE(bytes.size(), 6U + 7U);
        std::vector<PathVector> read;
        ByteReader in(bytes);
        readPaths(in, read);
        QVERIFY(read == paths);
        QVERIFY(withoutLoops(path({1, 2, 3, 2, 4, 1, 5})) == path({1, 5}));
    }
};

QTEST_GUILESS_MAIN(RoutingTest)
#include "routing_test.moc"
