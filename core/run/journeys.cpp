#include "run/journeys.h"

#include "run/narration.h"
#include "run/packet.h"
#include "run/summary.h"

#include <fmt/format.h>
#include <unordered_map>
#include <utility>

namespace motelens {
namespace {

/// A reading is followed for its window and this much longer.
constexpr Epochs longestFollowed{300};

/// Watches a replay for the frames that carry some readings.
class Tracker final : public Observer, public Recipient {
public:
    Tracker(const Setup& setup, const std::vector<Origin>& origins) : setup_(setup) {
        observer = this;
        for (const Origin& origin : origins)
            tracks_.try_emplace(origin, Track{{origin}});
    }

    Epoch firstEpoch() const { return tracks_.begin()->first.epoch; }

    /// The next epoch from this one on in which there is anything to see.
    std::optional<Epoch> nextOfInterest(Epoch from) const {
        for (const auto& [origin, track] : tracks_) {
            const Plan& plan = *setup_.stages[setup_.stageAt(origin.epoch)].plan;
            const Epoch until =
                origin.epoch + longestFollowed + (plan.join() ? plan.join()->window.reach() : Epochs(0));
            if (!track.journey.delivered && !(track.journey.dropped && origin.node) && from <= until)
                return std::max(from, origin.epoch);
        }
        return std::nullopt;
    }

    void beginEpoch(const World& world, const EpochReadings& readings) override {
        for (auto each = tracks_.lower_bound({world.epoch()});
             each != tracks_.end() && each->first.epoch == world.epoch(); ++each) {
            if (each->first.node) {
                each->second.hadQuery = reportOn(world, nodeOf(each->first)).status.version > 0;
                const RowView reading = readings[nodeOf(each->first)];
                for (const ColumnIndex index : setup_.stages[setup_.stageAt(world.epoch())].plan->sensedColumns())
                    each->second.journey.values.emplace_back(setup_.deployment->schema()[index].name,
                                                             reading[raw(index)]);
                continue;
            }
            for (const NodeIndex node : setup_.topology().nodes.indices()) {
                if (const NodeReport report = reportOn(world, node); report.alive && !report.status.depth)
                    each->second.cutOff.push_back(std::to_string(raw(setup_.topology().nodes.ids[node])));
            }
        }
    }

    using Recipient::deliver;
    void deliver(Time now, RowView reading, Sides) override {
        arrive({epochOf(reading), motelens::nodeOf(reading)}, now);
    }
    void closeEpoch(Time now, Epoch epoch) override { arrive({epoch}, now); }

    void observe(Event event) override {
        if (const auto* frame = event.as<event::FrameSent>()) {
            onFrame(*frame, event.time);
        } else if (const auto* ack = event.as<event::AckSent>()) {
            for (const auto& [track, hop] : awaitingAck_[ack->to])
                track->journey.hops[hop].arrived = true;
        } else if (const auto* drop = event.as<event::Dropped>()) {
            onDrop(*drop, event.time);
        } else if (const auto* power = event.as<event::PowerChanged>(); power && !power->alive) {
            forEachUnsentAt(power->node, event.time,
                            [&](Journey& journey) { giveUp(journey, power->node, DropCause::NodeFailed, event.time); });
        }
    }

