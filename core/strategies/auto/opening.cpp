#include "strategies/auto/opening.h"

#include "strategies/auto/trunk.h"

namespace motelens::adaptive {

namespace {

/// With more sources, a gathered tree saves more than its reports cost.
constexpr std::size_t mostLeanSources = 8;
/// A longer beacon costs as much as the reports and the query's own frames.
constexpr std::size_t mostLeanFrames = 2;
/// A survey takes frames in proportion to nodes times depth, and a trunk saves them in proportion to waves times depth.
constexpr double leastWavesANode = 1.5;
constexpr std::size_t mostSurveyed = 4096;
/// For each node, with the trunk's orders, in a network of a hundred.
constexpr double surveyFrames = 1.8;
constexpr std::size_t shortIds = 1 << 16;

/// What the query's text says of its sources.
struct Census {
    /// For each side, its tests on the id alone.
    std::vector<Expr> idTests;
    /// Whether each side has a test on static attributes, and whether some side has one on more than the id.
    bool picksNodes = true;
    bool picksByPlace = false;
    bool isSteady = false;

    Census(const Query& query, const Schema& schema) {
        for (const Expr& selection : query.selections) {
            std::vector<Expr> tests = conjunctsOf(selection);
            isSteady |= std::erase_if(tests, [&](const Expr& test) { return !isStatic(test, schema); }) == 0;
            picksNodes &= !std::ranges::all_of(tests, &Expr::isConstant);
            picksByPlace |= std::erase_if(tests, [](const Expr& test) {
                                bool readsMore = false;
                                test.forEachColumn([&](const Expr& read) { readsMore |= read.column != column::id; });
                                return readsMore;
                            }) > 0;
            idTests.push_back(Expr::allOf(std::move(tests)));
        }
    }

    /// How many ids below `end` pass.
    std::size_t idsBelow(std::size_t end) const {
        std::vector<Value> row(raw(column::id) + 1U);
        std::size_t count = 0;
        for (std::size_t id = 0; id < end; ++id) {
            row[raw(column::id)] = static_cast<Value>(id);
            count += std::ranges::any_of(idTests, [&](const Expr& test) { return holds(test, row); }) ? 1 : 0;
        }
        return count;
    }
};

std::size_t bytesOf(const NodeQuery& query, const MoteConfig& config) {
    Bytes bulletin(1);
    ByteWriter out(bulletin);
    query.write(out, config, query.wave.treeDepth());
    return bulletin.size();
}

std::size_t beaconFrames(const NodeQuery& query, const MoteConfig& config) {
    const Bytes bulletin(bytesOf(query, config) + 1);
    // Of a node in the middle of a square field, since larger numbers take more bytes.
    const auto depth = static_cast<std::uint32_t>(std::sqrt(config.nodeCount) / 2);
    const Beacon beacon{Route{depth, std::uint64_t{depth} * NeighbourTable::hopCost},
                        static_cast<NodeIndex>(config.nodeCount / 2), 1, bulletin};
    return frame::fragmentOf(beacon.encode(), config.payload, 0).count;
}

/// One relay may have to hold every site, each with as many links as a node can remember.
bool canSurvey(const MoteConfig& config) {
    const std::size_t siteBytes = (1 + NeighbourTable::capacity) * bitsFor(config.nodeCount - 1) / 8 + 3;
    return config.nodeCount <= mostSurveyed && config.nodeCount * siteBytes <= config.memory.value_or(SIZE_MAX) / 2;
}

void setOpening(Query& query, TreeShape shape, const Scenario& scenario, const MoteConfig& config, Epochs length) {
    const Census census(query, config.schema);
    // Hops are the wrong measure of lossy links, and a contended channel needs the tree's depth for its slots.
    if (scenario.planner.objective != Objective::Frames || isLossy(scenario, config) || query.selections.empty() ||
        !census.picksNodes)
        return;
    // The sink is not told the ids. They mostly count up from 0 or 1.
    const std::size_t usual = census.idsBelow(config.nodeCount + 1);
    const std::size_t sources = usual > 0 ? usual : census.idsBelow(shortIds);
    const double waves = static_cast<double>(length.count()) / static_cast<double>(query.hold.count()) *
                         (census.isSteady ? 1 : assumedChance);
    const bool isLong = waves >= leastWavesANode * static_cast<double>(config.nodeCount);
    const bool mayShare = scenario.planner.uses(Idea::Trunk) && shape == TreeShape::Gathered && config.merge &&
                          !query.joinsInPlace && canSurvey(config) &&
                          (suitsTrunk(sources, query, config) || (census.picksByPlace && sources > 2));
    // With no trunk to come, a long run gains more from a gathered tree.
    const bool mayBeLean = scenario.planner.uses(Idea::Lean) && sources <= mostLeanSources &&
                           beaconFrames(query, config) <= mostLeanFrames && (mayShare || sources < 2 || !isLong);
    // The sink sees how often each source sends only in a plain selection.
    const bool canWait = mayBeLean && query.selections.size() == 1 && !query.aggregator;
    if (mayShare && (census.isSteady || !canWait) && isLong)
        query.opening = Opening::Survey;
    else if (mayBeLean)
        query.opening = Opening::Lean;
    if (mayShare && canWait && query.opening == Opening::Lean)
        query.namedSources = sources;
}

} // namespace

bool isLossy(const Scenario& scenario, const MoteConfig& config) {
    return config.contended || scenario.radio.loss > 0 || scenario.radio.propagation != Propagation::Disk ||
           !scenario.topology.links.empty() || !scenario.topology.linkTable.empty();
}

double setUpFrames(const NodeQuery& query, const MoteConfig& config, const CostModel& model) {
    const auto nodes = static_cast<double>(config.nodeCount);
    if (query.opening != Opening::TreeFirst)
        return nodes * (static_cast<double>(beaconFrames(query, config)) +
                        (query.opening == Opening::Survey ? surveyFrames : 0));
    // A beacon from every node, and a report from all but the sink.
    return model.bulletinFrames(bytesOf(query, config)) * model.relays() + (query.number == 0 ? 2 * nodes - 1 : 0);
}

void chooseOpening(NetworkPlan& network, const Scenario& scenario, const MoteConfig& config, Epochs length) {
    auto& query = static_cast<Query&>(*network.query);
    setOpening(query, network.shape, scenario, config, length);
    if (query.opening == Opening::Lean) {
        network.description +=
            "The query names few nodes, so it goes with the beacons, and nodes report only if asked.\n";
        return;
    }
    if (network.shape != TreeShape::Plain)
        network.description += network.shape == TreeShape::Gathered ? "Nodes gather under few parents.\n"
                                                                    : "Nodes spread evenly over their parents.\n";
    if (query.opening == Opening::Survey)
        network.description +=
            "The query goes with the beacons and nodes report their links, so that the sources can share a trunk.\n";
}

} // namespace motelens::adaptive
