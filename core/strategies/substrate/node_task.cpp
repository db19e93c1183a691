#include "strategies/substrate/node_task.h"

#include <fmt/format.h>

namespace motelens::substrate {

using Role = Pairing::Role;

class NodeTask::Turn {
public:
    Turn(NodeTask& task, Port& givenPort, TreeProgram& givenProgram)
        : port(givenPort), program(givenProgram), post{port, task.courier_, program.tree().congestion()}, task_(task),
          outer_(std::exchange(task.turn_, this)) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

    ~Turn() {
        task_.forwarder_.settleRepairs(routing());
        task_.turn_ = outer_;
        if (const Time next = task_.nextTime(); next < task_.armedAt_)
            port.setTimer(Timer::Task, task_.armedAt_ = next);
    }

    Forwarder::Context routing() const {
        return {{post, task_.forest_.trees(), task_.neighbours_, task_.query_->wave.treeDepth()}, task_};
    }
    JoinWindow::Context joining() const {
        const Query& query = *task_.query_;
        return {port,
                program,
                query.window,
                {&query.dynamicJoin, &query.staticJoin},
                query.retention(port.config()),
                query.placement == Placement::Hashed};
    }
    Initiation::Context initiating() const {
        return {
            post, *task_.query_, task_.round_, task_.forest_, task_.neighbours_, task_.pairs_, [this](Parcel& parcel) {
                task_.forwarder_.send(routing(), parcel);
            }};
    }

    Bytes statics() const {
        Bytes bytes;
        ByteWriter out(bytes);
        writeColumns(out, task_.query_->staticColumns, port.constants(), port.config().schema);
        return bytes;
    }

