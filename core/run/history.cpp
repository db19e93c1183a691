#include "run/history.h"

#include "model/settings.h"

namespace motelens {
namespace {

constexpr std::size_t mostScriptLines = 300'000;
/// Readings and frames between checkpoints: a few hundredths of a second, and much more than a copy costs.
constexpr std::uint64_t leastWorkBetween = 60'000;
constexpr std::uint64_t workPerNodeBetween = 20;

std::uint64_t workDone(const Simulation& simulation) {
    const auto epochs =
        static_cast<std::uint64_t>((simulation.world().epoch().next() - simulation.setup().calendar().first).count());
    return 3 * simulation.world().network().totals.frames.total() + epochs * simulation.setup().topology().size();
}

class ScriptWriter final : public Observer {
public:
    explicit ScriptWriter(EpochScript& script) : script_(script) {}

    void observe(Event event) override {
        script_.cutShort = script_.lines.size() >= mostScriptLines;
        wantsDetail = !script_.cutShort;
        if (const auto* phase = event.as<event::PhaseBegan>(); phase || event.as<event::EpochBegan>())
            script_.phases.emplace_back(script_.lines.size(), phase ? phase->name : "Sensing");
        if (wantsDetail || event.as<event::PhaseBegan>() || event.as<event::Decision>())
            script_.lines.push_back({0, std::move(event)});
    }

private:
    EpochScript& script_;
};

/// The events, as far as they do anything but cause faults.
std::vector<ScriptedEvent> otherThanFaults(const Scenario& scenario) {
    std::vector<ScriptedEvent> events;
    for (ScriptedEvent event : scenario.events) {
        event.fail = event.recover = {};
        event.cut = event.restore = {};
        event.failRegion = event.recoverRegion = {};
        if (event != ScriptedEvent{event.epoch})
            events.push_back(std::move(event));
    }
    return events;
}

} // namespace

std::span<const EpochScript::Line> EpochScript::upTo(std::uint64_t step) const {
    return {lines.begin(), std::ranges::upper_bound(lines, step, {}, &Line::step)};
}

/// Passes the frontier's output to the results, and notes what each piece added.
class History::Recorder final : public Recipient {
public:
    explicit Recorder(History& history) : history_(history), results_(history.results_) {
        observer = &history.outline_;
    }

    void beginEpoch(const World& world, const EpochReadings& readings) override {
        results_.beginEpoch(world, readings);
        const std::size_t stage = history_.setup().stageAt(world.epoch());
        auto& log = history_.exactRows_[stage];
        if (const std::uint64_t rows = results_.stages()[stage].audit.exactRows();
            rows > (log.empty() ? 0 : log.back().second))
            log.emplace_back(world.epoch(), rows);
    }

    void deliver(Time now, RowView reading, Sides sides) override {
        const std::uint64_t repeats = results_.repeats();
        results_.deliver(now, reading, sides);
        note(epochOf(reading));
        if (results_.repeats() > repeats)
            history_.repeatedOutputs_.insert(history_.frontier_.outputs);
    }

    void deliver(Time now, Epoch epoch, RowView key, const Group& group) override {
        results_.deliver(now, epoch, key, group);
    }

    void closeEpoch(Time now, Epoch epoch) override {
        results_.closeEpoch(now, epoch);
        note(epoch);
    }

private:
    void note(Epoch epoch) {
        const std::size_t stage = history_.setup().stageAt(epoch);
        const Progress progress = results_.stages()[stage].progress();
        std::vector<Gain>& log = history_.gains_[stage];
        ++history_.frontier_.outputs;
        if (progress.rows > (log.empty() ? 0 : log.back().rows))
            log.push_back({history_.frontier_.outputs, progress.rows, progress.rightRows});
    }

    History& history_;
    Results& results_;
};

/// Counts the outputs of a stretch that the frontier has run before, and recalls what they added.
class History::Replayer final : public Recipient {
public:
    Replayer(const History& history, Cursor& cursor) : history_(history), cursor_(cursor) {}

    using Recipient::deliver;
    void deliver(Time now, RowView reading, Sides) override {
        ++cursor_.outputs;
        if (observer)
            recall(now, epochOf(reading), history_.setup().topology().nodes.find(nodeOf(reading)).value_or(noNode));
    }

