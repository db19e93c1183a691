#include "strategies/auto/join_points.h"

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 128;
/// Beyond this, its static attributes are not static enough to place it by.
constexpr std::size_t mostRoles = 12;

/// The standard error of the members' rates taken together, as a share of them.
double relativeError(std::span<const Member> members, double epochs) {
    double readings = 0;
    double variance = 0;
    for (const Member& member : members) {
        const double rate = member.fanout.hops() > 0 ? member.rate : 0;
        readings += rate * epochs;
        variance += rate * (1 - rate) * epochs;
    }
    return readings > 0 ? std::sqrt(variance) / readings : 0;
}

/// Of the matches that a sample's readings have, those whose other reading is in the sample too.
double shareOfMatchesSeen(TimeWindow window, double epochs) {
    double seen = 0;
    for (Epochs apart = window.least; apart <= window.most; apart += Epochs(1))
        seen += std::max(epochs - std::abs(static_cast<double>(apart.count())), 0.0);
    return std::max(seen, 1.0) / epochs / static_cast<double>((window.most - window.least).count() + 1);
}

} // namespace

std::vector<NodeId> JoinPoints::note(const Seen& reading) {
    if (gaveUp_ || reading.sides.none())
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
        for (auto& [id, known] : sources_) {
            if (id == reading.id || std::ranges::none_of(known.roles, pairsWith))
                continue;
            source.partners[id].add(Sides::only(side));
            known.partners[reading.id].add(Sides::only(other(side)));
            if (const NodeId joined = known.group; joined != source.group) {
                for (auto& [member, each] : sources_)
                    each.group = each.group == joined ? source.group : each.group;
            }
        }
    }
    gaveUp_ = sources_.size() > mostSources || source.roles.size() > mostRoles;
    std::vector<NodeId> group;
    for (auto each = sources_.begin(); isNew && each != sources_.end(); ++each) {
        if (gaveUp_ || each->second.group == source.group)
            group.push_back(each->first);
    }
    if (gaveUp_)
        sources_.clear();
    return group;
}

Placement JoinPoints::place(const Sample& sample, CostModel& model, PlacingRules rules) const {
    if (gaveUp_)
        return {};
    std::map<NodeId, SourceGroup> groups;
    for (const auto& [id, source] : sources_) {
        Sides sides;
        for (const auto& [side, box] : source.roles)
            sides.add(Sides::only(side));
        groups.try_emplace(source.group, *space_, model, sample).first->second.add(id, sides, source.partners);
    }
    for (std::size_t wave = 0; wave < sample.size(); ++wave) {
        for (const Seen& reading : sample[wave]->readings)
            groups.at(sources_.at(reading.id).group).add(reading, wave);
    }
    std::vector<Member> members;
    SourceGroup::Waves waves(sample.size());
    for (auto& [name, group] : groups) {
        const std::vector<Member> own = cheapestMembers(group, model, avoided_, rules);
        rules.mostStops -= stopsIn(own);
        group.addUplinks(own, waves);
        members.insert(members.end(), own.begin(), own.end());
    }
    const auto epochs = static_cast<double>(sample.epochs().count());
    const Load routes = routesOf(members, model, rules);
    Load whole = model.emptyLoad();
    whole.add(routes, epochs);
    for (const std::vector<NodeIndex>& origins : waves)
        model.addWave(origins, whole);
    const Cost rate = model.rateOf(whole);
    const double onRoutes = model.rateOf(routes).frames;
    const double more = onRoutes * relativeError(members, epochs) +
                        (rate.frames - onRoutes) * (1 / std::sqrt(shareOfMatchesSeen(space_->window(), epochs)) - 1);
    return {std::move(members), rate, rate.frames > 0 ? more / rate.frames : 0};
}

} // namespace motelens::adaptive