    Journey finish(const Origin& origin) const {
        const Track& track = tracks_.at(origin);
        Journey journey = track.journey;
        if (!track.floods.empty() && journey.delivered)
            journey.hops = floodPath(track.floods);
        if (!origin.node) {
            std::unordered_map<NodeIndex, bool> gotThrough;
            for (const Hop& hop : journey.hops)
                gotThrough[hop.from] = hop.arrived;
            const auto stuck =
                std::ranges::find_if(journey.hops, [&](const Hop& hop) { return !gotThrough[hop.from]; });
            if (!journey.dropped && journey.delivered && stuck != journey.hops.end()) {
                journey.stoppedAt = stuck->from;
                journey.fate += fmt::format(" Part had not got past {}.", setup_.topology().nameOf(stuck->from));
            }
            if (!track.cutOff.empty())
                journey.fate += fmt::format(" Off the tree in that epoch: {}.", listed(track.cutOff, "and"));
            return journey;
        }
        if (journey.delivered || journey.dropped)
            return journey;
        const Topology& topology = setup_.topology();
        journey.stoppedAt = journey.hops.empty()          ? nodeOf(origin)
                            : journey.hops.back().arrived ? journey.hops.back().to
                                                          : journey.hops.back().from;
        const std::string name = topology.nameOf(journey.stoppedAt);
        const Stage& stage = setup_.stages[setup_.stageAt(origin.epoch)];
        if (!track.floods.empty())
            journey.fate = "It was flooded, but no copy reached the sink.";
        else if (!track.hadQuery && journey.hops.empty())
            journey.fate = fmt::format("The query had not reached {}.", name);
        else if (journey.hops.empty() && stage.network.query->twoWay)
            journey.fate = fmt::format(
                "It has not left {}: no query or trigger that calls for it got there, or it has no parent.", name);
        else
            journey.fate = fmt::format("It is still held by {}.", name);
        return journey;
    }

private:
    struct Track {
        Journey journey;
        /// The nodes that broadcast it, in order.
        std::vector<Hop> floods;
        bool hadQuery = true;
        Names cutOff;
    };

    NodeIndex nodeOf(const Origin& origin) const { return setup_.topology().nodes.find(origin.node.value()).value(); }

    std::string closing(Epoch epoch) const {
        const bool windows = setup_.stages[setup_.stageAt(epoch)].plan->sinkPart() != nullptr;
        return windows ? fmt::format("The sink closed epoch {}", epoch.number()) : "Its groups closed";
    }

    std::vector<Track*> tracksIn(const Envelope& envelope, ByteView message, Time time) {
        std::vector<Track*> found;
        for (const Origin& origin : originsIn(envelope, message, setup_.calendar().epochAt(time), setup_)) {
            for (const Origin& key : {origin, Origin{origin.epoch}}) {
                if (const auto track = tracks_.find(key);
                    track != tracks_.end() && std::ranges::count(found, &track->second) == 0)
                    found.push_back(&track->second);
            }
        }
        return found;
    }

    void onFrame(const event::FrameSent& frame, Time time) {
        auto& awaiting = awaitingAck_[frame.from];
        awaiting.clear();
        for (Track* track : tracksIn(frame.envelope, frame.message, time)) {
            std::vector<Hop>& hops = frame.envelope.to == everyone ? track->floods : track->journey.hops;
            if (track->journey.delivered)
                continue;
            const auto sameHop = [&](const Hop& hop) { return hop.from == frame.from && hop.to == frame.envelope.to; };
            auto hop = frame.attempt > 1 || frame.fragment > 0 ? std::find_if(hops.rbegin(), hops.rend(), sameHop)
                                                               : hops.rend();
            if (hop == hops.rend()) {
                hops.push_back({time, frame.from, frame.envelope.to, 0});
                hop = hops.rbegin();
            }
            ++hop->frames;
            hop->arrived = false;
            if (frame.envelope.to != everyone)
                awaiting.emplace_back(track, static_cast<std::size_t>(hops.rend() - hop - 1));
        }
    }

    template <class Visit>
    void forEachUnsentAt(NodeIndex node, Time time, Visit visit) {
        for (auto& [origin, track] : tracks_) {
            const bool unsent = track.hadQuery && track.journey.hops.empty() && track.floods.empty();
            if (origin.node && unsent && origin.epoch < setup_.calendar().epochAt(time) && nodeOf(origin) == node)
                visit(track.journey);
        }
    }

