#include "io/network_edits.h"

#include "io/network_tables.h"
#include "model/generators.h"

#include <fmt/format.h>
#include <set>
#include <unordered_set>

namespace motelens::edits {
namespace {

/// Positions are kept to the millimetre, which keeps them short in the file and on the air.
constexpr double finest = 0.001;

bool joins(const std::pair<NodeId, NodeId>& link, NodeId a, NodeId b) {
    return link == std::pair(a, b) || link == std::pair(b, a);
}

void dropEmptyEvents(Scenario& scenario) {
    std::erase_if(scenario.events, [](const ScriptedEvent& event) { return event == ScriptedEvent{event.epoch}; });
}

void spare(Scenario& scenario, NodeId sink) {
    for (ScriptedEvent& event : scenario.events) {
        std::erase(event.fail, sink);
        std::erase(event.recover, sink);
    }
    dropEmptyEvents(scenario);
}

/// Takes each item out of `opposite` in that epoch's events or, if it is not there, adds it to `own`. Items with one
/// key are the same.
template <class List, class Key>
void schedule(Scenario& scenario, Epoch epoch, List ScriptedEvent::*own, List ScriptedEvent::*opposite,
              const List& items, Key keyOf) {
    std::set<typename List::value_type> wanted, settled;
    std::ranges::transform(items, std::inserter(wanted, wanted.end()), keyOf);
    for (ScriptedEvent& event : scenario.events) {
        if (event.epoch != epoch)
            continue;
        std::ranges::transform(event.*own, std::inserter(settled, settled.end()), keyOf);
        std::ranges::transform(event.*opposite, std::inserter(settled, settled.end()), keyOf);
        std::erase_if(event.*opposite, [&](const auto& item) { return wanted.contains(keyOf(item)); });
    }
    const auto alike = std::ranges::find_if(
        scenario.events, [&](const ScriptedEvent& event) { return event.epoch == epoch && !(event.*own).empty(); });
    List& list = (alike == scenario.events.end() ? scenario.events.emplace_back(ScriptedEvent{epoch}) : *alike).*own;
    std::ranges::copy_if(items, std::back_inserter(list),
                         [&](const auto& item) { return settled.insert(keyOf(item)).second; });
    dropEmptyEvents(scenario);
}

void copyNode(Nodes& to, const Nodes& from, NodeIndex node, bool withLabel) {
    for (const StaticAttribute& attribute : from.attributes) {
        auto own =
            std::ranges::find_if(to.attributes, [&](const auto& each) { return sameName(each.name, attribute.name); });
        if (own == to.attributes.end())
            own = to.attributes.insert(own, {attribute.name, PerNode<Value>(to.size(), null)});
        own->values.back() = attribute.values[node];
    }
    if (withLabel && !from.labels.empty()) {
        to.labels.resize(to.size());
        to.labels.back() = from.labels[node];
    }
}

} // namespace

void setNodes(Scenario& scenario, const Nodes& nodes) {
    TopologySettings& topology = scenario.topology;
    topology = {.links = topology.links,
                .nodeTable = nodeTableText(nodes),
                .linkTable = topology.linkTable,
                .removed = topology.removed,
                .added = topology.added,
                .sink = topology.sink};
    const auto gone = [&](NodeId id) { return !nodes.find(id); };
    const auto linkGone = [&](const std::pair<NodeId, NodeId>& link) { return gone(link.first) || gone(link.second); };
    if (topology.sink && gone(*topology.sink))
        topology.sink.reset();
    std::erase_if(topology.removed, linkGone);
    std::erase_if(topology.added, linkGone);
    for (TableSettings& table : scenario.tables) {
        if (table.nodes)
            std::erase_if(*table.nodes, gone);
    }
    for (ScriptedEvent& event : scenario.events) {
        std::erase_if(event.fail, gone);
        std::erase_if(event.nodes, gone);
        std::erase_if(event.recover, gone);
        std::erase_if(event.cut, linkGone);
        std::erase_if(event.restore, linkGone);
    }
    spare(scenario, topology.sink.value_or(nodes.ids.front()));
}

void dropReplacedSources(const Scenario& before, Scenario& after) {
    TopologySettings& topology = after.topology;
    const auto replaces = [](const std::string& was, const std::string& now, std::string& other) {
        if (now != was && !now.empty())
            other.clear();
        return now != was && !now.empty();
    };
    if (topology.kind && topology.kind != before.topology.kind) {
        topology.file = topology.links = topology.nodeTable = topology.linkTable = {};
        topology.removed = topology.added = {};
    }
    if (replaces(before.topology.file, topology.file, topology.nodeTable) ||
        replaces(before.topology.nodeTable, topology.nodeTable, topology.file))
        topology.kind.reset();
    if (!replaces(before.topology.links, topology.links, topology.linkTable))
        replaces(before.topology.linkTable, topology.linkTable, topology.links);
    if (!replaces(before.data.file, after.data.file, after.data.table))
        replaces(before.data.table, after.data.table, after.data.file);
}

void spellOutAttributes(Scenario& scenario) {
    if (scenario.attributes.empty() && !scenario.data.hasTrace() && !scenario.workload.selection)
        scenario.attributes = usualAttributes();
}

Position snapped(Position at, std::optional<Metres> step) {
    const double resolution = step ? step->count() : finest;
    return {roundedTo(at.x, resolution), roundedTo(at.y, resolution), at.z};
}

NodeId addNode(Nodes& nodes, Position at) {
    nodes.ids.push_back(NodeId{nodes.ids.empty() ? 0 : raw(nodes.ids.back()) + 1});
    nodes.positions.push_back(at);
    nodes.placed = true;
    if (!nodes.labels.empty())
        nodes.labels.emplace_back();
    for (StaticAttribute& attribute : nodes.attributes)
        attribute.values.push_back(null);
    return nodes.ids.back();
}

void moveNodes(Nodes& nodes, const NodeIds& ids, double dx, double dy) {
    nodes.placed = true;
    for (const NodeId id : ids) {
        if (const auto node = nodes.find(id)) {
            Position& at = nodes.positions[*node];
            at = snapped({at.x + dx, at.y + dy, at.z}, std::nullopt);
        }
    }
}

Nodes subset(const Nodes& nodes, const NodeIds& ids, bool keep) {
    const std::unordered_set<NodeId> named(ids.begin(), ids.end());
    Nodes result;
    for (const NodeIndex node : nodes.indices()) {
        if (named.contains(nodes.ids[node]) != keep)
            continue;
        addNode(result, nodes.positions[node]);
        result.ids.back() = nodes.ids[node];
        copyNode(result, nodes, node, true);
    }
    result.placed = nodes.placed || keep;
    return result;
}

NodeIds pasteNodes(Nodes& nodes, const Nodes& copied, double dx, double dy) {
    NodeIds ids;
    for (const NodeIndex node : copied.indices()) {
        const Position& at = copied.positions[node];
        ids.push_back(addNode(nodes, snapped({at.x + dx, at.y + dy, at.z}, std::nullopt)));
        copyNode(nodes, copied, node, false);
    }
    return ids;
}

void setSink(Scenario& scenario, NodeId id) {
    scenario.topology.sink = id;
    spare(scenario, id);
}

void toggleLink(Scenario& scenario, NodeId a, NodeId b, bool linked) {
    TopologySettings& topology = scenario.topology;
    const auto matches = [&](const auto& link) { return joins(link, a, b); };
    if (std::erase_if(linked ? topology.added : topology.removed, matches) == 0)
        (linked ? topology.removed : topology.added).emplace_back(a, b);
    for (ScriptedEvent& event : scenario.events) {
        std::erase_if(event.cut, matches);
        std::erase_if(event.restore, matches);
    }
    dropEmptyEvents(scenario);
}

void setMembership(Scenario& scenario, const std::string& table, const NodeIds& ids, bool member, const Nodes& nodes) {
    auto found =
        std::ranges::find_if(scenario.tables, [&](const TableSettings& each) { return sameName(each.name, table); });
    if (found == scenario.tables.end())
        found = scenario.tables.insert(found, {table, NodeIds()});
    NodeIds before = found->nodes.value_or(nodes.ids);
    NodeIds change = ids;
    std::ranges::sort(before);
    std::ranges::sort(change);
    NodeIds& after = found->nodes.emplace();
    if (member)
        std::ranges::set_union(before, change, std::back_inserter(after));
    else
        std::ranges::set_difference(before, change, std::back_inserter(after));
}

void setAlive(Scenario& scenario, Epoch epoch, const NodeIds& ids, bool alive) {
    schedule(scenario, epoch, alive ? &ScriptedEvent::recover : &ScriptedEvent::fail,
             alive ? &ScriptedEvent::fail : &ScriptedEvent::recover, ids, std::identity());
}

void setLinkWorking(Scenario& scenario, Epoch epoch, NodeId a, NodeId b, bool working) {
    schedule(scenario, epoch, working ? &ScriptedEvent::restore : &ScriptedEvent::cut,
             working ? &ScriptedEvent::cut : &ScriptedEvent::restore, NodePairs{{a, b}},
             [](const auto& link) { return std::pair<NodeId, NodeId>(std::minmax(link.first, link.second)); });
}

std::string eventLabel(const ScriptedEvent& event) {
    Names parts;
    for (const auto& [verb, ids] : {std::pair("fail", &event.fail), {"recover", &event.recover}}) {
        if (!ids->empty())
            parts.push_back(ids->size() == 1 ? fmt::format("{} {}", verb, raw(ids->front()))
                                             : fmt::format("{} {} nodes", verb, ids->size()));
    }
    for (const auto& [verb, links] : {std::pair("cut", &event.cut), {"restore", &event.restore}}) {
        if (!links->empty())
            parts.push_back(links->size() == 1 ? fmt::format("{} {}\u2013{}", verb, raw(links->front().first),
                                                             raw(links->front().second))
                                               : fmt::format("{} {} links", verb, links->size()));
    }
    for (const auto& [applies, words] : {std::pair(!event.failRegion.empty(), "fail region"),
                                         {!event.recoverRegion.empty(), "recover region"},
                                         {!event.query.empty(), "new query"},
                                         {event.start && event.query.empty(), "start query"},
                                         {event.stop, "stop query"}}) {
        if (applies)
            parts.emplace_back(words);
    }
    if (!event.attribute.empty())
        parts.push_back(fmt::format("{} {:+g}", event.attribute, event.amplitude));
    if (!event.change.empty())
        parts.push_back(fmt::format("{} = {:g}", event.change, event.value));
    return parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", "));
}

} // namespace motelens::edits
