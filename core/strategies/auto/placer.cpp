#include "strategies/auto/placer.h"

#include <deque>
#include <queue>
#include <unordered_map>

namespace motelens::adaptive {

namespace {

constexpr std::uint32_t longestWay = 16;
constexpr std::array someSides{Sides::only(Side::First), Sides::only(Side::Second), eitherSide};
constexpr double infinite = std::numeric_limits<double>::infinity();
/// A source that sends more often than this can hardly cost more than it seems to.
constexpr double steadyRate = 0.9;

/// The shortest ways to one node: for each node within reach, its hops and the next node on its way.
using Ways = std::unordered_map<NodeIndex, std::pair<std::uint32_t, NodeIndex>>;
/// A node whose readings on the first side may join another's on the second.
using Pair = std::pair<NodeId, NodeId>;
using Members = std::map<NodeId, Member>;

Pair pairOf(Side side, NodeId id, NodeId partner) {
    return side == Side::First ? Pair(id, partner) : Pair(partner, id);
}

class Placer {
public:
    Placer(const SourceGroup& group, CostModel& model, const std::set<NodeIndex>& avoided, const PlacingRules& rules)
        : group_(group), model_(model), avoided_(avoided), rules_(rules) {
        for (const auto& [id, source] : group.sources()) {
            for (const auto& [partner, sides] : *source.partners) {
                if (sides.has(Side::First))
                    pairs_.emplace(id, partner);
            }
            if (source.node == noNode || avoided.contains(source.node))
                continue;
            senders_[id] = {source.node, waysTo(source.node)};
        }
        for (const Sides sides : someSides) {
            for (const auto& [id, rate] : group.ratesOn(sides)) {
                if (const auto sender = senders_.find(id); sender != senders_.end()) {
                    sender->second.rates.at(sides.bits) = rate;
                    sender->second.frames.at(sides.bits) = model.parcelFrames(rate, rules.hold);
                }
            }
        }
    }

    /// Any node may serve the whole group.
    std::vector<Member> onePoint() const {
        if (senders_.size() > PlacingRules::smallGroup || senders_.size() < group_.sources().size())
            return {};
        const double upwards = group_.framesOfMatches();
        std::pair best(infinite, noNode);
        for (const auto& [point, way] : senders_.begin()->second.ways) {
            const std::optional<std::uint32_t> depth = model_.depthOf(point);
            double frames = depth ? upwards * *depth : infinite;
            for (const auto& [id, sender] : senders_) {
                if (const auto own = sender.ways.find(point); own != sender.ways.end())
                    frames += sender.frames.back() * own->second.first;
                else
                    frames = infinite;
            }
            best = std::min(best, {frames, point});
        }
        if (std::isinf(best.first))
            return {};
        const Ways ways = waysTo(best.second);
        Members members = unplaced({.travelling = eitherSide});
        for (auto& [id, member] : members)
            extend(member, ways);
        return finish(members, {});
    }

    /// Sources serve their partners, who also meet each other there. Next is always the one that takes the fewest
    /// frames for each pair that it adds.
    std::vector<Member> stars() const {
        if (mostPartners() >= PlacingRules::smallGroup)
            return {};
        std::set<Pair> open = pairs_;
        Members members = unplaced({.travelling = eitherSide});
        const auto openBetween = [&](NodeId a, NodeId b) { return open.contains({a, b}) || open.contains({b, a}); };
        while (true) {
            std::vector<NodeId> best;
            double leastEach = infinite;
            for (const auto& [centre, sender] : senders_) {
                std::vector<NodeId> star{centre};
                double frames = 0;
                double pairs = 0;
                for (const auto& [partner, sides] : partnersOf(centre)) {
                    const auto fork = openBetween(centre, partner) && members.contains(partner)
                                          ? forkFor(members.at(partner), sender.ways)
                                          : std::nullopt;
                    if (!fork)
                        continue;
                    frames += senders_.at(partner).frames.back() * fork->sendings;
                    pairs += static_cast<double>(std::ranges::count_if(star, std::bind_front(openBetween, partner)));
                    star.push_back(partner);
                }
                if (pairs > 0 && frames / pairs < leastEach) {
                    leastEach = frames / pairs;
                    best = star;
                }
            }
            if (best.empty())
                return finish(members, open);
            for (const NodeId id : best) {
                extend(members.at(id), senders_.at(best.front()).ways);
                for (const NodeId partner : best)
                    open.erase({id, partner});
            }
        }
    }

