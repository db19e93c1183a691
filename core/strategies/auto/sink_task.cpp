#include "strategies/auto/sink_task.h"
#include "strategies/auto/opening.h"
#include "strategies/auto/survey.h"

#include <fmt/format.h>
#include <utility>

namespace motelens::adaptive {

namespace {

constexpr Epochs firstReview{6};
constexpr Epochs longestReviewGap{1024};
/// A change in the cost of collecting, by this factor, brings the next review forward.
constexpr double drift = 1.4;
constexpr Epochs sampleLength{64};
constexpr std::size_t sampleReadings = 8192;
/// The time over which past waves fade from the running cost.
constexpr double memoryEpochs = 12;
/// A plan must promise no more than this share of collecting's cost.
constexpr double worthChanging = 0.92;
/// Before the first review, it takes a filter that promises no more than this share, over so many readings.
constexpr double clearlyCheaper = 0.25;
constexpr std::size_t clearReadings = 20;
/// A fresh look is taken once doubt is this many times its price.
constexpr double doubtFactor = 20;
constexpr int mostDoublings = 8;
constexpr std::size_t mostCalls = 128;
constexpr const char* brokenReason = "A join point may have missed a pair";

double real(Epochs epochs) {
    return static_cast<double>(epochs.count());
}

Epochs leaseOf(const Query& query) {
    return std::max(Epochs(512), query.wave.span() * 8);
}

void tell(Port& port, event::Decision::Kind kind, const std::function<std::string()>& text) {
    if (port.observed())
        port.report(event::Decision{port.self(), kind, text()});
}

void tellOfCalls(Port& port, const Query& query, const std::vector<Call>& calls, std::string_view deed) {
    tell(port, event::Decision::Kind::Injection, [&] {
        return fmt::format("Some quiet readings may join what has come, so the sink {}: {}.", deed,
                           describe(Orders{{}, calls}, query.dimensions, port.config().schema));
    });
}

} // namespace

SinkTask::SinkTask(std::shared_ptr<const Briefing> briefing, const MoteConfig& config)
    : briefing_(std::move(briefing)), model_(config, briefing_->prices), load_(config.nodeCount),
      reviewGap_(firstReview) {
    if (briefing_->placing)
        points_.emplace(*briefing_->space, *briefing_->placing, briefing_->isLossy);
    if (!briefing_->aimed.none())
        roster_.emplace(*briefing_->space, briefing_->aimed, config.nodeCount);
}

void SinkTask::start(const Port& port, const TreeProgram& program) {
    const MoteConfig& config = port.config();
    query_ = &static_cast<const Query&>(program.query());
    settled_ = port.epoch().previous();
    nextReview_ = settled_ + firstReview;
    if (points_)
        points_->start(*query_, config, briefing_->settings.uses(Idea::Broadcast));
    const auto nodes = static_cast<double>(config.nodeCount);
    // A plain tree does not count its relays.
    model_.setRoot(port.self(), program.tree().relays() > 0 ? program.tree().relays() : nodes / 2);
    if (query_->isDense)
        model_.assumePacking(static_cast<double>(query_->dense->recordBits()), DenseFormat::headerBits,
                             query_->denseRoom);
    else
        model_.assumePacking(8 * static_cast<double>(query_->tuples.size()), 0, config.merge ? config.payload : 0);

    forecast_.addSetUp(setUpFrames(*query_, config, model_));
    if (const std::optional<std::size_t> sources = briefing_->query->namedSources)
        survey_.emplace(*sources);
}

void SinkTask::onEpoch(Port& port, TreeProgram& program) {
    if (!query_)
        start(port, program);
    if ((port.sensing() && query_->wave.carrier(port.epoch()) == port.epoch()) || isBroken())
        port.setTimer(Timer::SinkTask, query_->wave.close(port.epoch()));
}

void SinkTask::onReport(Port& port, ByteView survey) {
    Survey part;
    part.append(survey, port.config().nodeCount);
    for (const Site& site : part.sites) {
        for (const NodeIndex neighbour : site.links)
            model_.link(site.node, neighbour);
    }
}

void SinkTask::onBundle(Port& port, TreeProgram& program, const Bundle& bundle, ByteView message) {
    const DenseFormat& format = *program.query().dense;
    auto bits = static_cast<double>(8 * message.size());
    for (const Introduction& node : bundle.introductions) {
        bits -= static_cast<double>(format.bitsOf(node));
        model_.learn(node);
        if (points_)
            points_->hear(node);
        if (roster_)
            roster_->hear(node);
        if (roster_ && node.fault)
            callAgain(port, program, *node.fault);
    }
    if (format.count(bundle) > 0)
        model_.learnPacking(format.count(bundle), bits);
}

Sides SinkTask::admit(Port& port, RowView reading, Sides sides) {
    if (nodeOf(reading) != nodeOf(port.constants()))
        arrivals_.emplace_back(nodeOf(reading), sides);
    if (!briefing_->space)
        return sides;
    const Seen seen = seenOn(sides, reading);
    const Schema& schema = port.config().schema;
    // A rare side would otherwise turn up node by node, and break the plan each time.
    if (points_ && (points_->note(seen, model_) || sides.none()))
        points_->note(seenOn(briefing_->query->sidesOpenTo(reading, schema, false), reading), model_);
    if (roster_ && roster_->isNews(seen.id, briefing_->query->staticsOf(reading, schema)))
        roster_->enrol(seenOn(briefing_->query->sidesOpenTo(reading, schema, true), reading));
    if (sides.none())
        return sides;
    if (!spell_)
        haul_.push_back(seen);
    for (Caller& caller : callers_)
        caller.note(seen);
    if (spell_ && spell_->plan.silence.hasRoll() && seen.epoch >= spell_->from && !callers_.back().isLoud(seen) &&
        !callers_.back().isCalled(seen))
        spell_->strayHops += model_.depthOf(model_.nodeWith(seen.id)).value_or(0);
    return sides;
}

Seen SinkTask::seenOn(Sides sides, RowView reading) const {
    Seen seen{nodeOf(reading), sides, epochOf(reading)};
    for (const Side side : bothSides)
        seen.points[side] = sides.has(side) ? pointOf(briefing_->space->dimensions(side), reading) : Point();
    return seen;
}

void SinkTask::countArrivals() {
    std::vector<NodeIndex> origins;
    origins.reserve(arrivals_.size());
    for (const auto& [id, sides] : arrivals_)
        origins.push_back(points_ ? points_->uplinkOf(model_.nodeWith(id), sides) : model_.nodeWith(id));
    if (survey_)
        survey_->note(origins, model_);
    arrivals_.clear();
    model_.addWave(origins, load_);
}

Stakes SinkTask::stakes(const MoteConfig& config) const {
    constexpr double epochBits = 10;
    double callBits = epochBits;
    for (const Dimension& dimension : query_->dimensions[Side::Second])
        callBits += 1.5 * std::log2(dimension.domain().size());
    // A few readings share fewer frames than all do.
    constexpr double sparseFactor = 2;
    return {model_.relays(), callBits / (8 * static_cast<double>(config.payload)),
            sparseFactor * forecast_.rateOf(PlanKind::Collect).value().frames,
            std::min(mostCalls, briefing_->mostCalls.value_or(mostCalls)), briefing_->settings.uses(Idea::Loosen)};
}

/// Members of join points go on sending to the sink while their readings may join those from before.
Epochs SinkTask::warmUpOf(PlanKind kind) const {
    return kind == PlanKind::Points ? query_->window.reach() : Epochs(0);
}

/// The last epoch whose readings go up before the sink can send orders again.
Epoch SinkTask::horizon(const Port& port) const {
    return !port.sensing() || port.epoch() == query_->until ? port.epoch() : query_->wave.carrier(port.epoch().next());
}

Cost SinkTask::priceOf(const Orders& orders, const MoteConfig& config) const {
    Load load(0, 1);
    model_.addBulletin(orders.encode(query_->dimensions, config).size(), load);
    return model_.rateOf(load);
}

/// Adds the calls that are due, and a longer lease if that is half gone and they go anyway, or is nearly over.
void SinkTask::sendOrders(Port& port, TreeProgram& program, Orders orders) {
    const Epoch now = port.epoch();
    // Word of a call that has failed must come before the epoch ends, or it would wait for the next wave.
    const bool mayAim = roster_ && !orders.hush && port.now() <= query_->wave.end(now);
    for (Caller& caller : callers_) {
        const Orders due{{}, caller.issue(now, horizon(port), stakes(port.config()))};
        if (const auto aimed =
                mayAim ? roster_->aim(due, caller.silence(), *query_, port.config(), model_, load_) : std::nullopt) {
            tellOfCalls(port, *query_, due.calls, "calls the nodes that may have them");
            roster_->send(port, *query_, *aimed);
        } else {
            orders.calls.insert(orders.calls.end(), due.calls.begin(), due.calls.end());
        }
        caller.forgetBefore(now - query_->window.reach() - query_->wave.span() - query_->wave.lag());
    }
    std::erase_if(callers_, [&](const Caller& caller) {
        return caller.end() && *caller.end() < now - query_->tableLength(port.config());
    });
    const Epochs notice =
        orders.empty() ? query_->roundTrip(port.config(), query_->wave.lag()) : Epochs(leaseOf(*query_).count() / 2);
    const bool lastsOut = spell_ && now <= query_->until && spell_->leaseEnd >= query_->until;
    if (spell_ && !orders.hush && port.sensing() && !lastsOut && spell_->leaseEnd <= now + notice) {
        orders.hush = Hush{spell_->leaseEnd.next(), spell_->leaseEnd + leaseOf(*query_), spell_->plan.silence};
        spell_->leaseEnd = orders.hush->to;
    }
    if (orders.empty())
        return;
    if (!orders.calls.empty())
        tellOfCalls(port, *query_, orders.calls, "calls");
    publish(port, program, orders);
}

/// As a bulletin, which each node is sure to get.
void SinkTask::callAgain(Port& port, TreeProgram& program, NodeIndex suspect) {
    const Orders orders{{}, roster_->takeCallsThrough(suspect)};
    if (orders.empty())
        return;
    tell(port, event::Decision::Kind::Notable, [&] {
        return fmt::format("A call has not reached {}, so the sink repeats it to every node.", port.nameOf(suspect));
    });
    publish(port, program, orders);
}

void SinkTask::publish(Port& port, TreeProgram& program, const Orders& orders) {
    const Bytes bulletin = orders.encode(query_->dimensions, port.config());
    model_.addBulletin(bulletin.size(), load_);
    program.publish(port, bulletin);
}

void SinkTask::onCollected(Port& port, TreeProgram& program) {
    if (callers_.empty() && !spell_)
        return;
    // What the calls bring forms a wave of its own.
    countArrivals();
    if (isBroken())
        return end(port, program, brokenReason);
    sendOrders(port, program, {});
}

void SinkTask::addToSample(Epoch last, Epochs epochs) {
    sample_.push_back(std::make_shared<Haul>(Haul{last, epochs, std::exchange(haul_, {})}));
    haul_.reserve(sample_.back()->readings.size());
    std::size_t readings = 0;
    for (const auto& haul : sample_)
        readings += haul->readings.size();
    while (sample_.size() > 1 && (readings > sampleReadings ||
                                  last - sample_.front()->last >= std::max(sampleLength, query_->window.reach()))) {
        for (const Seen& reading : sample_.front()->readings)
            sampledFrom_ = std::max(sampledFrom_.value_or(reading.epoch), reading.epoch.next());
        readings -= sample_.front()->readings.size();
        sample_.erase(sample_.begin());
    }
}

void SinkTask::onTimer(Port& port, TreeProgram& program) {
    if (!query_)
        return;
    const Epoch now = port.epoch();
    const Epochs epochs = now - std::exchange(settled_, now);
    const bool goesOn = port.sensing() && now != query_->until;
    if (epochs > Epochs(0)) {
        countArrivals();
        if (inUse() == PlanKind::Points)
            load_.add(points_->unseenLoad(model_), real(epochs));
        else
            load_.epochs += real(epochs);
        const Cost rate = model_.rateOf(load_);
        // Nothing could be said of the first wave before it came.
        if (!forecast_.rateOf(inUse()))
            forecast_.expect(inUse(), rate);
        forecast_.pass(epochs, inUse());
        const double kept = std::exp(-real(epochs) / memoryEpochs);
        forecast_.observe(inUse(), rate, kept);
        if (spell_ && goesOn)
            watch(port, program, epochs);
        else if (!spell_ && briefing_->space)
            addToSample(now, epochs);
        load_.scale(kept);
    }
    if (isBroken())
        end(port, program, brokenReason);
    if (spell_ && goesOn && spell_->strayHops > spell_->price * real(query_->wave.span()))
        renewRolls(port, program);
    if (!spell_ && goesOn && !sample_.empty())
        review(port, program);
    if (survey_ && goesOn)
        considerSurvey(port, program);
    if (std::ranges::any_of(callers_, &Caller::hasNews))
        sendOrders(port, program, {});
}

void SinkTask::considerSurvey(Port& port, TreeProgram& program) {
    const Query& planned = *briefing_->query;
    const Epochs past = port.epoch().next() - planned.from;
    const double ahead = forecast_.rateOf(PlanKind::Collect).value().frames * real(planned.until - port.epoch());
    if (past < firstReview || !survey_->pays(past, query_->wave.span(), ahead, port.config()))
        return;
    tell(port, event::Decision::Kind::Notable, [] {
        return "The sources send so often that a trunk should pay, so the sink asks every node for its links.";
    });
    forecast_.addSetUp(survey_->price(port.config()));
    survey_.reset();
    program.publish(port, Orders{.surveys = true}.encode(query_->dimensions, port.config()));
}

void SinkTask::review(Port& port, TreeProgram& program) {
    const AutoSettings& settings = briefing_->settings;
    const Epoch now = port.epoch();
    const double frames = forecast_.rateOf(PlanKind::Collect)->frames;
    const bool hasDrifted = reviewedAt_ > 0 && now + reviewGap_ >= nextReview_ + sampleLength &&
                            std::max(frames / reviewedAt_, reviewedAt_ / frames) > drift;
    const bool isEarly = now < nextReview_ && !hasDrifted;
    if (isEarly && (reviewGap_ > firstReview || changes_ > 0 || points_ || settings.plan ||
                    sample_.back()->readings.size() < clearReadings))
        return;
    if (!isEarly) {
        reviewGap_ = std::min(reviewGap_ * 2, longestReviewGap);
        nextReview_ = now + reviewGap_;
        reviewedAt_ = frames;
    }

    const Planner planner{
        *query_, *briefing_->space, port.config(), settings, sample_, model_, roster_ ? &*roster_ : nullptr};
    const Cost collecting = planner.collecting().rate;
    // A silence must not meet readings from before the sample, and a contended channel needs time to spread it.
    const Epoch soonest = now.next() + (port.config().contended ? query_->wave.lag() + Epochs(2) : Epochs(0));
    const Epoch from = sampledFrom_ ? std::max(soonest, *sampledFrom_ + query_->window.reach()) : soonest;
    const double ahead =
        real(now < query_->until ? std::min(query_->until.next() - from, leaseOf(*query_)) : leaseOf(*query_));
    std::optional<Candidate> best;
    double bestGain = std::numeric_limits<double>::lowest();
    for (Candidate& candidate :
         planner.alternatives(collecting, stakes(port.config()), points_ ? &*points_ : nullptr)) {
        forecast_.expect(candidate.kind, candidate.rate);
        const double whole = collecting.by(settings.objective);
        const double price =
            priceOf({Hush{from, from + leaseOf(*query_), candidate.silence}}, port.config()).by(settings.objective) +
            whole * real(warmUpOf(candidate.kind));
        const double gain = (worthChanging * whole - candidate.rate.by(settings.objective)) * ahead - 2 * price;
        const bool isPlacement = candidate.kind == PlanKind::Points;
        const double perBreak = price + whole * real(query_->tableLength(port.config()) + firstReview);
        const double risk =
            (candidate.risk + (isPlacement ? points_->breakRate(now.next() - query_->from) * perBreak : 0)) * ahead;
        // The sink sees little of a placement's cost, and so is slow to leave a bad one.
        const bool pays = ahead > 0 && gain > (isPlacement ? risk : 0);
        if (isEarly &&
            (candidate.kind != PlanKind::Filter || candidate.rate.by(settings.objective) > clearlyCheaper * whole))
            continue;
        if (settings.plan ? settings.plan == candidate.kind : pays && gain - risk > bestGain) {
            bestGain = gain - risk;
            best = std::move(candidate);
        }
    }
    if (!best)
        return;
    forecast_.expect(PlanKind::Collect, collecting);
    const Epochs notice = points_ ? points_->noticeFor(best->silence.members, port.config()) : Epochs(0);
    begin(port, program, std::move(*best), std::max(from, now + notice));
}

/// The order is charged to the plan that it begins or ends.
void SinkTask::change(Port& port, TreeProgram& program, const Hush& hush, PlanKind charged) {
    ++changes_;
    forecast_.addChange(charged, priceOf({hush}, port.config()).frames);
    sendOrders(port, program, {hush});
    load_.scale(0);
}

void SinkTask::begin(Port& port, TreeProgram& program, Candidate plan, Epoch from) {
    tell(port, event::Decision::Kind::Notable, [&] {
        return fmt::format(
            "The plan {} would have taken {:.1f} frames an epoch where collecting took {:.1f}, so from epoch {}, {}{}.",
            planNames.at(static_cast<std::size_t>(plan.kind)), plan.rate.frames,
            forecast_.rateOf(PlanKind::Collect)->frames, from.number(), plan.kind == PlanKind::Points ? "" : "nodes ",
            adaptive::describe(plan.silence, query_->dimensions, port.config().schema));
    });
    if (plan.kind == PlanKind::Points) {
        points_->begin(plan.silence.members);
    } else {
        Caller& caller = callers_.emplace_back(*briefing_->space, plan.silence, from);
        for (const auto& haul : sample_) {
            for (const Seen& reading : haul->readings)
                caller.note(reading);
        }
    }
    sample_.clear();
    const Hush hush{from, from + leaseOf(*query_), plan.silence};
    spell_ = Spell{std::move(plan), from, hush.to, priceOf({hush}, port.config()).frames};
    change(port, program, hush, inUse());
}

void SinkTask::watch(Port& port, TreeProgram& program, Epochs epochs) {
    const AutoSettings& settings = briefing_->settings;
    if (settings.plan || port.epoch() < spell_->from + warmUpOf(inUse()))
        return;
    const Cost rate = forecast_.rateOf(inUse()).value();
    const Cost collecting = forecast_.rateOf(PlanKind::Collect).value();
    const Cost cancelling = priceOf({Hush{port.epoch(), spell_->leaseEnd}}, port.config());
    spell_->regret = std::max(0.0, spell_->regret + (rate.by(settings.objective) - collecting.by(settings.objective)) *
                                                        real(epochs));
    const double onOrders = (load_.bulletinFrames * model_.relays() + load_.aimedFrames) / load_.epochs;
    spell_->doubt += std::max(onOrders, rate.frames - spell_->plan.rate.frames) * real(epochs);
    const Epochs look = std::max(firstReview, query_->wave.span()) + query_->window.reach();
    const double priceOfLook =
        std::max(collecting.frames - rate.frames, 0.0) * real(look) + cancelling.frames + spell_->price;
    if (spell_->regret > 2 * cancelling.by(settings.objective) + collecting.by(settings.objective) * real(firstReview))
        end(port, program,
            fmt::format("The plan in use takes {:.1f} frames an epoch where collecting took {:.1f}", rate.frames,
                        collecting.frames));
    else if (spell_->doubt > doubtFactor * priceOfLook * (1 << returns_) &&
             (port.epoch() > query_->until || query_->until - port.epoch() > look * 4))
        end(port, program, "The readings may have changed since the plan was chosen");
}

void SinkTask::renewRolls(Port& port, TreeProgram& program) {
    tell(port, event::Decision::Kind::Notable,
         [] { return "Nodes that the sink could not call are sending everything, so it has them keep quiet too."; });
    const Epoch next = port.epoch().next();
    Silence& silence = spell_->plan.silence;
    roster_->renewRolls(silence, port.epoch(), model_);
    spell_->strayHops = 0;
    publish(port, program, {Hush{next, spell_->leaseEnd, silence}, callers_.back().widen(silence, next)});
}

void SinkTask::end(Port& port, TreeProgram& program, const std::string& why) {
    tell(port, event::Decision::Kind::Notable,
         [&] { return why + ", so the sink has nodes send all that can join again."; });
    const Epoch next = port.epoch().next();
    // Readings that wait at a join point, or that one may have missed, must come to the sink after all.
    const Epochs back = inUse() != PlanKind::Points ? Epochs(0)
                        : isBroken() ? query_->tableLength(port.config()) - query_->wave.lag() - Epochs(2)
                                     : query_->window.reach() + query_->wave.lag();
    const Hush cancel{std::max(next - back, spell_->from), std::max(spell_->leaseEnd, next)};
    if (inUse() == PlanKind::Points)
        points_->end();
    else
        callers_.back().endAt(port.epoch());

    const PlanKind ended = inUse();
    spell_.reset();
    sampledFrom_ = next;
    reviewGap_ = firstReview * (1 << returns_);
    nextReview_ = port.epoch() + reviewGap_;
    reviewedAt_ = 0;
    returns_ = std::min(returns_ + 1, mostDoublings);
    change(port, program, cancel, ended);
}

bool SinkTask::busy() const {
    return isBroken() || std::ranges::any_of(callers_, &Caller::hasNews);
}

void SinkTask::describe(std::vector<StateTable>& tables, const MoteConfig&, const PerNode<NodeId>&, Epoch) const {
    if (StateTable table = forecast_.describe(inUse()); !table.rows.empty())
        tables.push_back(std::move(table));
}

NamedCounts SinkTask::counts() const {
    NamedCounts counts = forecast_.counts();
    counts["auto.changes"] = changes_;
    return counts;
}

} // namespace motelens::adaptive
