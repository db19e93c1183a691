#include "strategies/snee/motes/mote_program.h"

#include <fmt/format.h>
#include <utility>

namespace motelens::snee {
namespace {

using Kind = event::Decision::Kind;

constexpr Sketch::Layer fragmentLayer{"Fragments", 0};
constexpr Sketch::Layer dormantLayer{"Dormant spares", 2};
constexpr Sketch::Layer idleLayer{"Not in the plan", 7};

/// Long enough for a neighbour to be told something and to begin its answer.
Duration replyTime(const Port& port) {
    return port.config().hop * (port.config().contended ? 48 : 4);
}

template <class... Nodes>
void tell(Port& port, Kind kind, std::string_view format, Nodes... nodes) {
    if (!port.observed())
        return;
    std::string text = fmt::format(fmt::runtime(format), port.nameOf(port.self()), port.nameOf(nodes)...);
    text[0] = static_cast<char>(std::toupper(text[0]));
    port.report(event::Decision{port.self(), kind, std::move(text)});
}

} // namespace

void MoteProgram::onBoot(Port& port) {
    self_ = port.self();
    if (!role())
        return;
    // Where it has spares, one may have taken over. Its parent will wake it if not.
    active_ = role()->members.size() == 1;
    term_ = port.config().calendar.startOf(role()->from);
    watches_.resize(role()->children.size());
    exchange_.load(port, *role());
}

void MoteProgram::inherit(const Program& before) {
    flash_ = static_cast<const MoteProgram&>(before).flash_;
}

void MoteProgram::install(Role role) {
    const auto isNewer = [&](const auto& held) { return held && held->serial >= role.serial; };
    if (isNewer(flash_.role) || std::ranges::any_of(flash_.upcoming, isNewer))
        return;
    std::erase_if(flash_.upcoming, [&](const auto& held) { return held->from >= role.from; });
    flash_.upcoming.push_back(std::make_shared<Role>(std::move(role)));
}

void MoteProgram::setParent(Port& port, NodeIndex parent) {
    const NodeIndex before = std::exchange(flash_.parent, parent);
    if (before != parent && parent != noNode && active_)
        port.report(event::ParentChanged{self_, before, parent, role()->depth});
}

void MoteProgram::dropRole() {
    flash_ = {.upcoming = std::move(flash_.upcoming)};
    active_ = false;
    watches_.clear();
}

void MoteProgram::startDueRole(Port& port) {
    const Epoch epoch = std::max(port.epoch(), port.config().calendar.first);
    const auto later = std::ranges::find_if(flash_.upcoming, [&](const auto& held) { return held->from > epoch; });
    const bool changes = later != flash_.upcoming.begin();
    if (changes) {
        flash_.role = *(later - 1);
        flash_.upcoming.erase(flash_.upcoming.begin(), later);
    }
    if (role() && !role()->runsIn(epoch)) {
        dropRole();
    } else if (changes) {
        active_ = role()->members.front() == self_;
        flash_.parentsTerm = term_ = port.config().calendar.startOf(role()->from);
        watches_.assign(role()->children.size(), {});
        exchange_.load(port, *role());
        setParent(port, role()->parent);
    }
}

bool MoteProgram::standsBy(Epoch epoch) const {
    const Role* due = role();
    bool active = active_;
    for (const auto& held : flash_.upcoming) {
        if (held->from <= epoch) {
            due = held.get();
            active = due->runsIn(epoch) && due->members.front() == self_;
        }
    }
    return due && due->runsIn(epoch) && !due->sides.none() && !active;
}

void MoteProgram::onEpoch(Port& port) {
    if (!role() && flash_.upcoming.empty())
        return exchange_.dropAll(port, DropCause::NoRoute);
    exchange_.dropRefused(port);
    startDueRole(port);
    if (!active_)
        return exchange_.dropAll(port, DropCause::NoRoute);
    if (role()->endsCycle(port.epoch().previous()) && port.sensing())
        exchange_.beginCycle(port.epoch());
    if (const RowView reading = role()->sides.none() ? RowView() : port.sense(); !reading.empty()) {
        if (const Sides sides = role()->query->sidesOf(reading); !sides.none())
            onReading(port, reading, sides);
    }
    if (endsCycle(port))
        scheduleSlots(port);
}

void MoteProgram::scheduleSlots(Port& port) {
    const Role& own = *role();
    if (own.depth > 0)
        port.setTimer(Timer::Flush, flushAt_ = port.now() + own.slot.start);
    Duration awake = own.slot.length;
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        const Role::Child& child = own.children[index];
        awake += child.slot.length;
        watches_[index].heard = false;
        // A node that has spares itself may have been woken while this child was down and could not be told.
        if (child.members.size() > 1 || own.members.size() > 1 || own.watchesEveryChild)
            port.setTimer(Timer::Heartbeat, watches_[index].checkAt = port.now() + child.slot.end());
    }
    if (own.listensThroughSlots)
        port.listen(awake);
}

