#include "strategies/common/tree_program.h"

#include <fmt/format.h>

namespace motelens {

void TreeProgram::submit(Port& port, RowView reading, Sides sides) {
    collector_.submit(port, tree_, reading, sides);
}

void TreeProgram::publishAs(Port& port, std::uint8_t firstByte, ByteView body) {
    Bytes bulletin{firstByte};
    ByteWriter(bulletin).append(body);
    bulletins_.publish(port, tree_, bulletin, applier(port));
}

Bulletins::Apply TreeProgram::applier(Port& port) {
    return [this, &port](ByteView bulletin) { return apply(port, bulletin); };
}

Epoch TreeProgram::apply(Port& port, ByteView bulletin) {
    ByteReader in(bulletin);
    if (const std::uint8_t number = in.byte(); number != queryBulletin)
        return query_ && number == query_->number ? task_->onBulletin(port, *this, in.rest()) : port.epoch();
    upcoming_.push_back(std::any_cast<std::shared_ptr<const NodeQuery>>(port.decoded(in.rest(), decoder_)));
    if (startDueQuery(port) && port.now() >= Time())
        sample(port);
    return Epoch(std::numeric_limits<std::int64_t>::max());
}

bool TreeProgram::startDueQuery(Port& port) {
    const Epoch epoch = std::max(port.epoch(), port.config().calendar.first);
    const auto later = std::ranges::find_if(upcoming_, [&](const auto& query) { return query->from > epoch; });
    if (later == upcoming_.begin())
        return false;
    if (task_)
        task_->onStop(port, *this);
    tree_.congestion() = {};
    query_ = *(later - 1);
    upcoming_.erase(upcoming_.begin(), later);
    upcoming_.shrink_to_fit();
    task_ = query_->makeTask(port.config());
    tree_.setFirstDepth(query_->wave.treeDepth());
    collector_.load(port, tree_, query_);
    tree_.setDetour(port, {});
    task_->onStart(port, *this);
    return true;
}

void TreeProgram::sample(Port& port) {
    task_->onEpoch(port, *this);
    if (const RowView reading = query_->isIdle() ? RowView() : port.sense(); !reading.empty())
        task_->onReading(port, *this, reading);
}

/// Whatever happened may have given the node a parent, or filled its tables.
void TreeProgram::settle(Port& port) {
    if (collector_.holdsAny())
        collector_.release(port, tree_);
    port.countMemory(tree_.neighbours().entries().size() * NeighbourTable::entryBytes + bulletins_.memory() +
                     collector_.memory() + (task_ ? task_->memory() : 0));
}

void TreeProgram::onBoot(Port& port) {
    tree_.onBoot(port);
}

void TreeProgram::onEpoch(Port& port) {
    tree_.onEpoch(port);
    bulletins_.onEpoch(port, tree_);
    if (!upcoming_.empty())
        startDueQuery(port);
    if (task_)
        sample(port);
    settle(port);
}

void TreeProgram::onTimer(Port& port, Timer timer) {
    switch (timer) {
    case Timer::Flush:
        return collector_.onTimer(port, tree_);
    case Timer::Task:
        task_->onTimer(port, *this);
        return settle(port);
    case Timer::Resume:
        return onQueueFree(port);
    case Timer::Ask:
    case Timer::Relay:
        return bulletins_.onTimer(port, tree_, timer);
    default:
        onTreeTimer(port, timer);
    }
}

void TreeProgram::onTreeTimer(Port& port, Timer timer) {
    if (timer == Timer::Report && query_ && query_->opening == Opening::Lean && port.now() < Time())
        return;
    if (timer == Timer::Report)
        tree_.onTimer(port, timer, [&] { return task_ ? task_->report(port, *this) : Bytes(); });
    else
        tree_.onTimer(port, timer, [this] { return bulletins_.first(); });
    if (timer == Timer::Report && tree_.route() && port.config().contended) {
        const SetUpTimetable timetable(port.config());
        bulletins_.expect(port, 1, timetable.queryTime() + (tree_.route()->depth + 2) * timetable.step());
    }
}

void TreeProgram::onData(Port& port, const Incoming& message) {
    collector_.receive(port, tree_, message.envelope, message.payload);
    if (collector_.holdsAny() || (query_ && query_->wave.slotted()))
        settle(port);
}

void TreeProgram::onBeacon(Port& port, const Incoming& message) {
    const Beacon beacon = Beacon::decode(message.payload);
    if (!beacon.bulletin.empty()) {
        bulletins_.adopt(tree_, beacon.bulletin, applier(port));
        // No report will tell it.
        if (beacon.parent == port.self() && query_ && query_->opening == Opening::Lean)
            tree_.noteChild(port);
    }
    tree_.onBeacon(port, message, beacon);
    bulletins_.onBeacon(port, message, beacon);
}

void TreeProgram::onMessage(Port& port, const Incoming& message) {
    if (message.envelope.congested) {
        tree_.congestion().hear(port, message.from);
        if (message.envelope.to != port.self())
            return;
    }
    switch (message.envelope.kind) {
    case MessageKind::Tuples:
    case MessageKind::Partials:
    case MessageKind::Dense:
        if (!tree_.onChildFrame(port, message))
            return port.countDrop(DropCause::NoRoute, message.envelope, message.payload);
        return onData(port, message);
    case MessageKind::Beacon:
        onBeacon(port, message);
        if (!collector_.holdsAny())
            return;
        break;
    case MessageKind::Report:
        if (const ByteView rider = tree_.onReport(port, message); !rider.empty() && task_) {
            onRider(port, rider);
            break;
        }
        return;
    case MessageKind::Bulletin:
        bulletins_.onBulletin(port, tree_, message.payload, applier(port));
        break;
    case MessageKind::CatchUp:
        bulletins_.onCatchUp(port, tree_, message.payload, applier(port));
        break;
    default:
        if (task_ && message.envelope.query == query_->number)
            task_->onMessage(port, *this, message);
        else if (message.envelope.kind == MessageKind::Routed)
            port.countDrop(DropCause::TooOld, message.envelope, message.payload);
    }
    settle(port);
}

void TreeProgram::onReturned(Port& port, const Returned& message) {
    tree_.onReturned(port, message);
    if (isCargo(message.envelope.kind))
        collector_.onReturned(port, message);
    else if (isStrategys(message.envelope.kind) && task_ && message.envelope.query == query_->number)
        task_->onReturned(port, *this, message);
    else
        port.countDrop(message.cause, message.envelope, message.payload);
    settle(port);
}

void TreeProgram::onQueueFree(Port& port) {
    if (task_)
        task_->onQueueFree(port, *this);
    settle(port);
}

ProgramStatus TreeProgram::status() const {
    return {tree_.parent(), tree_.route() ? std::optional(tree_.route()->depth) : std::nullopt, bulletins_.version(),
            collector_.pending() + (task_ && task_->busy() ? 1 : 0)};
}

void TreeProgram::onFailure(Port& port) const {
    collector_.reportLoss(port);
    if (task_)
        task_->onFailure(port);
}

void TreeProgram::draw(Sketch& sketch, NodeIndex self) const {
    if (task_)
        task_->draw(sketch, self);
}

std::vector<StateTable> TreeProgram::tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const {
    std::vector<StateTable> tables;
    if (task_)
        task_->describe(tables, config, ids, now);
    if (isSink())
        return tables;
    StateTable& table = tables.emplace_back(StateTable{"Neighbour table", {"node", "depth", "cost", "state"}});
    std::vector<Neighbour> neighbours = tree_.neighbours().entries();
    std::ranges::sort(neighbours, {},
                      [](const Neighbour& each) { return std::tuple(!each.usable, each.rank(), each.node); });
    for (const Neighbour& each : neighbours) {
        const char* state = each.node == tree_.parent() ? "parent"
                            : each.usable               ? ""
                            : each.failures > 0         ? "failed"
                                                        : "no route";
        table.rows.push_back({std::to_string(raw(ids[each.node])), std::to_string(each.route.depth),
                              fmt::format("{:.1f}", static_cast<double>(each.rank()) / NeighbourTable::hopCost),
                              state});
    }
    return tables;
}

} // namespace motelens