    /// Each pair meets at one of its own two nodes. Next to send is always the source, and the side of it, that takes
    /// the fewest frames for each pair that it adds, which draws rare readings to frequent ones. A node that fails
    /// takes only its own pairs with it, so only this placement can do without acknowledgements.
    std::vector<Member> atEnds(bool broadcasts) const {

        std::set<Pair> open = pairs_;
        Members members = unplaced({.meetsOnlyHosts = true, .broadcasts = broadcasts});
        using Bid = std::tuple<double, NodeId, std::uint8_t>;
        std::priority_queue<Bid, std::vector<Bid>, std::greater<>> bids;
        for (auto& [id, member] : members) {
            member.fanout.stops.front().joins = true;
            for (const Sides sides : someSides)
                bids.emplace(0, id, sides.bits);
        }
        // A bid seldom gets better as pairs close, so only the lowest is made afresh.
        while (!bids.empty()) {
            const auto [earlier, id, sides] = bids.top();
            bids.pop();
            Member grown = members.at(id);
            const std::vector<Pair> served = serve(id, {sides}, open, grown);
            if (served.empty())
                continue;
            const double each =
                (framesOf(id, grown) - framesOf(id, members.at(id))) / static_cast<double>(served.size());
            if (!bids.empty() && each > std::get<double>(bids.top())) {
                bids.emplace(each, id, sides);
                continue;
            }
            members.at(id) = std::move(grown);
            for (const Pair& pair : served)
                open.erase(pair);
        }
        return finish(members, open);
    }

    double routeFrames(std::span<const Member> members) const {
        return model_.rateOf(routesOf(members, model_, rules_)).frames;
    }

    double allFrames(std::span<const Member> members) const {
        Load load = model_.emptyLoad();
        load.epochs = static_cast<double>(group_.sample().epochs().count());
        SourceGroup::Waves waves(group_.sample().size());
        group_.addUplinks(members, waves);
        for (const std::vector<NodeIndex>& origins : waves)
            model_.addWave(origins, load);
        return model_.rateOf(load).frames + routeFrames(members);
    }

private:
    struct Sender {
        NodeIndex node{};
        Ways ways;
        /// By the bits of some sides: its readings on them in an epoch, and the frames for one hop of those.
        std::array<double, 4> rates{};
        std::array<double, 4> frames{};
    };

    /// Where a new way leaves a fanout, and how many more times a reading is then sent.
    struct Fork {
        std::uint32_t sendings;
        std::uint32_t hops;
        std::size_t place;

        auto operator<=>(const Fork&) const = default;
    };

    const Partners& partnersOf(NodeId id) const { return *group_.sources().at(id).partners; }

    std::size_t mostPartners() const {
        std::size_t most = 0;
        for (const auto& [id, source] : group_.sources())
            most = std::max(most, source.partners->size());
        return most;
    }

    Ways waysTo(NodeIndex end) const {
        Ways ways{{end, {0, end}}};
        for (std::deque<NodeIndex> queue{end}; !queue.empty(); queue.pop_front()) {
            const std::uint32_t hops = ways[queue.front()].first + 1;
            for (const NodeIndex next : model_.neighboursOf(queue.front())) {
                if (hops <= longestWay && next != model_.sink() && !avoided_.contains(next) &&
                    ways.try_emplace(next, hops, queue.front()).second)
                    queue.push_back(next);
            }
        }
        return ways;
    }

    /// Each sender, like the pattern and with no join point yet.
    Members unplaced(Member pattern) const {
        Members members;
        for (const auto& [id, sender] : senders_) {
            pattern.fanout.stops = {{sender.node}};
            pattern.sides = group_.sources().at(id).sides;
            members.emplace(id, pattern);
        }
        return members;
    }

    std::optional<Fork> forkFor(const Member& member, const Ways& ways) const {
        const std::vector<bool> sends = member.fanout.senders();
        std::optional<Fork> best;
        for (std::size_t place = 0; place < (rules_.multicasts ? sends.size() : 1); ++place) {
            const auto way = ways.find(member.fanout.stops[place].node);
            if (way == ways.end())
                continue;
            const std::uint32_t hops = way->second.first;
            const Fork fork{hops - (member.broadcasts && sends[place] && hops > 0 ? 1 : 0), hops, place};
            best = std::min(best.value_or(fork), fork);
        }
        return best;
    }

    /// Makes the end of the ways one of its join points. False if that is out of reach.
    bool extend(Member& member, const Ways& ways) const {
        const std::optional<Fork> fork = forkFor(member, ways);
        if (!fork)
            return false;
        std::vector<Fanout::Stop>& stops = member.fanout.stops;
        std::size_t place = fork->place;
        for (std::uint32_t hop = 0; hop < fork->hops; ++hop) {
            stops.push_back({ways.at(stops[place].node).second, place});
            place = stops.size() - 1;
        }
        stops[place].joins = true;
        return true;
    }

    /// Takes the member's readings on those sides to their open partners, the nearest first. Returns the pairs served.
    std::vector<Pair> serve(NodeId id, Sides sides, const std::set<Pair>& open, Member& member) const {
        member.travelling.add(sides);
        const Ways& ways = senders_.at(id).ways;
        std::vector<std::tuple<std::uint32_t, NodeId, Side>> wanted;
        for (const auto& [partner, shared] : partnersOf(id)) {
            const auto way = senders_.contains(partner) ? ways.find(senders_.at(partner).node) : ways.end();
            for (const Side side : bothSides) {
                if (way != ways.end() && sides.has(side) && open.contains(pairOf(side, id, partner)))
                    wanted.emplace_back(way->second.first, partner, side);
            }
        }
        std::ranges::sort(wanted);
        std::vector<Pair> served;
        for (const auto& [hops, partner, side] : wanted) {
            const Sender& end = senders_.at(partner);
            if (member.fanout.joinsAt(end.node) || extend(member, end.ways))
                served.push_back(pairOf(side, id, partner));
        }
        return served;
    }