    void onDrop(const event::Dropped& drop, Time time) {
        if (drop.cause == DropCause::TableOverflow)
            forEachUnsentAt(drop.node, time, [&](Journey& journey) { giveUp(journey, drop.node, drop.cause, time); });
        for (Track* track : tracksIn(drop.envelope, drop.message, time)) {
            // If only the acknowledgement was lost, a copy is still on its way.
            const auto& hops = track->journey.hops;
            const bool passedOn =
                std::ranges::any_of(hops, [&](const Hop& hop) { return hop.from == drop.node && hop.arrived; });
            if (drop.envelope.kind != MessageKind::Flood &&
                (!passedOn || (!track->journey.origin.node && drop.cause != DropCause::NoAck)))
                giveUp(track->journey, drop.node, drop.cause, time);
        }
    }

    void giveUp(Journey& journey, NodeIndex node, DropCause cause, Time time) const {
        if (journey.delivered || journey.dropped)
            return;
        journey.dropped = true;
        journey.stoppedAt = node;
        journey.fate =
            fmt::format("{} at {} in epoch {}: {}.", journey.origin.node ? "Lost" : "Part was lost",
                        setup_.topology().nameOf(node), setup_.calendar().epochAt(time).number(), dropReason(cause));
    }

    void arrive(const Origin& origin, Time now) {
        const auto found = tracks_.find(origin);
        if (found == tracks_.end() || found->second.journey.delivered)
            return;
        Journey& journey = found->second.journey;
        journey.delivered = true;
        if (!journey.dropped)
            journey.fate = fmt::format("{} at epoch {:.2f}.", origin.node ? "Reached the sink" : closing(origin.epoch),
                                       setup_.calendar().pointAt(now).count());
    }

    /// Back from the sink, each node is taken to have heard it from the first of its neighbours to broadcast it.
    std::vector<Hop> floodPath(std::span<const Hop> broadcasts) const {
        std::vector<Hop> path;
        for (NodeIndex node = setup_.topology().sink; !broadcasts.empty();) {
            const auto heard = std::ranges::find_if(
                broadcasts, [&](const Hop& hop) { return setup_.topology().links.between(hop.from, node); });
            if (heard == broadcasts.end())
                break;
            path.insert(path.begin(),
                        {heard->time, heard->from, std::exchange(node, heard->from), heard->frames, true});
            broadcasts = {broadcasts.begin(), heard};
        }
        return path;
    }

