#include "strategies/auto/join_points.h"

#include <deque>

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 256;

constexpr std::size_t mostMembers = 64;
constexpr std::uint32_t longestRoute = 16;

/// Calls `visit(first, end)` for each epoch's part of readings that are in order of epoch.
template <class Visit>
void forEachEpoch(const std::vector<const Seen*>& readings, Visit visit) {
    for (std::size_t first = 0, end = 0; first < readings.size(); first = end) {
        while (end < readings.size() && readings[end]->epoch == readings[first]->epoch)
            ++end;
        visit(first, end);
    }
}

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

std::vector<bool> JoinPoints::matchesAmong(const std::vector<const Seen*>& readings) const {
    std::vector<bool> matches(readings.size());
    const TimeWindow window = space_->window();
    for (std::size_t first = 0; first < readings.size(); ++first) {
        const Seen& own = *readings[first];
        const auto start = std::ranges::lower_bound(readings, own.epoch + window.least, {}, &Seen::epoch);
        for (auto second = static_cast<std::size_t>(start - readings.begin());
             own.sides.has(Side::First) && second < readings.size() &&
             readings[second]->epoch <= own.epoch + window.most;
             ++second) {
            if (readings[second]->sides.has(Side::Second) && !(matches[first] && matches[second]) &&
                space_->mayJoin(
                    {{Box::around(own.points[Side::First]), Box::around(readings[second]->points[Side::Second])}}))
                matches[first] = matches[second] = true;
        }
    }
    return matches;
}

/// Nothing if the sink is the cheaper place, even with no other traffic to share frames with.
std::vector<Member> JoinPoints::bestPoint(const std::vector<NodeId>& group, const std::vector<const Seen*>& readings,
                                          const std::vector<bool>& matches, CostModel& model) const {
    Load atSink = model.emptyLoad();
    atSink.epochs = 1;
    double epochsWithRows = 0;
    forEachEpoch(readings, [&](std::size_t first, std::size_t end) {
        std::vector<NodeIndex> origins;
        bool anyMatch = false;
        for (std::size_t index = first; index < end; ++index) {
            origins.push_back(model.nodeWith(readings[index]->id));
            anyMatch |= matches[index];
        }
        model.addWave(origins, atSink);
        epochsWithRows += anyMatch ? 1 : 0;
    });
    std::vector<Ways> ways;
    std::vector<double> counts;
    for (const NodeId id : group) {
        if (model.nodeWith(id) == noNode || avoided_.contains(model.nodeWith(id)))
            return {};
        ways.push_back(waysFrom(model.nodeWith(id), model));
        counts.push_back(static_cast<double>(std::ranges::count(readings, id, &Seen::id)));
    }
    double least = model.rateOf(atSink).frames;
    NodeIndex best = noNode;
    for (const auto& [point, way] : ways.front()) {
        const std::optional<std::uint32_t> depth = model.depthOf(point);
        double frames = depth ? epochsWithRows * *depth : least;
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
    std::map<NodeId, std::vector<const Seen*>> byGroup;
    for (const auto& haul : sample) {
        for (const Seen& reading : haul->readings)
            byGroup[sources_.at(reading.id).group].push_back(&reading);
    }
    Placement placed{{}, model.emptyLoad(), model.emptyLoad()};
    const auto epochs = static_cast<double>(sample.epochs().count());
    std::map<Epoch, std::vector<NodeIndex>> waves;
    for (auto& [name, readings] : byGroup) {
        std::ranges::stable_sort(readings, {}, &Seen::epoch);
        const bool fits = groups.contains(name) && placed.members.size() + groups[name].size() <= mostMembers;
        const std::vector<bool> matches = fits ? matchesAmong(readings) : std::vector<bool>();
        const std::vector<Member> members =
            fits ? bestPoint(groups[name], readings, matches, model) : std::vector<Member>();
        for (std::size_t index = 0; index < readings.size(); ++index) {
            const NodeIndex origin = model.nodeWith(readings[index]->id);
            const auto member = std::ranges::find(members, origin, &Member::node);
            if (member != members.end())
                model.addRoute(member->route, 1 / epochs, placed.routes);
            if (member == members.end() || matches[index])
                waves[readings[index]->epoch].push_back(member == members.end() ? origin : member->route.back());
        }
        placed.members.insert(placed.members.end(), members.begin(), members.end());
    }
    for (const auto& [epoch, origins] : waves)
        model.addWave(origins, placed.whole);
    placed.whole.add(placed.routes, epochs);
    placed.whole.epochs = epochs;
    return placed;
}

} // namespace motelens::adaptive