/// For what has missed the node's slot.
void MoteProgram::flushSoon(Port& port) {
    if (active_ && role()->depth > 0 && flushAt_ == never && endsCycle(port))
        port.setTimer(Timer::Flush, flushAt_ = port.now() + port.config().hop * (port.config().contended ? 8 : 2));
}

void MoteProgram::onTimer(Port& port, Timer timer) {
    if (timer == Timer::Flush && port.now() >= flushAt_) {
        flushAt_ = never;
        port.countMemory(exchange_.memory());
        if (active_)
            exchange_.flush(port, flash_.parent);
    } else if (active_ && timer == Timer::Relay) {
        exchange_.resume(port, flash_.parent);
    } else if (active_ && timer == Timer::Heartbeat) {
        checkChildren(port);
    }
}

void MoteProgram::onQueueFree(Port& port) {
    if (active_)
        exchange_.resume(port, flash_.parent);
    courier_.resume(port);
}

void MoteProgram::onReading(Port&, RowView reading, Sides sides) {
    exchange_.add(reading, sides);
}

void MoteProgram::onData(Port& port, const Incoming& message) {
    if (!role() || message.envelope.query != role()->query->number)
        return port.countDrop(DropCause::NoRoute, message.envelope, message.payload);
    exchange_.receive(port, message.payload);
    flushSoon(port);
}

void MoteProgram::dispatch(Port& port, const Parcel& parcel, std::uint8_t stage) {
    if (parcel.type == Parcel::Type::Code || courier_.forward(port, parcel, stage))
        return;
    if (parcel.type == Parcel::Type::Undelivered)
        return onUndelivered(port, parcel);
    ByteReader in(parcel.role);
    install(Role::read(in, port.config()));
    if (port.now() < Time())
        startDueRole(port);
}

void MoteProgram::onMessage(Port& port, const Incoming& message) {
    if (message.envelope.kind == MessageKind::Image)
        return dispatch(port, Parcel::decode(message.payload), message.envelope.query);
    if (message.envelope.kind != MessageKind::Activation) {
        noteTraffic(port, message.from);
        onData(port, message);
        return;
    }
    const Signal received = Signal::decode(message.payload);
    if (role() && (received.isNews() || received.serial == role()->serial)) {
        onSignal(port, message.from, received);
    } else if (role() && received.serial < role()->serial) {
        signal(port, message.from, Signal::Type::StandDown);
    } else if (!received.isNews()) {
        dropRole();
        if (received.type <= Signal::Type::Activate)
            courier_.send(port, message.from, {.type = Signal::Type::Unprogrammed, .subject = self_},
                          message.envelope.query);
    }
}