    double framesOf(NodeId id, const Member& member) const {
        const auto sendings = member.broadcasts
                                  ? static_cast<std::size_t>(std::ranges::count(member.fanout.senders(), true))
                                  : member.fanout.hops();
        return senders_.at(id).frames.at(member.travelling.bits) * static_cast<double>(sendings);
    }

    /// Pairs that none could serve meet at the sink.
    std::vector<Member> finish(Members& members, const std::set<Pair>& open) const {
        for (const auto& [first, second] : open) {
            for (const auto& [id, side] : {std::pair(first, Side::First), {second, Side::Second}}) {
                if (const auto member = members.find(id); member != members.end())
                    member->second.toSink.add(Sides::only(side));
            }
        }
        std::vector<Member> placed;
        for (auto& [id, member] : members) {
            member.rate = senders_.at(id).rates.at(member.travelling.bits);
            member.tallies = member.fanout.hops() > 0 && member.rate < steadyRate;
            if (std::ranges::any_of(member.fanout.stops, &Fanout::Stop::joins))
                placed.push_back(std::move(member));
        }
        return placed;
    }

    const SourceGroup& group_;
    CostModel& model_;
    const std::set<NodeIndex>& avoided_;
    const PlacingRules& rules_;
    std::set<Pair> pairs_;
    /// The sources that can take part.
    std::map<NodeId, Sender> senders_;
};

std::size_t mostSendersIn(std::span<const Member> members) {
    std::map<NodeIndex, std::size_t> senders;
    std::size_t most = 0;
    for (const Member& member : members) {
        for (const Fanout::Stop& stop : member.fanout.stops)
            most = std::max(most, stop.joins ? ++senders[stop.node] : 0);
    }
    return most;
}

/// A reading that will be in a row anyway costs least if its source sends it, and not each of its join points.
std::vector<Member> withTravellersToSink(std::vector<Member> members) {
    for (Member& member : members)
        member.toSink.add(member.travelling);
    return members;
}

} // namespace

std::size_t stopsIn(std::span<const Member> members) {
    std::size_t stops = 0;
    for (const Member& member : members)
        stops += member.fanout.stops.size();
    return stops;
}

Load routesOf(std::span<const Member> members, const CostModel& model, const PlacingRules& rules) {
    Load load = model.emptyLoad();
    load.epochs = 1;
    std::set<NodeIndex> broadcasters;
    for (const Member& member : members) {
        model.addFanout(member.fanout, member.broadcasts, member.rate, rules.hold, load);
        for (const Fanout::Stop& stop : std::span(member.fanout.stops).subspan(1)) {
            if (member.broadcasts)
                broadcasters.insert(member.fanout.stops[stop.before].node);
        }
    }
    if (rules.longestSilence)
        model.addSigns(broadcasters, *rules.longestSilence, load);
    return load;
}

std::vector<Member> cheapestMembers(SourceGroup& group, CostModel& model, const std::set<NodeIndex>& avoided,
                                    const PlacingRules& rules) {
    std::size_t links = 0;
    std::size_t readings = 0;
    for (const auto& [id, source] : group.sources()) {
        links += source.partners->size();
        readings += source.readings.size();
    }
    // Each two partners are counted twice.
    if (readings == 0 || links > 2 * rules.mostStops)
        return {};
    const Placer placer(group, model, avoided, rules);
    std::vector<Member> best;
    double least = placer.allFrames(best);
    std::vector<std::vector<Member>> offers{placer.stars(), placer.atEnds(false)};
    if (rules.longestSilence)
        offers.push_back(placer.atEnds(true));
    std::erase_if(offers, [&](const auto& members) {
        return members.empty() || mostSendersIn(members) > rules.mostSenders || placer.routeFrames(members) >= least;
    });
    // Finding the matches takes the most time, and is in vain if the ways alone cost more than the sink does.
    if (offers.empty() && group.sources().size() > PlacingRules::smallGroup)
        return {};
    group.findMatches();
    for (std::size_t offer = 0, count = offers.size(); offer < count; ++offer)
        offers.push_back(withTravellersToSink(offers[offer]));
    offers.insert(offers.begin(), placer.onePoint());
    for (std::vector<Member>& members : offers) {
        if (const double frames = placer.allFrames(members); frames < least && stopsIn(members) <= rules.mostStops) {
            least = frames;
            best = std::move(members);
        }
    }
    return best;
}

} // namespace motelens::adaptive