    Port& port;
    TreeProgram& program;
    const Post post;

private:
    NodeTask& task_;
    const Turn* outer_;
};

Polymorphic<Task> Query::makeTask(const MoteConfig&) const {
    return NodeTask(*this);
}

void NodeTask::onStart(Port& port, TreeProgram& program) {
    const Turn turn(*this, port, program);
    const MoteConfig& config = port.config();
    program.tree().congestion().detours = config.substrate.detours;
    program.tree().congestion().multipath = config.substrate.multipath;
    neverHeard_ = program.bulletins().neverHeard();
    if (program.isSink())
        registrar_.emplace();
    beginRound(turn, 0,
               query_->number == 0 ? SetUpTimetable(config).strategyTime() : config.calendar.startOf(query_->from));
}

void NodeTask::onStop(Port& port, TreeProgram& program) {
    if (program.isSink())
        port.report(
            event::PhaseBegan{"Termination", "The query ends, and the nodes let go of their pairs and summaries."});
    onFailure(port);
}

void NodeTask::beginRound(const Turn& turn, std::uint8_t number, Time start) {
    const MoteConfig& config = turn.port.config();
    forwarder_.forgetRoutes(turn.routing());
    requests_.clear();
    pairs_ = {};
    statics_ = turn.statics();
    round_ = Round(config, number, start, query_->wave.treeDepth(), query_->trees(config));
    state_ = State::Initiating;
    window_.ship(turn.joining(), {3});
    forest_ = {};
    if (turn.port.now() > start)
        return open(turn, true);
    forest_.begin(round_, query_->trees(config), query_->blankSummary(config));
    if (query_->placement != Placement::Sink) {
        const RowView own = turn.port.constants();
        neighbours_.begin(round_, query_->placement == Placement::Hashed
                                      ? std::optional(Spot::of({own[raw(column::x)], own[raw(column::y)]}))
                                      : std::nullopt);
    }
    summariseAt_ = round_.beaconsOf(0, 0);
    initiation_ =
        (query_->placement == Placement::Hashed ? initiateByHash : initiateBySearch)(round_, turn.port.self());
    phases_.clear();
    if (registrar_)
        phases_ = {{round_.searchOf(NodeIndex()), false}, {start, true}};
}

void NodeTask::summarise(const Turn& turn) {
    const MoteConfig& config = turn.port.config();
    SubtreeSummary own = query_->blankSummary(config);
    query_->summarise(turn.port.constants(), own);
    own.nodes.add(raw(turn.port.self()));
    for (const Located& neighbour :
         neighbours_.all().first(config.substrate.repair >= RouteRepair::L2 ? neighbours_.all().size() : 0))
        own.nodes.add(raw(neighbour.node));
    forest_.setOwn(turn.post, round_, std::move(own));
}

void NodeTask::endRound(const Turn& turn) {
    const bool isWhole = initiation_->isWhole() && forest_.isCertified();
    initiation_->count(pastCounts_);
    initiation_ = {};
    if (state_ != State::Initiating)
        return;
    state_ = State::Joining;
    pairs_.leaveToSink([](const Pairing& pairing) { return pairing.role == Role::Undecided; });
    pairBytes_ = pairs_.memory();
    overlapUntil_ = turn.port.now() < Time() ? std::nullopt : std::optional(turn.port.epoch() + query_->window.reach());
    if (!isWhole)
        open(turn, true);
}

void NodeTask::open(const Turn& turn, bool announces) {
    if (state_ == State::Ended)
        return;
    state_ = State::Open;
    pairs_.agreed.clear();
    pairs_.homed = pairBytes_ = 0;
    window_.ship(turn.joining(), {3});
    std::erase_if(requests_, [](const Notice& notice) { return notice.kind == Notice::Kind::Open; });
    if (announces)
        request(turn, {Notice::Kind::Open, turn.port.self(), statics_});
}

void NodeTask::request(const Turn& turn, const Notice& notice) {
    if (std::ranges::count(requests_, notice) > 0)
        return;
    requests_.push_back(notice);
    passUp(turn, notice);
}

void NodeTask::passUp(const Turn& turn, const Notice& notice) {
    if (registrar_)
        return registrar_->onRequest(turn.port, turn.program, *query_, notice);
    Bytes bytes = beginMessage(Topic::Open);
    ByteWriter(bytes).append(notice.encode());
    turn.program.tree().sendUp(turn.port, MessageKind::Repair,
                               notice.kind == Notice::Kind::Lost ? Traffic::Control : Traffic::Setup, bytes,
                               query_->number);
}

Epoch NodeTask::onBulletin(Port& port, TreeProgram& program, ByteView bulletin) {
    obey(Turn(*this, port, program), Notice::decode(bulletin));
    return port.epoch() + query_->retention(port.config());
}

void NodeTask::obey(const Turn& turn, const Notice& notice) {
    const MoteConfig& config = turn.port.config();
    std::erase(requests_, notice);
    if (notice.kind == Notice::Kind::Begin)
        return beginRound(turn, notice.round, config.calendar.startOf(config.calendar.first + notice.epoch));
    if (notice.kind == Notice::Kind::End) {
        countPairs(pastCounts_);
        state_ = State::Ended;
        requests_.clear();
        pairs_.agreed.clear();
        pairBytes_ = 0;
        forest_ = {};
        initiation_ = {};
        return;
    }
    if (notice.kind > Notice::Kind::Lost) {
        requests_.clear();
        initiation_ = {};
        return open(turn, false);
    }
    if (notice.node == turn.port.self()) {
        if (state_ != State::Open)
            open(turn, notice.kind == Notice::Kind::Lost);
        return;
    }
    pairs_.leaveToSink([&](const Pairing& pairing) { return pairing.partner == notice.node; });
    pairBytes_ = pairs_.memory();
    if (notice.kind == Notice::Kind::Open) {
        std::vector<Value> other(config.schema.columns.size(), null);
        ByteReader in(notice.statics);
        readColumns(in, query_->staticColumns, other, config.schema);
        pairs_.shipped.add(query_->arePair(turn.port.constants(), other) ? Sides::only(Side::First) : Sides());
        pairs_.shipped.add(query_->arePair(other, turn.port.constants()) ? Sides::only(Side::Second) : Sides());
    }
    window_.ship(turn.joining(), pairs_.shipped);
}

void NodeTask::onEpoch(Port& port, TreeProgram& program) {
    const Turn turn(*this, port, program);
    if (registrar_ && port.sensing() && port.observedInDetail())
        port.report(event::PhaseBegan{"Computation", state_ == State::Initiating
                                                         ? "Until the pairs are agreed, readings go to the sink."
                                                         : "Readings go to where their pairs are joined."});
    if (registrar_)
        registrar_->onEpoch(port, program, *query_, port.now() < round_.end());
    if (state_ == State::Ended || !port.sensing())
        return;
    window_.expire(turn.joining());
    for (const Notice& notice : (port.epoch().number() + raw(port.self())) % (query_->wave.lag().count() + 2) == 0
                                    ? requests_
                                    : std::vector<Notice>())
        passUp(turn, notice);
    const bool changed = turn.statics() != statics_;
    if (changed) {
        statics_ = turn.statics();
        summarise(turn);
    }
    if (std::exchange(neverHeard_, program.bulletins().neverHeard()) != program.bulletins().neverHeard() || changed)
        open(turn, true);
    if (port.now() >= round_.end())
        forest_.follow(turn.post, round_, program.tree());
}

Sides NodeTask::shippedSides(Epoch epoch) const {
    return state_ != State::Joining || epoch <= overlapUntil_ || registrar_ ? Sides{3} : pairs_.shipped;
}

void NodeTask::onReading(Port& port, TreeProgram& program, RowView reading) {
    const Sides sides = query_->sidesOf(reading);
    if (sides.none())
        return;
    const Turn turn(*this, port, program);
    const bool ships = (shippedSides(port.epoch()).bits & sides.bits) != 0;
    if (ships)
        program.submit(port, reading, sides);
    window_.addOwn(turn.joining(), reading, sides, ships, pairs_.joinsInPlace);
    if (state_ != State::Joining || std::ranges::count(pairs_.agreed, Role::Sends, &Pairing::role) == 0)
        return;
    outgoing_.clear();
    ByteWriter out(outgoing_);
    query_->tuples.write(out, reading, sides);
    outgoingSides_ = sides;
    // Before the wave starts, so that results can go up with it.
    sendAt_ = port.config().contended
                  ? turn.post.within(port.now(),
                                     std::max((query_->wave.start(port.epoch()) - port.now()) * 3 / 4, Duration()))
                  : port.now();
    if (!port.config().contended)
        sendToJoinPoints(turn);
}

void NodeTask::sendToJoinPoints(const Turn& turn) {
    sendAt_ = never;
    Parcel multicast{.payload = outgoing_};
    std::vector<Located> homes;
    for (const Pairing& pairing : pairs_.agreed) {
        if (pairing.role != Role::Sends || !outgoingSides_.has(pairing.side))
            continue;
        if (pairing.spot && std::ranges::count(homes, pairing.partner, &Located::node) == 0)
            homes.push_back({pairing.partner, *pairing.spot});
        else if (!pairing.spot && std::ranges::none_of(multicast.paths, [&](const PathVector& path) {
                     return path.back() == pairing.partner;
                 }))
            multicast.paths.emplace_back(pairing.path.begin() + 1, pairing.path.end());
    }
    forwarder_.send(turn.routing(), multicast);
    for (const Located& home : homes) {
        Parcel parcel{.bearing = Bearing{home.at}, .addressee = home.node, .payload = outgoing_};
        forwarder_.send(turn.routing(), parcel);
    }
}

void NodeTask::passToSink(const Turn& turn, RowView reading, Sides sides) const {
    // The sink takes its own readings as it makes them.
    if (!registrar_ || nodeOf(reading) != nodeOf(turn.port.constants()))
        turn.program.submit(turn.port, reading, sides);
}

void NodeTask::arrived(const Post& post, const Parcel& parcel) {
    if (!parcel.isTuple) {
        if (initiation_)
            initiation_->onParcel(turn_->initiating(), parcel.payload);
        return;
    }
    ++received_;
    row_.resize(post.port.config().schema.columns.size(), null);
    ByteReader in(parcel.payload);
    const Sides sides = query_->readTuple(in, post.port.epoch(), row_);
    // Its sender counts on this node. If this node has any pair that it leaves to the sink, it may be that one.
    const bool inDoubt = state_ == State::Initiating || state_ == State::Open || registrar_ ||
                         (query_->usesPaths() && std::ranges::any_of(bothSides, [&](Side side) {
                              return sides.has(side) && pairs_.shipped.has(other(side));
                          }));
    if (inDoubt)
        passToSink(*turn_, row_, sides);
    window_.addReceived(turn_->joining(), row_, sides, inDoubt);
}

void NodeTask::stranded(const Post& post, NodeIndex target, ByteView tuple) {
    std::vector<Value> row(post.port.config().schema.columns.size(), null);
    ByteReader in(tuple);
    const Sides sides = query_->readTuple(in, post.port.epoch(), row);
    passToSink(*turn_, row, sides);
    request(*turn_, {Notice::Kind::Lost, target});
}

void NodeTask::onMessage(Port& port, TreeProgram& program, const Incoming& message) {
    const Turn turn(*this, port, program);
    switch (message.envelope.kind) {
    case MessageKind::Routed:
        return forwarder_.onMessage(turn.routing(), message);
    case MessageKind::Summary:
        return forest_.onSummary(turn.post, round_, message.from, message.payload);
    case MessageKind::Search:
        if (initiation_)
            initiation_->onSearch(turn.initiating(), message);
        break;
    default:
        onTopic(turn, message);
    }
    if (initiation_ && initiation_->isCrowded() && state_ == State::Initiating) {
        open(turn, false);
        request(turn, {Notice::Kind::Crowded});
    }
}

void NodeTask::onTopic(const Turn& turn, const Incoming& message) {
    ByteReader in(message.payload);
    const Topic topic{in.byte()};
    if (topic <= Topic::Acquaintances) {
        neighbours_.onMessage(turn.post, message, topic, in);
    } else if (topic <= Topic::Go) {
        forest_.onMessage(turn.post, round_, neighbours_, message.from, topic, in);
    } else if (topic == Topic::Open) {
        if (turn.program.tree().onChildFrame(turn.port, message))
            passUp(turn, Notice::decode(in.rest()));
    } else if (topic >= Topic::Probe) {
        forwarder_.repairer().onMessage(turn.routing(), message, topic, in);
    } else if (topic == Topic::Echo) {
        if (initiation_)
            initiation_->onEcho(turn.initiating(), message.from, in.rest());
    } else if (Letter letter = Letter::decode(topic, in); letter.path.back() != turn.port.self()) {
        turn.initiating().pass(topic == Topic::Found ? shortcut(turn.initiating(), std::move(letter)) : letter);
    } else if (initiation_ && letter.round == round_.number()) {
        initiation_->onLetter(turn.initiating(), std::move(letter));
    }
}

void NodeTask::onReturned(Port& port, TreeProgram& program, const Returned& message) {
    const Turn turn(*this, port, program);
    const MessageKind kind = message.envelope.kind;
    ByteReader in(message.payload);
    const auto topic = kind == MessageKind::Repair ? std::optional(Topic{in.byte()}) : std::nullopt;
    // A notice is asked for again until it is heard.
    if (topic == Topic::Open || courier_.retry(port, program.tree().congestion(), message))
        return;
    if (message.envelope.to != everyone) {
        neighbours_.drop(message.envelope.to);
        forest_.drop(turn.post, round_, message.envelope.to);
    }
    if (kind == MessageKind::Routed)
        forwarder_.onReturned(turn.routing(), message);
    else if (topic)
        forwarder_.repairer().onReturned(turn.routing(), *topic, in);
}

Time NodeTask::nextTime() const {
    return std::min({sendAt_, summariseAt_, neighbours_.nextTime(), forest_.nextTime(),
                     forwarder_.repairer().nextTime(),
                     initiation_ ? std::min(initiation_->nextTime(), round_.end()) : never,
                     phases_.empty() ? never : phases_.back().first});
}

void NodeTask::onTimer(Port& port, TreeProgram& program) {
    const Time now = port.now();
    if (now < armedAt_)
        return;
    armedAt_ = never;
    const Turn turn(*this, port, program);
    if (!phases_.empty() && phases_.back().first <= now) {
        const bool hashes = query_->placement == Placement::Hashed;
        port.report(
            phases_.back().second
                ? event::PhaseBegan{"Summaries",
                                    "Nodes greet their neighbours, and each tree grows and sums up its subtrees."}
                : event::PhaseBegan{"Initiation", hashes ? "Each node registers at the home of its key."
                                                         : "Each node of the first side searches for its partners."});
        phases_.pop_back();
    }
    if (sendAt_ <= now)
        sendToJoinPoints(turn);
    if (summariseAt_ <= now) {
        summariseAt_ = never;
        summarise(turn);
    }
    if (neighbours_.nextTime() <= now)
        neighbours_.onTime(turn.post, round_);
    forest_.onTime(turn.post, round_, program.tree());
    forwarder_.repairer().onTime(turn.routing());
    if (initiation_ && round_.end() <= now)
        endRound(turn);
    else if (initiation_ && initiation_->nextTime() <= now)
        initiation_->onTime(turn.initiating());
}

void NodeTask::onFailure(Port& port) const {
    courier_.reportLoss(port);
    forwarder_.reportLoss(port, query_->number);
}

std::size_t NodeTask::memory() const {
    return courier_.memory() + neighbours_.memory() + forest_.memory() + forwarder_.memory() +
           (initiation_ ? initiation_->memory() : 0) + pairBytes_ + window_.size() * (query_->tuples.size() + 1);
}

bool NodeTask::busy() const {
    return courier_.holdsAny() || forwarder_.repairer().isBusy() || sendAt_ != never ||
           (registrar_ && !registrar_->hasEnded());
}

} // namespace motelens::substrate