    const Setup& setup_;
    std::map<Origin, Track> tracks_;
    std::unordered_map<NodeIndex, std::vector<std::pair<Track*, std::size_t>>> awaitingAck_;
};

/// Feeds an answer first the readings that arrived and then the others, whose rows are just the missing ones.
std::vector<std::vector<Origin>> listMissing(History& history, std::size_t stageIndex, std::size_t most,
                                             MissingRows& missing, const KeepGoing& keepGoing) {
    const Setup& setup = history.setup();
    const Stage& stage = setup.stages[stageIndex];
    const Epoch last = std::min(stage.to, history.frontier().world().epoch());
    const std::vector<ColumnIndex> sensed = stage.plan->sensedColumns();
    Answer answer(stage.plan, true);
    EpochReadings readings;
    std::uint64_t delivered = 0;
    for (const bool arrived : {true, false}) {
        delivered = answer.rowCount();
        for (Epoch epoch = stage.from; epoch <= last && (arrived || answer.rowCount() - delivered < most);
             epoch = epoch.next()) {
            if (keepGoing && !keepGoing(0))
                return {};
            setup.deployment->read(epoch, sensed, readings);
            for (const NodeIndex node : setup.topology().nodes.indices()) {
                const Sides got = history.results().sidesArrived(node, epoch);
                if (history.results().wasTaken(node, epoch))
                    answer.add(readings[node],
                               arrived ? got
                                       : Sides{static_cast<std::uint8_t>(stage.plan->sidesOf(readings[node]).bits &
                                                                         ~got.bits)},
                               {});
            }
        }
    }
    std::vector<std::vector<Origin>> origins;
    answer.forEachRow(delivered, most, [&](RowView row, std::span<const Origin> from) {
        missing.rows.push_back({{row.begin(), row.end()}});
        origins.emplace_back(from.begin(), from.end());
    });
    return origins;
}

} // namespace

std::vector<Journey> traceJourneys(History& history, const std::vector<Origin>& origins, const KeepGoing& keepGoing) {
    if (origins.empty())
        return {};
    Tracker tracker(history.setup(), origins);
    std::optional<Simulation> replay;
    const Epoch last = history.frontier().world().epoch();
    for (auto epoch = tracker.nextOfInterest(tracker.firstEpoch()); epoch && *epoch <= last;
         epoch = tracker.nextOfInterest(epoch->next())) {
        if (!replay || replay->world().epoch().next() != *epoch)
            replay = history.copyAt(epoch->previous());
        replay->runEpoch(tracker);
        if (keepGoing && !keepGoing(replay->shareDone()))
            break;
    }
    std::vector<Journey> journeys;
    std::ranges::transform(origins, std::back_inserter(journeys),
                           [&](const Origin& origin) { return tracker.finish(origin); });
    return journeys;
}

TracedRow traceRow(History& history, std::size_t stage, std::uint64_t row) {
    TracedRow traced;
    std::vector<Origin> origins;
    history.results().stages().at(stage).answer.forEachRow(row, 1, [&](RowView values, std::span<const Origin> from) {
        traced.values.assign(values.begin(), values.end());
        origins.assign(from.begin(), from.end());
    });
    traced.journeys = traceJourneys(history, origins);
    return traced;
}

MissingRows findMissingRows(History& history, std::size_t stage, std::size_t most, const KeepGoing& keepGoing) {
    const Results::OfStage& results = history.results().stages().at(stage);
    const Plan& plan = results.answer.plan();
    MissingRows missing{plan.project().names, results.audit.exactRows() - results.rightRows};
    std::vector<std::vector<Origin>> origins;
    if (plan.closesEpochs()) {
        for (const MissedGroup& group :
             std::span(results.audit.missedGroups()).first(std::min(most, results.audit.missedGroups().size()))) {
            missing.rows.push_back({.values = group.row,
                                    .why = fmt::format("{} of its {} arrived. ", grouped(group.inputs),
                                                       counted(group.ofInputs, "input"))});
            origins.emplace_back(group.origins.begin(), group.origins.end());
        }
    } else if (missing.total > 0) {
        origins = listMissing(history, stage, most, missing, keepGoing);
    }

    std::vector<Origin> all;
    for (const auto& own : origins)
        all.insert(all.end(), own.begin(), own.end());
    const std::vector<Journey> journeys = traceJourneys(history, all, keepGoing);
    auto next = journeys.begin();
    for (std::size_t index = 0; index < origins.size(); ++index) {
        TracedRow& row = missing.rows[index];
        row.journeys.assign(next, next + std::ssize(origins[index]));
        next += std::ssize(origins[index]);
        // A lost trigger is why its matches were never asked for, so the earlier reading is blamed first. With every
        // reading there, the fault lies in the rest of the row's window.
        const Journey& blamed = *std::ranges::min_element(row.journeys, {}, [](const Journey& each) {
            return std::pair(!each.origin.node ? 1 : each.delivered ? 2 : 0, each.origin.epoch);
        });
        row.lostAt = blamed.stoppedAt;
        if (!blamed.origin.node)
            row.why += blamed.fate;
        else if (blamed.delivered)
            row.why = "Its readings arrived, but tpsj.once answers for the first window only.";
        else
            row.why = fmt::format("Node {}'s reading of epoch {}. {}", raw(*blamed.origin.node),
                                  blamed.origin.epoch.number(), blamed.fate);
    }
    return missing;
}

} // namespace motelens