    void closeEpoch(Time now, Epoch epoch) override {
        ++cursor_.outputs;
        if (observer)
            recall(now, epoch, noNode);
    }

private:
    void recall(Time now, Epoch epoch, NodeIndex origin) {
        const std::size_t stage = history_.setup().stageAt(epoch);
        const std::uint64_t rows =
            history_.gainAfter(stage, cursor_.outputs).rows - history_.gainAfter(stage, cursor_.outputs - 1).rows;
        observer->observe(
            {now, event::Delivered{epoch, origin, rows, history_.repeatedOutputs_.contains(cursor_.outputs)}});
    }

    const History& history_;
    Cursor& cursor_;
};

History::History(const std::shared_ptr<const Setup>& setup, std::size_t budget)
    : budget_(budget), results_(setup, true), outline_(setup->calendar().first), gains_(setup->stages.size()),
      exactRows_(setup->stages.size()), frontier_{Simulation(setup)} {
    advanceFrontier();
}

History::Gain History::gainAfter(std::size_t stage, std::uint64_t outputs) const {
    const auto after = std::ranges::upper_bound(gains_[stage], outputs, {}, &Gain::outputs);
    return after == gains_[stage].begin() ? Gain() : *(after - 1);
}

Progress History::progress(std::size_t stage) const {
    const Gain gain = gainAfter(stage, cursor().outputs);
    const auto& log = exactRows_[stage];
    const auto after =
        std::ranges::upper_bound(log, simulation().world().epoch(), {}, &std::pair<Epoch, std::uint64_t>::first);
    return {gain.rows, gain.rightRows, after == log.begin() ? 0 : (after - 1)->second};
}

Progress History::progress() const {
    Progress total;
    for (std::size_t stage = 0; stage < gains_.size(); ++stage)
        total += progress(stage);
    return total;
}

void History::advanceFrontier() {
    if (refusal_)
        throw InputError(*refusal_);
    Recorder recorder(*this);
    try {
        frontier_.simulation.runEpoch(recorder);
    } catch (const InputError& error) {
        refusal_ = error;
        throw;
    }
    const World& world = frontier_.simulation.world();
    outline_.endEpoch(world.epoch(), world.network().totals, results_.progress().rows);
    maybeCheckpoint(frontier_);
}

void History::maybeCheckpoint(const Cursor& cursor) {
    const Epoch epoch = cursor.simulation.world().epoch();
    const auto after = checkpoints_.upper_bound(epoch);
    const std::uint64_t spacing = std::max(leastWorkBetween, workPerNodeBetween * setup().topology().size());
    if (after != checkpoints_.begin() &&
        workDone(cursor.simulation) - workDone(std::prev(after)->second.simulation) < spacing)
        return;
    checkpointBytes_ += checkpoints_.emplace_hint(after, epoch, cursor)->second.simulation.world().footprint();

    // The one to go is that whose loss leaves the shortest gap, for its distance from where the user is.
    const auto length = static_cast<double>((frontier().world().epoch() - setup().calendar().first).count());
    while (checkpointBytes_ > budget_ && checkpoints_.size() > 1) {
        auto victim = checkpoints_.begin();
        double least = std::numeric_limits<double>::infinity();
        for (auto each = std::next(checkpoints_.begin()); each != checkpoints_.end(); ++each) {
            const Epoch next =
                std::next(each) == checkpoints_.end() ? frontier().world().epoch() : std::next(each)->first;
            const auto gap = static_cast<double>((next - std::prev(each)->first).count());
            const double cost =
                gap / std::min(static_cast<double>(std::abs((each->first - epoch).count())) + 1, length / 20 + 1);
            if (cost < least) {
                least = cost;
                victim = each;
            }
        }
        checkpointBytes_ -= victim->second.simulation.world().footprint();
        checkpoints_.erase(victim);
    }
}

History::Cursor History::restore(Epoch epoch, const KeepGoing& keepGoing) {
    const Moment target{epoch, Moment::end};
    const Cursor* start = &std::prev(checkpoints_.upper_bound(epoch))->second;
    for (const Cursor* other : {&frontier_, head_ ? &*head_ : nullptr, base_ ? &*base_ : nullptr}) {
        if (other && other->simulation.moment() <= target && other->simulation.moment() > start->simulation.moment())
            start = other;
    }
    Cursor cursor = *start;
    Replayer replayer(*this, cursor);
    const Epoch from = cursor.simulation.world().epoch();
    while (cursor.simulation.moment() < target) {
        const auto done = static_cast<double>((cursor.simulation.world().epoch() - from).count());
        cursor.simulation.runEpoch(replayer);
        maybeCheckpoint(cursor);
        if (keepGoing && !keepGoing(done / static_cast<double>((epoch.next() - from).count())))
            break;
    }
    return cursor;
}

bool History::prepareBase(Epoch epoch, const KeepGoing& keepGoing) {
    if (base_ && baseFor_ == epoch)
        return true;
    Cursor base = epoch < setup().calendar().first ? Cursor{Simulation(frontier().sharedSetup())}
                                                   : restore(epoch.previous(), keepGoing);
    if (base.simulation.world().epoch() < epoch.previous()) {
        head_ = std::move(base);
        return false;
    }
    base_ = std::move(base);
    baseFor_ = epoch;
    return true;
}

bool History::seek(Moment target, const KeepGoing& keepGoing) {
    target = std::max(target, Moment{setup().calendar().first.previous(), 0});
    const Epoch from = frontier().world().epoch();
    const Epoch goal = std::min(target.epoch, setup().deployment->lastEpoch());
    while (frontier().world().epoch() < target.epoch && !frontier().finished()) {
        const Epoch next = frontier().world().epoch().next();
        if (next == target.epoch && target.step != Moment::end)
            prepareBase(next, {});
        advanceFrontier();
        const double done =
            static_cast<double>((next - from).count()) / static_cast<double>((std::max(goal, next) - from).count());
        if (next < target.epoch && keepGoing && !keepGoing(done)) {
            head_.reset();
            return false;
        }
    }
    if (target >= frontier().moment()) {
        head_.reset();
        return true;
    }
    const bool onTheWay = head_ && head_->simulation.moment() <= target &&
                          (head_->simulation.world().epoch() == target.epoch ||
                           head_->simulation.moment() == Moment{target.epoch.previous(), Moment::end});
    if (!onTheWay) {
        if (!prepareBase(target.epoch, keepGoing))
            return false;
        head_ = base_;
    }
    Replayer replayer(*this, *head_);
    while (head_->simulation.moment() < target)
        target.step == Moment::end ? head_->simulation.runEpoch(replayer) : head_->simulation.step(replayer);
    return true;
}

void History::advanceTo(Time time) {
    if (!head_)
        return;
    Replayer replayer(*this, *head_);
    while (!head_->simulation.atEndOfEpoch() && head_->simulation.world().nextTime() <= time)
        head_->simulation.step(replayer);
}

std::shared_ptr<const EpochScript> History::script(Epoch epoch) {
    if (script_ && script_->epoch == epoch)
        return script_;
    prepareBase(epoch, {});
    auto script = std::make_shared<EpochScript>(EpochScript{epoch});
    Cursor cursor = *base_;
    ScriptWriter writer(*script);
    Replayer replayer(*this, cursor);
    replayer.observer = &writer;
    for (std::size_t stamped = 0; cursor.simulation.moment() < Moment{epoch, Moment::end};) {
        cursor.simulation.step(replayer);
        script->steps = cursor.simulation.stepsTaken();
        for (; stamped < script->lines.size(); ++stamped)
            script->lines[stamped].step = cursor.simulation.moment().step;
    }
    return script_ = std::move(script);
}

bool History::adopt(const std::shared_ptr<const Setup>& next) {
    const Setup& current = setup();
    const Epoch reached = std::max(frontier().world().epoch(), current.calendar().first.previous());
    const auto past = [&](const Setup& each) {
        return std::ranges::subrange(each.faults.begin(), reached < current.calendar().first
                                                              ? each.faults.begin()
                                                              : each.faults.upper_bound(reached));
    };
    if (&next->topology() != &current.topology() || next->deployment->trace() != current.deployment->trace() ||
        assignmentsOf(next->scenario) != assignmentsOf(current.scenario) ||
        otherThanFaults(next->scenario) != otherThanFaults(current.scenario) ||
        !std::ranges::equal(past(*next), past(current)))
        return false;
    for (Cursor* cursor : {&frontier_, head_ ? &*head_ : nullptr, base_ ? &*base_ : nullptr}) {
        if (cursor)
            cursor->simulation.adopt(next);
    }
    for (auto& [epoch, checkpoint] : checkpoints_)
        checkpoint.simulation.adopt(next);
    return true;
}

} // namespace motelens
