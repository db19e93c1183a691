#include "strategies/auto/join_points.h"

#include <deque>
#include <numeric>

namespace motelens::adaptive {

namespace {

constexpr std::size_t mostSources = 128;
constexpr std::size_t mostMembers = 192;
constexpr std::uint32_t longestRoute = 16;

/// For each node within reach, its hops from the start and the node before it.
using Ways = std::map<NodeIndex, std::pair<std::uint32_t, NodeIndex>>;

/// Whose readings climb the tree in each wave.
using Waves = std::vector<std::vector<NodeIndex>>;

} // namespace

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
        for (auto& [id, known] : sources_) {
            if (id == reading.id || std::ranges::none_of(known.roles, pairsWith))
                continue;
            source.partners.insert(id);
            known.partners.insert(reading.id);
            if (const NodeId joined = known.group; joined != source.group) {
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

/// One group's readings in the sample, and the ways of joining them.
class JoinPoints::Group {
public:
    Group(const JoinPoints& all, CostModel& model, std::size_t waves) : all_(all), model_(model), waves_(waves) {}

    void add(NodeId id) { ids_.push_back(id); }
    void add(const Seen& reading, std::size_t wave) {
        entries_.push_back({&reading, model_.nodeWith(reading.id), wave});
    }

    /// Nothing if the sink is the cheapest place, even with no other traffic to share frames with.
    std::vector<Member> cheapest() {
        const auto isCrowded = [this](NodeId id) { return partnersOf(id).size() >= largestGroup; };
        if (entries_.empty() || std::ranges::any_of(ids_, isCrowded))
            return {};
        findMatches();
        for (const NodeId id : ids_) {
            if (const NodeIndex node = model_.nodeWith(id); node != noNode && !all_.avoided_.contains(node))
                senders_[id] = {waysFrom(node), framesOf([id](const Entry& entry) { return entry.reading->id == id; })};
        }
        std::vector<Member> best;
        double least = framesWith(best);
        for (const std::vector<Member>& members : {onePoint(), manyPoints()}) {
            if (const double frames = framesWith(members); frames < least) {
                least = frames;
                best = members;
            }
        }
        return best;
    }

    void addTraffic(const std::vector<Member>& members, Load& routes, Waves& waves) const {
        std::map<std::pair<NodeIndex, std::size_t>, std::size_t> readings;
        for (const Entry& entry : entries_) {
            ++readings[{entry.node, entry.wave}];
            bool goesItself = true;
            for (const Member& member : members) {
                if (member.node() != entry.node)
                    continue;
                goesItself = member.alsoToSink;
                if (entry.isMatched)
                    waves[entry.wave].push_back(member.route.back());
            }
            if (goesItself)
                waves[entry.wave].push_back(entry.node);
        }
        for (const Member& member : members) {
            for (auto sent = readings.lower_bound({member.node(), 0});
                 sent != readings.end() && sent->first.first == member.node(); ++sent)
                model_.addRoute(member.route, sent->second, routes);
        }
    }

private:
    struct Entry {
        const Seen* reading;
        NodeIndex node;
        std::size_t wave;
        bool isMatched = false;
    };

    struct Sender {
        Ways ways;
        /// For one hop of all its readings.
        double frames = 0;
    };

    const std::set<NodeId>& partnersOf(NodeId id) const { return all_.sources_.at(id).partners; }

    template <class Test>
    double framesOf(Test counts) const {
        std::vector<std::size_t> readings(waves_);
        for (const Entry& entry : entries_)
            readings[entry.wave] += counts(entry) ? 1 : 0;
        return std::accumulate(readings.begin(), readings.end(), 0.0,
                               [this](double sum, std::size_t each) { return sum + model_.framesFor(each); });
    }

    double framesWith(const std::vector<Member>& members) const {
        Load load = model_.emptyLoad();
        load.epochs = 1;
        Waves waves(waves_);
        addTraffic(members, load, waves);
        for (const std::vector<NodeIndex>& origins : waves)
            model_.addWave(origins, load);
        return model_.rateOf(load).frames;
    }

    Ways waysFrom(NodeIndex start) const {
        Ways ways{{start, {0, start}}};
        for (std::deque<NodeIndex> queue{start}; !queue.empty(); queue.pop_front()) {
            const std::uint32_t hops = ways[queue.front()].first + 1;
            for (const NodeIndex next : model_.neighboursOf(queue.front())) {
                if (hops <= longestRoute && next != model_.sink() && !all_.avoided_.contains(next) &&
                    ways.try_emplace(next, hops, queue.front()).second)
                    queue.push_back(next);
            }
        }
        return ways;
    }

    void findMatches() {
        const auto epochOf = [](const Entry& entry) { return entry.reading->epoch; };
        std::ranges::stable_sort(entries_, {}, epochOf);
        const TimeWindow window = all_.space_->window();
        for (Entry& first : entries_) {
            const Seen& own = *first.reading;
            const std::set<NodeId>& partners = partnersOf(own.id);
            for (auto second = std::ranges::lower_bound(entries_, own.epoch + window.least, {}, epochOf);
                 own.sides.has(Side::First) && second != entries_.end() && epochOf(*second) <= own.epoch + window.most;
                 ++second) {
                const Seen& theirs = *second->reading;
                if (theirs.sides.has(Side::Second) && !(first.isMatched && second->isMatched) &&
                    (theirs.id == own.id || partners.contains(theirs.id)) &&
                    all_.space_->mayJoin(
                        {{Box::around(own.points[Side::First]), Box::around(theirs.points[Side::Second])}}))
                    first.isMatched = second->isMatched = true;
            }
        }
    }

    /// Infinite where it knows no way.
    double framesBetween(NodeId id, NodeIndex point) const {
        const auto sender = senders_.find(id);
        return sender != senders_.end() && sender->second.ways.contains(point)
                   ? sender->second.frames * sender->second.ways.at(point).first
                   : std::numeric_limits<double>::infinity();
    }

    Member memberOf(NodeId id, NodeIndex point) const {
        Member member{{point}};
        for (const Ways& ways = senders_.at(id).ways; ways.at(member.node()).first > 0;)
            member.route.insert(member.route.begin(), ways.at(member.node()).second);
        for (const auto& [side, box] : all_.sources_.at(id).roles)
            member.sides.add(Sides::only(side));
        return member;
    }

    /// Any node may serve the whole group.
    std::vector<Member> onePoint() const {
        if (ids_.size() > largestGroup || senders_.size() < ids_.size())
            return {};
        const double upwards = framesOf([](const Entry& entry) { return entry.isMatched; });
        double least = std::numeric_limits<double>::infinity();
        NodeIndex best = noNode;
        for (const auto& [point, way] : senders_.begin()->second.ways) {
            const std::optional<std::uint32_t> depth = model_.depthOf(point);
            double frames = depth ? upwards * *depth : least;
            for (const NodeId id : ids_)
                frames += framesBetween(id, point);
            if (frames < least) {
                least = frames;
                best = point;
            }
        }
        std::vector<Member> members;
        for (const NodeId id : best == noNode ? std::span<const NodeId>() : ids_)
            members.push_back(memberOf(id, best));
        return members;
    }

    /// Sources serve their own partners. Next is always the one that takes the fewest frames for each pair that it
    /// adds, which also draws a rare reading to a frequent one. Pairs that none can serve meet at the sink.
    std::vector<Member> manyPoints() const {
        std::set<std::pair<NodeId, NodeId>> open;
        for (const NodeId id : ids_) {
            for (const NodeId partner : partnersOf(id))
                open.emplace(id, partner);
        }
        std::vector<Member> members;
        while (true) {
            std::vector<NodeId> best;
            double leastEach = std::numeric_limits<double>::infinity();
            for (const auto& [centre, sender] : senders_) {
                std::vector<NodeId> star{centre};
                double frames = 0;
                double pairs = 0;
                for (const NodeId partner : partnersOf(centre)) {
                    const double more = framesBetween(partner, model_.nodeWith(centre));
                    if (!open.contains({centre, partner}) || std::isinf(more))
                        continue;
                    frames += more;
                    pairs += static_cast<double>(std::ranges::count_if(star, [&](NodeId id) {
                        return open.contains({id, partner});
                    }));
                    star.push_back(partner);
                }
                if (pairs > 0 && frames / pairs < leastEach) {
                    leastEach = frames / pairs;
                    best = star;
                }
            }
            if (best.empty())
                break;
            for (const NodeId id : best) {
                members.push_back(memberOf(id, model_.nodeWith(best.front())));
                for (const NodeId partner : best)
                    open.erase({id, partner});
            }
        }
        for (const auto& [id, partner] : open) {
            for (Member& member : members)
                member.alsoToSink |= member.node() == model_.nodeWith(id);
        }
        return members;
    }

    const JoinPoints& all_;
    CostModel& model_;
    std::size_t waves_;
    std::vector<NodeId> ids_;
    std::vector<Entry> entries_;
    std::map<NodeId, Sender> senders_;
};

Placement JoinPoints::place(const Sample& sample, CostModel& model) const {
    if (gaveUp_)
        return {};
    std::map<NodeId, Group> groups;
    for (const auto& [id, source] : sources_)
        groups.try_emplace(source.group, *this, model, sample.size()).first->second.add(id);
    for (std::size_t wave = 0; wave < sample.size(); ++wave) {
        for (const Seen& reading : sample[wave]->readings)
            groups.at(sources_.at(reading.id).group).add(reading, wave);
    }
    Placement placed{{}, model.emptyLoad(), model.emptyLoad()};
    Waves waves(sample.size());
    for (auto& [name, group] : groups) {
        std::vector<Member> members = group.cheapest();
        if (placed.members.size() + members.size() > mostMembers)
            members.clear();
        group.addTraffic(members, placed.whole, waves);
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
