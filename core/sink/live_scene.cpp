#include "sink/live_scene.h"

#include "run/summary.h"

#include <fmt/format.h>

#include <set>

namespace motelens::sink {
namespace {

constexpr EpochPoint always(-std::numeric_limits<double>::infinity());
constexpr EpochPoint packetInSight(0.6);
constexpr std::size_t mostPacketsLookedAt = 2000;

std::size_t placeOf(const Names& columns, const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
}

} // namespace

auto LiveScene::recent(EpochPoint since) const {
    const auto after = [this](EpochPoint point) {
        return std::ranges::upper_bound(journal.entries(), point, {}, &Journal::Entry::heard);
    };
    return std::ranges::subrange(after(since), after(clock)) | std::views::reverse;
}

void LiveScene::averageColumn(std::size_t column, EpochPoint since, PerNode<float>& values) const {
    const Nodes& nodes = setup->topology().nodes;
    PerNode<std::pair<double, double>> sums(nodes.size());
    for (const Journal::Entry& entry : recent(since)) {
        if (const auto node = nodes.find(entry.node); node && !isNull(entry[column]))
            sums[*node] = {sums[*node].first + entry[column], sums[*node].second + 1};
    }
    std::ranges::transform(sums, values.begin(), [](const auto& sum) {
        return static_cast<float>(sum.second == 0 ? null : sum.first / sum.second);
    });
}

Heat LiveScene::heatOf(const HeatChoice& choice, const Tallies& earlier) const {
    const Nodes& nodes = setup->topology().nodes;
    const std::size_t column = placeOf(journal.columns(), choice.sensor);
    const std::string span =
        choice.last ? "last " + counted(static_cast<std::uint64_t>(choice.last->count()), "epoch") : "so far";
    Heat heat{PerNode<float>(nodes.size())};
    const auto fill = [&](std::string title, auto valueOf) {
        heat.title = std::move(title);
        for (const NodeIndex node : nodes.indices())
            heat.values[node] =
                static_cast<float>(valueOf(tallies[nodes.ids[node]], earlier[nodes.ids[node]], nodes.ids[node]));
    };
    using Node = const Tallies::Node&;
    if (choice.measure == Measure::Sent) {
        fill("Messages sent or relayed, " + span,
             [](Node now, Node before, NodeId) { return now.carried - before.carried; });
    } else if (choice.measure == Measure::Received) {
        fill("Messages heard, " + span, [](Node now, Node before, NodeId) { return now.messages - before.messages; });
    } else if (choice.measure == Measure::Missed) {
        fill("Messages lost (%), " + span, [](Node now, Node before, NodeId) {
            const auto lost = static_cast<double>(now.lost - before.lost);
            return now.messages == before.messages
                       ? null
                       : 100 * lost / (lost + static_cast<double>(now.messages - before.messages));
        });
    } else if (choice.measure == Measure::Depth) {
        fill("Depth in the tree (hops)",
             [this](Node now, Node, NodeId id) { return now.parent ? tallies.depthOf(id) : null; });
    } else if (choice.measure != Measure::Sensor || column == journal.columns().size()) {
        return {};
    } else if (choice.last == Epochs(1)) {
        fill(choice.sensor + ", latest",
             [column](Node now, Node, NodeId) { return column < now.values.size() ? now.values[column] : null; });
    } else {
        heat.title = fmt::format("{}, mean {}", choice.sensor,
                                 choice.last               ? "of the " + span
                                 : journal.latestEvicted() ? "of the latest readings"
                                                           : span);
        averageColumn(column, choice.last ? clock - EpochPoint(static_cast<double>(choice.last->count())) : always,
                      heat.values);
    }
    setRange(heat, choice.measure < Measure::Energy);
    if (choice.surface)
        heat.surface = interpolate(nodes, heat.values);
    return heat;
}

NetworkView LiveScene::view(const HeatChoice& heat, const Tallies& earlier) const {
    const Topology& topology = setup->topology();
    const Nodes& nodes = topology.nodes;
    NetworkView view{setup};
    view.states.resize(nodes.size(), NodeState::OnTree);
    std::uint64_t heard = 0, messages = 0, lost = 0;
    for (const NodeIndex node : nodes.indices()) {
        const Tallies::Node& tally = tallies[nodes.ids[node]];
        const NodeIndex parent = tally.parent ? nodes.find(*tally.parent).value_or(noNode) : noNode;
        view.parents.push_back(parent == node ? noNode : parent);
        view.presence.push_back(driven || (node == topology.sink && tally.messages == 0) ? 1 : tally.presence(clock));
        heard += tally.messages > 0 ? 1 : 0;
        messages += tally.messages;
        lost += tally.lost;
    }
    std::set<NodeIndex> drawn;
    for (const Journal::Entry& entry : recent(clock - packetInSight) | std::views::take(mostPacketsLookedAt)) {
        const auto node = nodes.find(entry.node);
        if (node && node != topology.sink && drawn.insert(*node).second)
            view.packets.push_back({*node, view.parents[*node], Traffic::Data});
    }
    view.heat = heatOf(heat, earlier);
    view.sentence = fmt::format("{} from {}{}.", counted(messages, "message"), counted(heard, "node"),
                                lost == 0 ? "" : fmt::format("; their counters show {} lost", grouped(lost)));
    return view;
}

std::vector<StateTable> LiveScene::inspect(NodeId id) const {
    const Tallies::Node& tally = tallies[id];
    const Topology& topology = setup->topology();
    StateTable facts{fmt::format("Node {}{}", raw(id), id == topology.nodes.ids[topology.sink] ? " (the sink)" : "")};
    if (tally.parent.value_or(id) != id)
        facts.rows.push_back(
            {"State", fmt::format("depth {}, under node {}", tallies.depthOf(id), raw(*tally.parent))});
    facts.rows.push_back({"Messages", fmt::format("{} heard, {} lost", grouped(tally.messages), grouped(tally.lost))});
    facts.rows.push_back({"Relayed", grouped(tally.carried - tally.messages)});
    facts.rows.push_back(
        {"Last heard", tally.messages == 0
                           ? "never"
                           : spanText(setup->scenario.period * (clock - tally.lastHeard).count()) + " ago"});
    StateTable latest{"Latest values"};
    for (std::size_t column = 0; column < tally.values.size(); ++column) {
        if (!isNull(tally.values[column]))
            latest.rows.push_back({journal.columns()[column], fmt::format("{:.6g}", tally.values[column])});
    }
    return {facts, latest};
}

std::vector<Strip> LiveScene::strips(const std::string& attribute, NodeIds ids) const {
    constexpr std::size_t mostStrips = 8;
    constexpr std::size_t mostPoints = 200;
    if (ids.empty())
        std::ranges::copy_if(setup->topology().nodes.ids, std::back_inserter(ids),
                             [this](NodeId id) { return tallies[id].messages > 0; });
    std::vector<Strip> strips;
    for (const NodeId id : ids | std::views::take(mostStrips))
        strips.push_back({id});
    const std::size_t column = placeOf(journal.columns(), attribute);
    for (const Journal::Entry& entry : recent(always)) {
        const auto strip = std::ranges::find(strips, entry.node, &Strip::node);
        if (strip == strips.end() || entry.isRepeat || isNull(entry[column]))
            continue;
        if (strip->values.size() == mostPoints)
            break;
        strip->epochs.push_back(pointOf(entry.epoch).count());
        strip->values.push_back(entry[column]);
    }
    return strips;
}

} // namespace motelens::sink