void MoteProgram::onReturned(Port& port, const Returned& message) {
    const Envelope& envelope = message.envelope;
    if (!isStrategys(envelope.kind))
        return exchange_.onReturned(port, message);
    if (envelope.kind == MessageKind::Activation) {
        if (Signal::decode(message.payload).type <= Signal::Type::Activate && message.cause == DropCause::NoAck)
            onUnanswered(port, envelope.to);
        return;
    }
    if (courier_.retries(port, message))
        return;
    Parcel parcel = Parcel::decode(message.payload);
    if (parcel.type != Parcel::Type::Role)
        return;
    port.countDrop(message.cause, envelope, message.payload);
    const auto blocked = static_cast<std::size_t>(std::ranges::find(parcel.route, envelope.to) - parcel.route.begin());
    dispatch(port, {Parcel::Type::Undelivered, std::move(parcel.route), std::move(parcel.alsoFor), blocked},
             envelope.query);
}

void MoteProgram::signal(Port& port, NodeIndex to, Signal::Type type) {
    courier_.send(port, to, {type, term_, role()->serial}, role()->query->number);
}

std::optional<std::size_t> MoteProgram::childWith(NodeIndex member) const {
    for (std::size_t index = 0; active_ && index < watches_.size(); ++index) {
        if (std::ranges::count(role()->children[index].members, member) > 0)
            return index;
    }
    return std::nullopt;
}

void MoteProgram::noteTraffic(Port& port, NodeIndex from) {
    const auto index = childWith(from);
    if (!index)
        return;
    Watch& watch = watches_[*index];
    const std::vector<NodeIndex>& members = role()->children[*index].members;
    if (watch.confirmed && members[watch.activeMember] != from)
        return signal(port, from, Signal::Type::StandDown);
    watch.activeMember = static_cast<std::size_t>(std::ranges::find(members, from) - members.begin());
    watch.confirmed = watch.heard = true;
    watch.reported = false;
}

void MoteProgram::checkChildren(Port& port) {
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        Watch& watch = watches_[index];
        if (watch.checkAt > port.now())
            continue;
        watch.checkAt = never;
        if (watch.heard)
            continue;
        const NodeIndex member = role()->children[index].members[watch.activeMember];
        watch.unanswered = 0;
        if (port.observedInDetail())
            tell(port, Kind::Step, "{} heard nothing in the slot of {}, and probes it.", member);
        signal(port, member, Signal::Type::Probe);
    }
}

void MoteProgram::onUnanswered(Port& port, NodeIndex member) {
    const auto index = childWith(member);
    if (!index)
        return;
    Watch& watch = watches_[*index];
    const std::vector<NodeIndex>& members = role()->children[*index].members;
    if (members[watch.activeMember] != member || watch.heard)
        return;
    if (!watch.reported)
        onNews(port, {.type = Signal::Type::Down, .subject = member});
    watch.activeMember = (watch.activeMember + 1) % members.size();
    watch.confirmed = true;
    if (++watch.unanswered >= members.size()) {
        if (!std::exchange(watch.reported, true))
            tell(port, Kind::Notable, "{} gets no answer from {}, which has no spare left.", member);
        return;
    }
    if (!watch.reported)
        tell(port, Kind::Notable, "{} gets no answer from {}, and calls on its cheapest spare, {}.", member,
             members[watch.activeMember]);
    signal(port, members[watch.activeMember], Signal::Type::Activate);
}

void MoteProgram::onNews(Port& port, const Signal& news) {
    courier_.send(port, flash_.parent, news, role()->query->number);
}

void MoteProgram::onSignal(Port& port, NodeIndex from, const Signal& received) {
    if (received.isNews())
        return onNews(port, received);
    if (received.type == Signal::Type::StandDown) {
        if (role()->members.size() > 1 && std::exchange(active_, false))
            tell(port, Kind::Notable, "{} learns from {} that it has been replaced, and goes dormant.", from);
        return;
    }
    if (role()->depth == 0)
        return;
    if (received.term < flash_.parentsTerm && from != flash_.parent)
        return signal(port, from, Signal::Type::StandDown);
    flash_.parentsTerm = std::max(flash_.parentsTerm, received.term);
    const bool redirected = from != flash_.parent;
    setParent(port, from);
    if (received.type == Signal::Type::Activate || (received.type == Signal::Type::Probe && !active_))
        wake(port);
    else if (redirected && active_ && flushAt_ == never && endsCycle(port))
        exchange_.flush(port, from);
}

