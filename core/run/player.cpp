#include "run/player.h"

#include "run/narration.h"
#include "run/summary.h"

#include <fmt/format.h>

namespace motelens {
namespace {

/// The steps of an epoch at which a step of that size ends, rising.
std::vector<std::uint64_t> stopsOf(const EpochScript& script, StepUnit unit) {
    std::vector<std::uint64_t> stops;
    for (const auto& [step, event] : script.lines) {
        if (unit == StepUnit::Event && isWorthAStep(event))
            stops.push_back(step);
        else if (unit == StepUnit::Phase && event.as<event::PhaseBegan>() && &event != &script.lines.front().event)
            stops.push_back(step == Moment::end ? script.steps - 1 : step - 1);
    }
    if (unit != StepUnit::Event || stops.empty())
        stops.push_back(Moment::end);
    stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
    return stops;
}

void addPage(Snapshot& snapshot, Results::OfStage& results, std::optional<std::uint64_t> page) {
    const std::uint64_t latest = (std::max<std::uint64_t>(snapshot.stageRows, 1) - 1) / Snapshot::pageRows;
    snapshot.page = std::min(page.value_or(latest), latest);
    const std::uint64_t first = snapshot.page * Snapshot::pageRows;
    results.answer.forEachRow(first, std::min(Snapshot::pageRows, snapshot.stageRows - first),
                              [&](RowView row, auto) { snapshot.rows.emplace_back(row.begin(), row.end()); });
    const auto& partial = results.audit.partialRows();
    snapshot.partialRows.assign(std::ranges::lower_bound(partial, first, {}, &PartialRow::row),
                                std::ranges::lower_bound(partial, first + snapshot.rows.size(), {}, &PartialRow::row));
}

Time endOf(Epoch epoch, const Setup& setup) {
    return setup.calendar().startOf(epoch.next()) - Duration(1);
}

} // namespace

Player::Player(const std::shared_ptr<const Setup>& setup) {
    open(main_, setup);
    arrive(StepUnit::Epoch);
}

void Player::open(Track& track, const std::shared_ptr<const Setup>& setup) {
    if (track.history && track.history->adopt(setup))
        return;
    track = {};
    track.history = std::make_unique<History>(setup);
}

bool Player::follow(History& history, Time time, const KeepGoing& keepGoing) {
    const Epoch epoch = history.setup().calendar().epochAt(time);
    if (time == endOf(epoch, history.setup()))
        return history.seek({epoch, Moment::end}, keepGoing);
    const Simulation& simulation = history.simulation();
    const bool onTheWay =
        simulation.world().epoch() == epoch && !simulation.atEndOfEpoch() && simulation.world().now() <= time;
    if (!onTheWay && !history.seek({epoch, 0}, keepGoing))
        return false;
    history.advanceTo(time);
    return true;
}

/// Sets the clock by the main run, and brings the rival to it.
void Player::arrive(StepUnit unit, const KeepGoing& keepGoing) {
    const Simulation& simulation = history().simulation();
    clock_ =
        simulation.atEndOfEpoch() ? endOf(simulation.world().epoch(), simulation.setup()) : simulation.world().now();
    unit_ = unit;
    interrupted_.reset();
    flightTime_ = {};
    racing_ = false;
    if (rival_.history)
        follow(*rival_.history, clock_, keepGoing);
}

void Player::replace(const std::shared_ptr<const Setup>& setup, const KeepGoing& keepGoing) {
    if (!interrupted_ && main_.history->adopt(setup))
        return;
    const Calendar before = history().setup().calendar();
    const Time wanted = interrupted_.value_or(clock_);
    const Epoch epoch = before.epochAt(wanted);
    const bool wholeEpoch = wanted < Time() || wanted == endOf(epoch, history().setup()) ||
                            before.period != setup->calendar().period || before.first != setup->calendar().first;
    open(main_, setup);
    rival_ = {};
    if (wholeEpoch)
        seekEndOf(wanted < Time() ? setup->calendar().first.previous() : epoch, keepGoing);
    else
        seekTime(wanted, keepGoing);
    if (clock_ < wanted && !finished())
        interrupted_ = wanted;
}

void Player::compareWith(const std::shared_ptr<const Setup>& rival, const KeepGoing& keepGoing) {
    if (!rival) {
        rival_ = {};
        return;
    }
    open(rival_, rival);
    follow(*rival_.history, clock_, keepGoing);
}

void Player::stepForward(StepUnit unit) {
    const Moment now = moment();
    if (unit == StepUnit::Epoch)
        return seekEndOf(now.step == Moment::end ? now.epoch.next() : now.epoch);
    Moment target{now.epoch.next(), 0};
    if (now.step != Moment::end) {
        const auto stops = stopsOf(*history().script(now.epoch), unit);
        if (const auto next = std::ranges::upper_bound(stops, now.step); next != stops.end())
            target = {now.epoch, *next};
    }
    history().seek(target);
    if (target.epoch != now.epoch && moment().epoch == target.epoch)
        history().seek({target.epoch, stopsOf(*history().script(target.epoch), unit).front()});
    arrive(unit);
}

void Player::stepBack(StepUnit unit) {
    const Moment now = moment();
    const bool inSetUp = now.epoch < history().setup().calendar().first;
    if (unit == StepUnit::Epoch && !inSetUp)
        return seekEndOf(now.epoch.previous());
    const auto stops = stopsOf(*history().script(now.epoch), unit);
    if (const auto reached = std::ranges::lower_bound(stops, now.step); reached != stops.begin())
        history().seek({now.epoch, *(reached - 1)});
    else if (inSetUp)
        history().seek({now.epoch, 0});
    else
        history().seek({now.epoch.previous(), stopsOf(*history().script(now.epoch.previous()), unit).back()});
    arrive(unit);
}

void Player::seekStartOf(Epoch epoch, const KeepGoing& keepGoing) {
    history().seek({epoch, 0}, keepGoing);
    arrive(StepUnit::Event, keepGoing);
}

void Player::seekEndOf(Epoch epoch, const KeepGoing& keepGoing) {
    history().seek({std::max(epoch, history().setup().calendar().first.previous()), Moment::end}, keepGoing);
    arrive(StepUnit::Epoch, keepGoing);
}

void Player::seekTime(Time time, const KeepGoing& keepGoing) {
    const bool reached =
        follow(history(), time, keepGoing) && moment().epoch == history().setup().calendar().epochAt(time);
    arrive(StepUnit::Phase, keepGoing);
    if (reached && moment().step != Moment::end)
        clock_ = time;
}

void Player::play(Duration span, Duration flightTime) {
    const Time time = std::max(clock_, Time(Duration(-1))) + span;
    // Once an epoch has nothing left in it, the history cannot tell how far into it the clock is.
    if (moment() != Moment{history().setup().calendar().epochAt(time), Moment::end})
        follow(history(), time, {});
    clock_ = std::min(time, endOf(moment().epoch, history().setup()));
    if (rival_.history && rival_.history->simulation().moment() != Moment{moment().epoch, Moment::end})
        follow(*rival_.history, clock_, {});
    unit_ = StepUnit::Phase;
    interrupted_.reset();
    flightTime_ = flightTime;
    racing_ = false;
}

void Player::race(Epochs epochs, const KeepGoing& keepGoing) {
    const Epoch last = moment().epoch + epochs;
    do
        seekEndOf(moment().epoch.next());
    while (moment().epoch < last && !finished() && keepGoing(history().simulation().shareDone()));
    racing_ = true;
}

void Player::pause() {
    flightTime_ = {};
    racing_ = false;
}

bool Player::runUntil(Incident incident, const KeepGoing& keepGoing) {
    const Moment start = moment();
    for (Epoch epoch = start.epoch; !keepGoing || keepGoing(history().simulation().shareDone()); epoch = epoch.next()) {
        history().seek({epoch, Moment::end});
        if (moment().epoch == epoch && history().outline().mayHave(incident, epoch)) {
            const auto script = history().script(epoch);
            const auto found = std::ranges::find_if(script->lines, [&](const EpochScript::Line& line) {
                return Moment{epoch, line.step} > start && incidentOf(line.event) == incident;
            });
            if (found != script->lines.end()) {
                history().seek({epoch, found->step});
                arrive(StepUnit::Event, keepGoing);
                return true;
            }
        }
        if (finished())
            break;
    }
    arrive(StepUnit::Epoch, keepGoing);
    return false;
}

const Names& Player::conditionColumns() {
    static const Names names{"rows", "completeness", "frames", "dropped", "alive", "depth", "sent", "energy"};
    return names;
}

bool Player::runUntil(const std::string& condition, const KeepGoing& keepGoing) {
    const Deployment& deployment = *history().setup().deployment;
    Schema schema = deployment.schema();
    const std::size_t width = schema.columns.size();
    for (const std::string& name : conditionColumns())
        schema.columns.push_back({name, Column::Kind::Static});
    const std::string opening = "SELECT id FROM sensors WHERE ";
    std::shared_ptr<const Plan> plan;
    try {
        plan = compile(opening + condition, schema);
    } catch (const QueryError& error) {
        const auto shifted = [&](std::uint32_t at) {
            return at - std::min(at, static_cast<std::uint32_t>(opening.size()));
        };
        throw QueryError(condition, {shifted(error.span().begin), shifted(error.span().end)}, error.cause(),
                         {"condition"});
    }

    EpochReadings readings;
    std::vector<Value> row;
    const auto holdsAt = [&](NodeIndex node) {
        const World& world = history().simulation().world();
        const NodeReport report = reportOn(world, node);
        const Progress progress = history().progress();
        row.assign(readings[node].begin(), readings[node].end());
        row.resize(width, null);
        row[raw(column::id)] = raw(deployment.topology().nodes.ids[node]);
        row[raw(column::ts)] = static_cast<Value>(world.epoch().number());
        row.insert(row.end(), {static_cast<Value>(progress.rows), progress.completeness(),
                               static_cast<Value>(world.network().totals.frames.total()),
                               static_cast<Value>(world.network().totals.dropped.total()), report.alive ? 1.0 : 0.0,
                               report.status.depth ? *report.status.depth : null,
                               static_cast<Value>(report.counters.sent), report.energy.total().count()});
        return !plan->sidesOf(row).none();
    };
    bool met = false;
    while (!met && !finished() && (!keepGoing || keepGoing(history().simulation().shareDone()))) {
        history().seek({moment().step == Moment::end ? moment().epoch.next() : moment().epoch, Moment::end});
        if (moment().epoch < deployment.firstEpoch() || moment().epoch > deployment.lastEpoch())
            continue;
        deployment.read(moment().epoch, plan->sensedColumns(), readings);
        met = std::ranges::any_of(deployment.topology().nodes.indices(), holdsAt);
    }
    arrive(StepUnit::Epoch, keepGoing);
    return met;
}

Focus Player::focusOf(History& history, StepUnit unit) const {
    if (racing_)
        return {};
    const Moment now = history.simulation().moment();
    Focus focus{.script = history.script(now.epoch), .clock = clock_, .flightTime = flightTime_};
    focus.last = focus.script->upTo(now.step).size();
    const auto stops = stopsOf(*focus.script, unit);
    auto reached = std::ranges::lower_bound(stops, now.step);
    reached -= reached == stops.end() ? 1 : 0;
    focus.first = reached == stops.begin() ? 0 : focus.script->upTo(*(reached - 1)).size();
    return focus;
}

Snapshot Player::snapshot(const ViewChoice& choice) {
    const Setup& setup = history().setup();
    const Focus focus = focusOf(history(), unit_);
    Snapshot snapshot{{},
                      moment(),
                      setup.calendar().pointAt(std::max(clock_, Time())),
                      history().frontier().world().epoch(),
                      finished(),
                      racing_ || flightTime_ > Duration()};
    snapshot.views.push_back(main_.viewer.view(history(), choice, focus));
    if (rival_.history) {
        snapshot.views.push_back(
            rival_.viewer.view(*rival_.history, choice, focusOf(*rival_.history, std::max(unit_, StepUnit::Phase))));
        NetworkView& ours = snapshot.views[0];
        NetworkView& theirs = snapshot.views[1];
        NetworkView gap{ours.setup,
                        fmt::format("{} \u2212 {}", ours.label, theirs.label),
                        {},
                        PerNode<NodeIndex>(ours.parents.size(), noNode),
                        ours.states};
        gap.heat = difference(ours.heat, theirs.heat, setup.topology().nodes);
        ours.heat.least = theirs.heat.least = std::min(ours.heat.least, theirs.heat.least);
        ours.heat.greatest = theirs.heat.greatest = std::max(ours.heat.greatest, theirs.heat.greatest);
        snapshot.views.push_back(std::move(gap));
    }
    // While the query is stopped, the rows to show are those of the one before.
    const std::vector<std::size_t> stages = setup.queryStages();
    const auto later = std::ranges::upper_bound(stages, setup.stageAt(moment().epoch));
    snapshot.stage = later == stages.begin() ? *later : *(later - 1);
    snapshot.stageRows = history().progress(snapshot.stage).rows;
    addPage(snapshot, history().results().stages()[snapshot.stage], choice.page);
    snapshot.outline =
        history().outline().view(choice.timelineFrom, std::max(choice.timelineFrom, choice.timelineTo), clock_);
    snapshot.script = focus.script;
    snapshot.linesPast = focus.last;
    if (const auto node = choice.inspected ? setup.topology().nodes.find(*choice.inspected) : std::nullopt)
        snapshot.inspected = Viewer::inspect(history().simulation(), *node);
    return snapshot;
}

} // namespace motelens
