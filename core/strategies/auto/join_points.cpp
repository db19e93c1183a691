#include "strategies/auto/join_points.h"

#include <deque>

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 256;

constexpr std::size_t mostMembers = 64;
constexpr std::uint32_t longestRoute = 16;

} // namespace

/// For each node within reach, its hops from the start and the node before it.
struct JoinPoints::Ways : std::map<NodeIndex, std::pair<std::uint32_t, NodeIndex>> {};

std::vector<NodeId> JoinPoints::note(const Seen& reading) {
    if (gaveUp_)
        return {};
    Source& source = sources_.try_emplace(reading.id, Source{.group = reading.id}).first->second;
    bool isNew = false;
    for (const Side side : bothSides) {
        const std::pair role(side, space_->anyReadingOf(side, reading.points[side]));
        if (!reading.sides.has(side) || std::ranges::count(source.roles, role) > 0)
            continue;
        isNew = true;
        source.roles.push_back(role);
        const auto pairsWith = [&](const std::pair<Side, Box>& theirs) {
            return theirs.first != side &&
                   space_->mayJoin(side == Side::First ? PerSide<Box>{{role.second, theirs.second}}
                                                       : PerSide<Box>{{theirs.second, role.second}});
        };
        for (const auto& [id, known] : sources_) {
            if (const NodeId joined = known.group;
                joined != source.group && std::ranges::any_of(known.roles, pairsWith)) {
                for (auto& [member, each] : sources_)
                    each.group = each.group == joined ? source.group : each.group;
            }
        }
    }
    gaveUp_ = sources_.size() > mostSources || source.roles.size() > largestGroup;
    std::vector<NodeId> group;
    for (auto each = sources_.begin(); isNew && each != sources_.end(); ++each) {
        if (gaveUp_ || each->second.group == source.group)
            group.push_back(each->first);
    }
    if (gaveUp_)
        sources_.clear();
    return group;
}

JoinPoints::Ways JoinPoints::waysFrom(NodeIndex start, const CostModel& model) const {
    Ways ways;
    ways[start] = {0, start};
    for (std::deque<NodeIndex> queue{start}; !queue.empty(); queue.pop_front()) {
        const std::uint32_t hops = ways[queue.front()].first + 1;
        for (const NodeIndex next : model.neighboursOf(queue.front())) {
            if (hops <= longestRoute && next != model.sink() && !avoided_.contains(next) &&
                ways.try_emplace(next, hops, queue.front()).second)
                queue.push_back(next);
        }
    }
    return ways;
}

void JoinPoints::findMatches(std::vector<Entry>& entries) const {
    const auto epochOf = [](const Entry& entry) { return entry.reading->epoch; };
    std::ranges::stable_sort(entries, {}, epochOf);
    const TimeWindow window = space_->window();
    for (Entry& first : entries) {
        const Seen& own = *first.reading;
        for (auto second = std::ranges::lower_bound(entries, own.epoch + window.least, {}, epochOf);
             own.sides.has(Side::First) && second != entries.end() && epochOf(*second) <= own.epoch + window.most;
             ++second) {
            if (second->reading->sides.has(Side::Second) && !(first.isMatched && second->isMatched) &&
                space_->mayJoin(
                    {{Box::around(own.points[Side::First]), Box::around(second->reading->points[Side::Second])}}))
                first.isMatched = second->isMatched = true;
        }
    }
}

/// Nothing if the sink is the cheaper place, even with no other traffic to share frames with.
std::vector<Member> JoinPoints::bestPoint(const std::vector<NodeId>& group, const std::vector<Entry>& entries,
                                          std::size_t waves, CostModel& model) const {
    std::vector<NodeIndex> nodes;
    std::vector<Ways> ways;
    for (const NodeId id : group) {
        nodes.push_back(model.nodeWith(id));
        if (nodes.back() == noNode || avoided_.contains(nodes.back()))
            return {};
        ways.push_back(waysFrom(nodes.back(), model));
    }
    std::vector<std::vector<NodeIndex>> origins(waves);
    std::vector<std::size_t> matches(waves);
    for (const Entry& entry : entries) {
        origins[entry.wave].push_back(entry.node);
        matches[entry.wave] += entry.isMatched ? 1 : 0;
    }
    Load atSink = model.emptyLoad();
    atSink.epochs = 1;
    // Frames for one hop, from the join point and from each member.
    double upwards = 0;
    std::vector<double> counts(group.size());
    for (std::size_t wave = 0; wave < waves; ++wave) {
        model.addWave(origins[wave], atSink);
        upwards += model.framesFor(matches[wave]);
        for (std::size_t member = 0; member < group.size(); ++member)
            counts[member] +=
                model.framesFor(static_cast<std::size_t>(std::ranges::count(origins[wave], nodes[member])));
    }
    double least = model.rateOf(atSink).frames;
    NodeIndex best = noNode;
    for (const auto& [point, way] : ways.front()) {
        const std::optional<std::uint32_t> depth = model.depthOf(point);
        double frames = depth ? upwards * *depth : least;
        for (std::size_t member = 0; member < group.size(); ++member)
            frames += ways[member].contains(point) ? counts[member] * ways[member].at(point).first : least;
        if (frames < least) {
            least = frames;
            best = point;
        }
    }
    std::vector<Member> members;
    for (std::size_t index = 0; best != noNode && index < group.size(); ++index) {
        Member& member = members.emplace_back(Member{{best}});
        while (ways[index].at(member.node()).first > 0)
            member.route.insert(member.route.begin(), ways[index].at(member.node()).second);
        for (const auto& [side, box] : sources_.at(group[index]).roles)
            member.sides.add(Sides::only(side));
    }
    return members;
}

Placement JoinPoints::place(const Sample& sample, CostModel& model) const {
    std::map<NodeId, std::vector<NodeId>> groups;
    for (const auto& [id, source] : sources_)
        groups[source.group].push_back(id);
    std::erase_if(groups, [](const auto& group) { return group.second.size() > largestGroup; });
    if (groups.empty())
        return {};
    std::map<NodeId, std::vector<Entry>> byGroup;
    for (std::size_t wave = 0; wave < sample.size(); ++wave) {
        for (const Seen& reading : sample[wave]->readings)
            byGroup[sources_.at(reading.id).group].push_back({&reading, model.nodeWith(reading.id), wave});
    }
    Placement placed{{}, model.emptyLoad(), model.emptyLoad()};
    std::vector<std::vector<NodeIndex>> waves(sample.size());
    for (auto& [name, entries] : byGroup) {
        std::vector<Member> members;
        if (groups.contains(name) && placed.members.size() + groups[name].size() <= mostMembers) {
            findMatches(entries);
            members = bestPoint(groups[name], entries, sample.size(), model);
        }
        std::map<std::pair<const Member*, std::size_t>, std::size_t> parcels;
        for (const Entry& entry : entries) {
            const auto member = std::ranges::find(members, entry.node, &Member::node);
            if (member != members.end())
                ++parcels[{&*member, entry.wave}];
            if (member == members.end() || entry.isMatched)
                waves[entry.wave].push_back(member == members.end() ? entry.node : member->route.back());
        }
        for (const auto& [sent, readings] : parcels)
            model.addRoute(sent.first->route, readings, placed.whole);
        placed.members.insert(placed.members.end(), members.begin(), members.end());
    }
    const auto epochs = static_cast<double>(sample.epochs().count());
    placed.routes.add(placed.whole, 1 / epochs);
    for (const std::vector<NodeIndex>& origins : waves)
        model.addWave(origins, placed.whole);
    placed.whole.epochs = epochs;
    return placed;
}

} // namespace motelens::adaptive
