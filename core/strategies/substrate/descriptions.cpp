#include "routing/best_route.h"
#include "strategies/substrate/layers.h"
#include "strategies/substrate/node_task.h"

#include <fmt/format.h>

namespace motelens::substrate {

using Role = Pairing::Role;

std::string describe(const Notice& notice, const std::string& name) {
    switch (notice.kind) {
    case Notice::Kind::Open:
        return name + " does not know its partners, so they must send to the sink";
    case Notice::Kind::Lost:
        return name + " cannot be reached, so its pairs are joined at the sink";
    case Notice::Kind::All:
        return "too many pairs are broken, so all are joined at the sink for now";
    case Notice::Kind::Crowded:
        return "there are too many pairs to keep, so all are joined at the sink";
    case Notice::Kind::Begin:
        return "the pairs are to be found again";
    default:
        return "the query is over";
    }
}

std::string Query::describeBulletin(ByteView bulletin, const MoteConfig&) const {
    return describe(Notice::decode(bulletin), "a node");
}

std::string Query::describeMessage(MessageKind kind, ByteView message, const Topology& topology) const {
    constexpr std::array topics{"a greeting",
                                "the list of its neighbours",
                                "a beacon of a further tree",
                                "word of the next root",
                                "word that the summaries are whole",
                                "word that its part of a search is done",
                                "a reply to a search",
                                "the chosen path",
                                "its consent",
                                "a claim to a key",
                                "the grant of a key",
                                "a request for a way round",
                                "word of a dead end",
                                "a ring search for a way round",
                                "a way round",
                                "a notice for all nodes"};
    if (kind == MessageKind::Summary)
        return message.size() > 2 ? fmt::format("its summary in tree {}", message[1] + 1)
                                  : "word that it has another parent";
    if (kind == MessageKind::Search) {
        const Search search = Search::decode(message);
        Names names;
        for (const Lead& lead : search.recipients)
            names.push_back(topology.nameOf(lead.node) + (lead.climbs.bits == 0 ? " (down)" : " (up)"));
        return fmt::format("the search of {}, for {}", topology.nameOf(search.id.initiator), listed(names, "and"));
    }
    if (kind != MessageKind::Routed)
        return topics.at(message.front());
    Parcel parcel;
    parcel.decode(message);
    if (parcel.bearing)
        return fmt::format("{} for {}{}", parcel.isTuple ? "a tuple" : "a key",
                           parcel.addressee == noNode ? "its home" : topology.nameOf(parcel.addressee),
                           parcel.bearing->perimeter ? ", round a face," : "");
    return parcel.paths.size() == 1 ? "a tuple for a join point"
                                    : fmt::format("a tuple for {} join points", parcel.paths.size());
}

Bytes Query::tuplesIn(MessageKind kind, ByteView message) const {
    Parcel parcel;
    if (kind == MessageKind::Routed)
        parcel.decode(message);
    return parcel.isTuple ? Bytes(parcel.payload.begin(), parcel.payload.end()) : Bytes();
}

std::vector<std::pair<std::string, std::string>> Query::remarksOn(const NamedCounts& counts) const {
    const auto count = [&](const std::string& name) {
        return counts.contains("substrate." + name) ? counts.at("substrate." + name) : 0;
    };
    if (count("crowded") > 0)
        return {{"Pairs", fmt::format("joined at the sink, since a node has over {} partners", Pairs::mostPartners)}};
    std::string text = fmt::format("{} found, {} joined in the network", count("pairs"), count("pairs_in_network"));
    if (count("pairs_without_room") > 0)
        text += fmt::format("; {} are joined at the sink, since they do not fit the nodes' memory",
                            count("pairs_without_room"));
    if (count("open_nodes") > 0)
        text += fmt::format("; {} nodes send all to the sink", count("open_nodes"));
    if (count("repairs") > 0)
        text += fmt::format("; {} of {} broken paths mended", count("repairs_made"), count("repairs"));
    return {{"Pairs", text}};
}

void NodeTask::countPairs(NamedCounts& counts) const {
    if (state_ == State::Ended)
        return;
    counts["substrate.pairs"] += pairs_.begun;
    counts["substrate.pairs_without_room"] += pairs_.unfit;
    counts["substrate.open_nodes"] += state_ == State::Joining ? 0 : 1;
    counts["substrate.pairs_in_network"] +=
        pairs_.homed + (pairs_.joinsInPlace && query_->usesPaths() && state_ == State::Joining ? 1 : 0);
    for (const Pairing& pairing : pairs_.agreed) {
        counts["substrate.pairs_in_network"] += pairing.role == Role::Joins ? 1 : 0;
        counts["substrate.path_hops"] += pairing.role == Role::Joins ? pairing.path.size() - 1 : 0;
    }
}

NamedCounts NodeTask::counts() const {
    NamedCounts counts = pastCounts_;
    countPairs(counts);
    counts["substrate.tuples_received"] = received_;
    counts["substrate.repairs"] = forwarder_.repairsBegun();
    counts["substrate.repairs_made"] = forwarder_.repairsMade();
    counts["substrate.repair_frames"] = forwarder_.repairer().framesSent();
    if (initiation_)
        initiation_->count(counts);
    if (registrar_)
        registrar_->count(counts);
    return counts;
}

void NodeTask::describe(std::vector<StateTable>& tables, const MoteConfig&, const PerNode<NodeId>& ids,
                        Epoch now) const {
    constexpr std::array states{"finding its pairs", "joining", "open: it may have partners that it does not know of",
                                "ended"};
    constexpr std::array shipped{"only what joins", "every reading of the first side",
                                 "every reading of the second side", "every selected reading"};
    const auto name = [&](NodeIndex node) { return std::to_string(raw(ids[node])); };
    tables.push_back(
        {"Join", {}, {{"State", states.at(raw(state_))}, {"To the sink", shipped.at(shippedSides(now).bits)}}});
    StateTable pairs{"Pairs", {query_->placement == Placement::Hashed ? "home" : "partner", "joined", "path"}};
    for (const Pairing& pairing : pairs_.agreed) {
        Names hops;
        std::ranges::transform(pairing.path, std::back_inserter(hops), name);
        pairs.rows.push_back({name(pairing.partner),
                              pairing.role == Role::Joins   ? "here"
                              : pairing.role == Role::Sends ? "there"
                                                            : "undecided",
                              fmt::format("{}", fmt::join(hops, " "))});
    }
    if (!pairs.rows.empty())
        tables.push_back(std::move(pairs));
    for (const Branching& tree : forest_.trees()) {
        if (!tree.depth)
            continue;
        StateTable& table = tables.emplace_back(StateTable{
            fmt::format("Tree {}: {}", &tree - forest_.trees().data() + 1,
                        tree.parent == noNode ? (tree.depth == 0U ? "the root" : "no parent")
                                              : fmt::format("depth {}, under {}", *tree.depth, name(tree.parent)))});
        for (const Branching::Child& child : tree.children)
            table.rows.push_back({"child " + name(child.node), child.summary.text()});
    }
    tables.push_back(window_.describe());
}

void NodeTask::draw(Sketch& sketch, NodeIndex self) const {
    using Style = Sketch::Style;
    const auto add = [&](const Sketch::Layer& layer, Style style, const PathVector& nodes, std::string text = {}) {
        sketch.shapes.push_back({&layer, style, {nodes.begin(), nodes.end()}, std::move(text)});
    };
    for (std::size_t tree = 1; tree < forest_.trees().size(); ++tree) {
        if (const Branching& place = forest_.trees()[tree]; place.parent != noNode)
            add(layers::treeLayers.at(tree - 1), Style::Path, {self, place.parent});
        else if (place.depth == 0U)
            add(layers::roots, Style::Tag, {self}, fmt::format("root {}", tree + 1));
    }
    for (const Pairing& pairing : pairs_.agreed) {
        for (const PathVector& path : pairing.found)
            add(layers::searchPaths, Style::DashedPath, path);
        if (pairing.role == Role::Sends)
            pairing.spot ? add(layers::homeLines, Style::DashedPath, {self, pairing.partner})
                         : add(layers::joinPaths, Style::Path, pairing.path);
    }
    if (pairs_.homed > 0 || std::ranges::count(pairs_.agreed, Role::Joins, &Pairing::role) > 0)
        add(layers::joinPoints, Style::Ring, {self});
    for (const PathVector& path : forwarder_.mendedPaths(self))
        add(layers::mendedPaths, Style::DashedPath, path);
}

} // namespace motelens::substrate
