#include "strategies/substrate/substrate.h"

#include "net/energy.h"
#include "routing/neighbourhood.h"
#include "strategies/substrate/query.h"

#include <fmt/format.h>

namespace motelens {
namespace {

using substrate::Placement;
using substrate::Query;
using KeyKind = Query::Key::Kind;

/// Searches take turns, so their time grows with the square of the network's size.
constexpr std::size_t mostNodes = 100'000;
/// Set-up leaves time for a tree this deep. Under a deeper one, readings go to the sink until the round is over.
constexpr std::size_t deepestInSetUp = 1000;

/// What a node with eight neighbours needs before it has any pair.
std::size_t fixedBytes(const Query& query, const MoteConfig& config) {
    constexpr std::size_t neighbours = 8;
    constexpr std::size_t childrenInEachTree = 3;
    SubtreeSummary summary = query.blankSummary(config);
    summary.boxes.resize(query.key.kind == KeyKind::Equality ? 0 : summary.mostBoxes);
    return (query.placement == Placement::Sink ? 0 : neighbours * (neighbours + 1) * addressBytes) +
           query.trees(config) * childrenInEachTree * (addressBytes + summary.memory()) +
           static_cast<std::size_t>(query.retention(config).count() + 1) * (query.tuples.size() + 1);
}

std::string explain(const Query& query, const Plan& plan, const MoteConfig& config) {
    const std::string key = plan.describe(query.key.values[Side::Second].front());
    const std::string summaries =
        query.key.kind == KeyKind::Equality   ? "a Bloom filter of " + key
        : query.key.kind == KeyKind::Distance ? "rectangles round their nodes"
        : query.key.kind == KeyKind::None
            ? "whether they have a node of the second side"
            : (config.substrate.ranges == RangeSummary::Interval ? "the interval of " : "a histogram of ") + key;
    const std::size_t trees = query.narrow ? 1 : query.trees(config);
    const std::string search =
        fmt::format("Each node of {} searches {} for its partners. Subtrees are summarised by\n{}.\n",
                    plan.scan(Side::First).alias, trees == 1 ? "the tree" : fmt::format("{} trees", trees), summaries);
    const std::string results = "A reading that is part of a row goes on to the sink, once.\n";
    switch (query.placement) {
    case Placement::Hashed:
        return fmt::format("Readings go by GPSR to the node nearest to the hash of {}, and are joined there.\n", key) +
               results;
    case Placement::Sink:
        return search + "Only nodes that have a partner send their readings, and the sink joins them.\n";
    case Placement::Nearer:
        return search + "A pair is joined at the end that is nearer the sink. " + results;
    default:
        return search +
               fmt::format("A pair is joined at its node of {}. ",
                           plan.scan(query.placement == Placement::First ? Side::First : Side::Second).alias) +
               results;
    }
}

std::variant<NetworkPlan, std::string> planJoin(const Scenario& scenario, const Plan& plan, const MoteConfig& config,
                                                Placement placement) {
    const Join* join = plan.join();
    if (!join || join->window.empty())
        return join ? "the join's window is empty" : "the query has no join";
    if (config.nodeCount > mostNodes)
        return fmt::format("the network has over {} nodes", mostNodes);
    auto query = std::make_shared<Query>();
    pushSelections(*query, plan);
    query->twoWay = placement != Placement::Sink;
    query->window = join->window;
    query->placement = placement;
    std::vector<Expr> fixed, changing;
    std::ranges::partition_copy(join->predicates, std::back_inserter(fixed), std::back_inserter(changing),
                                [&](const Expr& test) { return plan.isStatic(test); });
    query->staticJoin = Expr::allOf(fixed);
    query->dynamicJoin = Expr::allOf(changing);
    query->derive(plan.schema());

    if (fixed.empty() && std::ranges::all_of(query->staticSelections, &Expr::isConstant))
        return "nothing static tells which nodes are pairs";
    const bool canHash = query->key.kind == KeyKind::Equality && plan.schema().hasPositions;
    if (placement == Placement::Hashed && !canHash)
        return planJoin(scenario, plan, config, Placement::Sink);
    query->narrow = query->key.kind == KeyKind::Distance && query->key.radius < 1.001 * scenario.radio.range.count();

    const std::size_t needed = fixedBytes(*query, config);
    const Round longest(config, 0, Time(), static_cast<std::uint32_t>(std::min(config.nodeCount, deepestInSetUp)),
                        query->trees(config));
    return NetworkPlan{.query = query,
                       .tableBytes = needed,
                       .description = explain(*query, plan, config),
                       .waveName = "Results",
                       .setUpTime = longest.end().time_since_epoch() + config.hop,
                       .spreadName = "Dissemination"};
}

} // namespace

Strategy baseStrategy() {
    return {"base", "Nodes that have a partner send to the sink, which joins",
            [](const Scenario& scenario, const Plan& plan, const MoteConfig& config) {
                return planJoin(scenario, plan, config, Placement::Sink);
            },
            blank<Query>};
}

Strategy ghtStrategy() {
    return {"ght", "Pairs meet at the node nearest to the hash of their key",
            [](const Scenario& scenario, const Plan& plan, const MoteConfig& config) {
                return planJoin(scenario, plan, config, Placement::Hashed);
            },
            blank<Query>};
}

Strategy innetStrategy() {
    return {"innet", "Pairs find each other over several trees, and join at one end",
            [](const Scenario& scenario, const Plan& plan, const MoteConfig& config) {
                return planJoin(scenario, plan, config, static_cast<Placement>(scenario.substrate.joinAt));
            },
            blank<Query>};
}

} // namespace motelens