void MoteProgram::wake(Port& port) {
    active_ = true;
    term_ = port.now();
    tell(port, Kind::Activation,
         role()->children.empty() ? "{} is activated by {}, and senses from the next epoch."
                                  : "{} is activated by {}, and redirects its children.",
         flash_.parent);
    onNews(port, {.type = Signal::Type::Woken, .subject = self_});
    // It cannot know which member of a child is active, so all are told, and it listens for who answers.
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        for (const NodeIndex member : role()->children[index].members)
            signal(port, member, Signal::Type::Redirect);
        watches_[index] = {.checkAt = port.now() + replyTime(port)};
    }
    port.setTimer(Timer::Heartbeat, port.now() + replyTime(port));
    flushSoon(port);
}

ProgramStatus MoteProgram::status() const {
    return {.parent = active_ ? flash_.parent : noNode,
            .depth = active_ ? std::optional(role()->depth) : std::nullopt,
            .version = role() && role()->depth > 0 ? 1U : 0U,
            .pending = exchange_.pending() + courier_.pending(),
            .resting = !active_,
            .cycle = role() ? role()->cycle : Epochs(1)};
}

void MoteProgram::onFailure(Port& port) const {
    Exchange(exchange_).dropAll(port, DropCause::NodeFailed);
}

void MoteProgram::draw(Sketch& sketch, NodeIndex self) const {
    if (!active_)
        sketch.shapes.push_back({role() ? &dormantLayer : &idleLayer, Sketch::Style::Pale, {self}});
    else if (const Names names = role()->fragments(); !names.empty())
        sketch.shapes.push_back({&fragmentLayer, Sketch::Style::Tag, {self}, fmt::format("{}", fmt::join(names, " "))});
}

std::vector<StateTable> MoteProgram::tables(const MoteConfig&, const PerNode<NodeId>& ids, Epoch) const {
    if (!role())
        return {{"Plan", {}, {{"State", "has no part in the plan"}}}};
    const auto idsOf = [&](const std::vector<NodeIndex>& nodes) {
        return fmt::format("{}",
                           fmt::join(nodes | std::views::transform([&](auto node) { return raw(ids[node]); }), ", "));
    };
    const auto when = [](Slot slot) {
        return fmt::format("{:.0f} to {:.0f} ms", 1000 * Seconds(slot.start).count(),
                           1000 * Seconds(slot.end()).count());
    };
    const Names fragments = role()->fragments();
    StateTable plan{"Plan",
                    {},
                    {{"State", active_ ? "active" : "dormant"},
                     {"Fragments", fragments.empty() ? "none: it relays" : listed(fragments, "and")},
                     {"Logical node", idsOf(role()->members)},
                     {"Cycle", fmt::format("{} epochs", role()->cycle.count())},
                     {"Buffered", fmt::format("{} bytes", exchange_.memory())}}};
    if (role()->depth > 0)
        plan.rows.push_back({"Slot", when(role()->slot)});
    if (role()->join && role()->depth > 0)
        plan.rows.push_back({"Join table", fmt::format("{} readings", exchange_.joinRows())});
    StateTable children{"Children", {"members", "active", "slot"}};
    for (std::size_t index = 0; index < watches_.size(); ++index) {
        const Role::Child& child = role()->children[index];
        children.rows.push_back(
            {idsOf(child.members), idsOf({child.members[watches_[index].activeMember]}), when(child.slot)});
    }
    return children.rows.empty() ? std::vector{plan} : std::vector{plan, children};
}

} // namespace motelens::snee
