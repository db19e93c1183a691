#include "strategies/auto/auto.h"

#include "query/join_key.h"
#include "strategies/auto/opening.h"
#include "strategies/auto/sink_task.h"
#include "strategies/shipping/shipping.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace motelens {

namespace {

using namespace adaptive;

/// What a node needs beside the query's tables, mostly for its neighbours and the query itself.
constexpr std::size_t reservedBytes = 256;
/// For a call, as it is kept for children that missed it and while it is in force.
constexpr std::size_t callBytes = 20;
/// For a stop on the way to a join point: in the orders, in their renewal, and at its node.
constexpr std::size_t stopBytes = 6;

bool pairsNodeWithItself(const Expr& predicate) {
    const auto isId = [](const Expr& arg) { return arg.op == Op::Column && arg.column == column::id; };
    return predicate.op == Op::Equal && std::ranges::all_of(predicate.args, isId);
}

/// Selections' columns would cost more bits than the two that say which were passed.
void sendOnlyWhatIsRead(Query& query, const Plan& plan) {
    std::set<ColumnIndex> columns;
    for (const Side side : bothSides)
        std::ranges::copy(plan.columnsAfterSelection(side), std::inserter(columns, columns.end()));
    query.tuples = TupleFormat(plan.schema(), {columns.begin(), columns.end()}, true);
}

std::size_t tableBytes(const Query& query, Epochs length) {
    return static_cast<std::size_t>(length.count()) * (query.tuples.size() + 1);
}

/// Returns the lines for `explain`.
std::string prepareJoin(Query& query, Briefing& briefing, const Plan& plan, const MoteConfig& config,
                        std::size_t room) {
    const AutoSettings& settings = briefing.settings;
    const Join& join = *plan.join();
    const JoinSpace space(plan, settings.uses(Idea::Tighten));
    std::string text;
    for (const Side side : bothSides) {
        std::vector<Expr> tests = plan.scan(side).selection;
        for (const Expr& implied : space.implied(side)) {
            tests.push_back(implied);
            text += fmt::format("Only readings with {} can join, so nodes test that too.\n", plan.describe(implied));
        }

        query.selections[raw(side)] = Expr::allOf(std::move(tests));
    }
    query.window = join.window;
    if (join.window.empty())
        return text;
    if (settings.uses(Idea::InPlace) && std::ranges::any_of(join.predicates, pairsNodeWithItself) &&
        tableBytes(query, join.window.reach() + Epochs(1)) <= room) {
        query.match = Expr::allOf(equalitiesFirst(join.predicates));
        query.joinsInPlace = true;
        return text + "A reading can join only its own node's, so each node joins its own and sends those that are in "
                      "a row.\n";
    }
    const Epochs kept = query.tableLength(config);
    const std::size_t perCall =
        callBytes * static_cast<std::size_t>((kept + join.window.reach()).count() / query.hold.count() + 1);
    if (room < tableBytes(query, kept) + 2 * perCall)
        return text + "The motes have no room to keep readings back, so the only plan is to collect.\n";
    briefing.mostCalls = (room - tableBytes(query, kept)) / perCall - 1;
    query.twoWay = true;
    query.dimensions = {{space.dimensions(Side::First), space.dimensions(Side::Second)}};
    const auto picksNodes = [&](Side side) {
        return std::ranges::any_of(plan.scan(side).selection, std::bind_front(&Plan::isStatic, &plan));
    };
    const std::size_t tables =
        tableBytes(query, kept + (join.window.reach() + query.hold + Epochs(2)) * PlacingRules::smallGroup) +
        2 * perCall;
    if (settings.uses(Idea::Points) && (space.hasStaticPairs() || std::ranges::all_of(bothSides, picksNodes)) &&
        tables <= room) {
        query.match = Expr::allOf(equalitiesFirst(join.predicates));
        query.introducing = Introducing::Neighbours;
        query.announcing = eitherSide;
        PlacingRules& rules = briefing.placing.emplace();
        rules.multicasts = settings.uses(Idea::Multicast);
        rules.mostStops = std::min(rules.mostStops, (room - tables) / stopBytes);
        if (config.memory)
            rules.mostSenders = PlacingRules::smallGroup;
    }
    for (const Side side : bothSides) {
        if (settings.uses(Idea::Aim) && !briefing.isLossy && (space.hasStaticPairs() || picksNodes(side)))
            briefing.aimed.add(Sides::only(side));
    }
    query.announcing.add(briefing.aimed);
    if (!briefing.aimed.none())
        text += "Calls for quiet readings may be aimed at the nodes whose static attributes fit.\n";
    briefing.space = space;
    return text + "The sink starts by collecting, prices the other plans on what comes, and turns to the cheapest.\n";
}

std::string describeCarriage(const Query& query) {
    std::string text;
    if (query.hold > Epochs(1))
        text += fmt::format("Data waits for a wave every {} epochs, to fill frames.\n", query.hold.count());
    if (query.densePartials)
        text += "Partial aggregates are coded densely.\n";
    else if (query.isDense)
        text += fmt::format("Tuples are coded densely: at most {} bits each, and fewer where they share a frame.\n",
                            query.dense->recordBits());
    return text;
}

std::variant<NetworkPlan, std::string> planAuto(const Scenario& scenario, const Plan& plan, const MoteConfig& config) {
    const auto query = std::make_shared<Query>();
    const auto briefing = std::make_shared<Briefing>(Briefing{scenario.planner, Prices::of(scenario), query});
    briefing->isLossy = isLossy(scenario, config);
    std::string text = pushDown(*query, plan);
    if (plan.join() && config.merge && scenario.planner.uses(Idea::Dense))
        sendOnlyWhatIsRead(*query, plan);
    query->introducing = query->aggregator ? Introducing::Nothing : Introducing::Parent;
    query->carryCheaply(scenario, config);

    // Half of a mote's memory may go to data that waits, its children's leftovers aside.
    std::size_t room = config.memory ? *config.memory - std::min(*config.memory, reservedBytes)
                                     : std::numeric_limits<std::size_t>::max();
    const std::size_t waiting = query->aggregator ? config.payload : query->tuples.size();
    query->hold = std::max(
        Epochs(1),
        Epochs(static_cast<std::int64_t>(std::min(room / 2 / waiting, static_cast<std::size_t>(query->hold.count())))));
    room -= std::min(room, waiting * static_cast<std::size_t>(query->hold.count()));
    if (plan.join())
        text += prepareJoin(*query, *briefing, plan, config, room);
    query->prepareBundles(config);

    NetworkPlan network{query};
    if (!query->aggregator)
        network.sinkTask = SinkTask(briefing, config);
    // Where every node sends a reading each epoch, frames are shared anyway, and gathering only makes them overflow.
    const bool sendsAll = !plan.join() && !plan.aggregate() && plan.scan(Side::First).selection.empty();
    if (scenario.planner.uses(Idea::Shape))
        network.shape = scenario.planner.objective != Objective::Frames ? TreeShape::Spread
                        : sendsAll                                      ? TreeShape::Plain
                                                                        : TreeShape::Gathered;
    network.description = text + describeCarriage(*query);
    return network;
}

} // namespace

Strategy autoStrategy() {
    return {"auto",       "The cheapest exact plan, chosen as the query runs", planAuto, blank<Query>, nullptr,
            chooseOpening};
}

} // namespace motelens
