#include "strategies/common/sink_program.h"

#include <fmt/format.h>

namespace motelens {

SinkProgram::SinkProgram(QueryDecoder decoder, std::vector<SinkQuery> queries)
    : TreeProgram(decoder, true), queries_(std::make_shared<std::vector<SinkQuery>>(std::move(queries))),
      task_(queries_->front().network.sinkTask), row_(queries_->front().plan->schema().columns.size(), null) {}

void SinkProgram::onBoot(Port& port) {
    port.report(event::PhaseBegan{
        "Tree", opensWithQuery() ? "Beacons spread from the sink with the query; each node picks a parent."
                                 : "Beacons spread from the sink; each node picks a parent and reports to it."});
    TreeProgram::onBoot(port);
    if (opensWithQuery())
        sendNextQuery(port);
    else
        port.setTimer(Timer::Query, SetUpTimetable(port.config()).queryTime());
}

void SinkProgram::sendNextQuery(Port& port) {
    const MoteConfig& config = port.config();
    const SinkQuery& next = queries_->at(queriesSent_++);
    const NodeQuery& outgoing = *next.network.query;
    Bytes body{next.strategy};
    ByteWriter out(body);
    outgoing.write(out, config, opensWithQuery() ? Wave::mostLevels(config) : tree().deepest());
    const std::string what = outgoing.isIdle() ? "word that no query runs" : "the query";
    if (outgoing.opening == Opening::TreeFirst)
        port.report(event::PhaseBegan{
            next.network.spreadName,
            outgoing.number == 0
                ? fmt::format("The tree is {} deep. The sink sends {} down it.", tree().deepest(), what)
                : fmt::format("The sink sends {} from epoch {} on.", what, outgoing.from.number())});
    publishAs(port, queryBulletin, body);
    if (queriesSent_ < queries_->size()) {
        const Duration notice =
            config.contended ? 32 * config.hop * (tree().deepest() + 1) : config.calendar.period / 16;
        port.setTimer(Timer::Query, config.calendar.startOf((*queries_)[queriesSent_].network.query->from) - notice);
    }
}

void SinkProgram::onEpoch(Port& port) {
    if (startDueQuery(port)) {
        earlierCounts_ = ownCounts();
        task_ = (*queries_)[query().number].network.sinkTask;
    }
    TreeProgram::onEpoch(port);
    task_->onEpoch(port, *this);
    const Wave& wave = query().wave;
    patience_ = std::max(patience_, wave.close(port.epoch()) - port.now());
    if (query().twoWay && (port.sensing() || task_->busy()) && wave.carrier(port.epoch()) == port.epoch())
        port.setTimer(Timer::Collected, wave.end(port.epoch()));
    if (!port.sensing() || query().isIdle())
        return;
    if (wave.carrier(port.epoch()) == port.epoch())
        port.setTimer(Timer::Wave, wave.start(port.epoch()) - Duration(1));
    if ((*queries_)[query().number].plan->closesEpochs())
        port.setTimer(Timer::Close, open_[port.epoch()] = wave.close(port.epoch()));
}

void SinkProgram::closeDueEpochs(Port& port) {
    std::erase_if(open_, [&](const auto& open) {
        if (open.second <= port.now())
            port.closeEpoch(open.first);
        return open.second <= port.now();
    });
}

void SinkProgram::onTimer(Port& port, Timer timer) {
    switch (timer) {
    case Timer::Query:
        return sendNextQuery(port);
    case Timer::Wave:
        if (port.observedInDetail())
            port.report(event::PhaseBegan{(*queries_)[query().number].network.waveName,
                                          query().wave.slotted()
                                              ? "Data climbs the tree a level at a time, merging as it meets."
                                              : "Each node sends at its own moment; relays forward at once."});
        return;
    case Timer::Collected:
        return task_->onCollected(port, *this);
    case Timer::SinkTask:
        return task_->onTimer(port, *this);
    case Timer::Close:
        return closeDueEpochs(port);
    default:
        TreeProgram::onTimer(port, timer);
    }
}

bool SinkProgram::runsIn(std::size_t number, Epoch epoch) const {
    return number + 1 == queries_->size() || epoch < (*queries_)[number + 1].network.query->from;
}

void SinkProgram::accept(Port& port, std::size_t number, RowView reading, Sides sides) {
    const SinkQuery& known = (*queries_)[number];
    if (known.network.query->selections.empty())
        sides = known.plan->sidesOf(reading);
    port.deliver(reading, number == query().number ? task_->admit(port, reading, sides) : sides);
}

void SinkProgram::submit(Port& port, RowView reading, Sides sides) {
    accept(port, query().number, reading, sides);
}

void SinkProgram::reportFault(Port& port, NodeIndex suspect) {
    const Introduction word{
        .node = port.self(), .id = nodeOf(port.constants()), .parent = port.self(), .fault = suspect};
    task_->onBundle(port, *this, {.introductions = {word}}, {});
}

/// A node that missed a new query goes on with the old one for a while. What it sends of those epochs is of no use.
bool SinkProgram::acceptSent(Port& port, std::size_t number, Sides sides) {
    // A join point may return one of the sink's own readings, which it has already.
    if (const RowView own = port.constants(); !own.empty() && nodeOf(own) == nodeOf(row_))
        return true;
    if (runsIn(number, epochOf(row_)))
        accept(port, number, row_, sides);
    return runsIn(number, epochOf(row_));
}

void SinkProgram::onBundle(Port& port, const Incoming& message) {
    const std::size_t number = message.envelope.query;
    const NodeQuery& cargo = *queries_->at(number).network.query;
    bundle_.codes.clear();
    bundle_.introductions.clear();
    cargo.dense->unpack(message.payload, port.epoch(), bundle_);
    if (number == query().number)
        task_->onBundle(port, *this, bundle_, message.payload);
    for (std::size_t index = 0; index < cargo.dense->count(bundle_); ++index) {
        if (!acceptSent(port, number, cargo.readTuple(bundle_, index, row_)))
            port.countDrop(DropCause::TooOld, message.envelope, {});
    }
}

void SinkProgram::onData(Port& port, const Incoming& message) {
    if (message.envelope.kind == MessageKind::Dense)
        return onBundle(port, message);
    const std::size_t number = message.envelope.query;
    const NodeQuery& cargo = *queries_->at(number).network.query;
    if (message.envelope.kind == MessageKind::Partials)
        return cargo.forEachPartial(message.payload, port.epoch(),
                                    [&](Epoch epoch, RowView key, const Group& group, ByteView record) {
                                        if (open_.contains(epoch) && runsIn(number, epoch))
                                            port.deliver(epoch, key, group);
                                        else
                                            port.countDrop(DropCause::TooOld, message.envelope, record);
                                    });
    for (ByteReader in(message.payload); !in.done();) {
        const ByteView rest = in.rest();
        if (!acceptSent(port, number, cargo.readTuple(in, port.epoch(), row_)))
            port.countDrop(DropCause::TooOld, message.envelope, rest.first(cargo.tuples.size()));
    }
}

void SinkProgram::onRider(Port& port, ByteView rider) {
    TreeProgram::onRider(port, rider);
    task_->onReport(port, rider);
}

ProgramStatus SinkProgram::status() const {
    ProgramStatus status = TreeProgram::status();
    status.roundTrip = patience_;
    status.cycle = hasQuery() ? query().wave.span() : Epochs(1);
    status.pending += open_.size() + (task_->busy() ? 1 : 0);
    return status;
}

std::vector<StateTable> SinkProgram::tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const {
    std::vector<StateTable> tables;
    task_->describe(tables, config, ids, now);
    std::ranges::move(TreeProgram::tables(config, ids, now), std::back_inserter(tables));
    return tables;
}

NamedCounts SinkProgram::counts() const {
    NamedCounts all = ownCounts();
    for (const auto& [name, count] : TreeProgram::counts())
        all[name] += count;
    return all;
}

NamedCounts SinkProgram::ownCounts() const {
    NamedCounts counts = earlierCounts_;
    for (const auto& [name, count] : task_->counts())
        counts[name] += count;
    return counts;
}

} // namespace motelens
