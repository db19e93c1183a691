#include "routing/collector.h"

#include "model/input_limits.h"

namespace motelens {
namespace {

/// For counting memory: what a mote needs for one value of a group's key or one call's state.
constexpr std::size_t groupFieldBytes = 6;

Epoch epochOfRecord(ByteView record, Epoch now) {
    ByteReader in(record);
    return readEpoch(in, now);
}

} // namespace

void Collector::load(Port& port, Tree& tree, std::shared_ptr<const Cargo> cargo) {
    if (cargo_)
        flush(port, tree, never);
    cargo_ = std::move(cargo);
    merges_ = cargo_->wave.slotted();
    share_ = port.random().unit();
    introducedWith_ = noNode;
}

Time Collector::dueTime(const Tree& tree, Epoch epoch, double share) const {
    return cargo_->wave.sendTime(epoch, tree.dataDepth().value_or(cargo_->wave.treeDepth()), share);
}

Collector::Batch& Collector::batchFor(Port& port, const Tree& tree, Epoch epoch, bool own) {
    const auto [place, isNew] = batches_.try_emplace(epoch);
    Batch& batch = place->second;
    if (!isNew)
        return batch;
    const Wave& wave = cargo_->wave;
    const std::uint32_t depth = std::min(tree.dataDepth().value_or(wave.treeDepth()), wave.treeDepth());
    if (place != batches_.begin() && wave.carrier(std::prev(place)->first) == wave.carrier(epoch)) {
        batch.due = std::prev(place)->second.due;
        return batch;
    }
    // Senders that collide in one epoch's slot should not meet again in the next.
    batch.due = dueTime(tree, epoch, merges_ && port.config().contended ? port.random().unit() : share_);
    if (batch.due < port.now()) {
        if (lateAt_ > port.now()) {
            batch.due = lateAt_;
            return batch;
        }
        // Old readings that a new filter calls for turn up everywhere at once, so they form a small wave of their own.
        const std::uint32_t turns = own && merges_ ? wave.treeDepth() - depth + 1 : 1;
        const double jitter = port.config().contended ? port.random().unit() : 0;
        batch.due = lateAt_ = port.now() + scaled(wave.gather(), turns + jitter);
    }
    port.setTimer(Timer::Flush, batch.due);
    return batch;
}

/// An old reading goes with this epoch's wave if that is still to come. One that nothing has called for may wait for
/// the next, since the reading that it has just matched does.
Collector::Batch& Collector::denseBatchFor(Port& port, const Tree& tree, Epoch epoch, bool own) {
    const Wave& wave = cargo_->wave;
    const Epoch next = wave.carrier(port.epoch());
    const bool joinsNext = wave.carrier(epoch) < next && (next == port.epoch() || (own && !cargo_->twoWay)) &&
                           dueTime(tree, next, share_) >= port.now();
    Batch& batch = batchFor(port, tree, joinsNext ? next : wave.carrier(epoch), own);
    if (isUnknown(tree))
        batch.bundle.introductions.push_back(introduction(port, tree));
    return batch;
}

Introduction Collector::introduction(const Port& port, const Tree& tree) {
    introducedWith_ = tree.nextHop();
    Introduction made{port.self(), nodeOf(port.constants()), tree.parent() == noNode ? port.self() : tree.nextHop()};
    for (const Neighbour& each : tree.neighbours().entries()) {
        if (cargo_->introducing == Introducing::Neighbours && each.failures == 0 &&
            each.linkCost < NeighbourTable::hopCost * 3 / 2)
            made.neighbours.push_back(each.node);
    }
    return made;
}

void Collector::reportFault(Port& port, const Tree& tree, NodeIndex suspect) {
    Introduction word = introduction(port, tree);
    word.fault = suspect;
    denseBatchFor(port, tree, port.epoch(), true).bundle.introductions.push_back(std::move(word));
}

void Collector::reportOutflow(Port& port, const Tree& tree, Outflow outflow) {
    Bundle& bundle = denseBatchFor(port, tree, port.epoch(), true).bundle;
    Introduction word = introduction(port, tree);
    word.neighbours.clear();
    word.outflow = outflow;
    bundle.introductions.push_back(std::move(word));
}

void Collector::sendIfOverfull(Port& port, Tree& tree, Batch& batch) {
    const MoteConfig& config = port.config();
    const auto half = static_cast<std::size_t>(config.tree.buffer + 1) / 2;
    if (config.contended && (batch.groups.size() > half || batch.tuples.size() > half * config.payload)) {
        batch.due = port.now();
        onTimer(port, tree);
    }
}

void Collector::submit(Port& port, Tree& tree, RowView reading, Sides sides) {
    Batch& batch = cargo_->dense ? denseBatchFor(port, tree, epochOf(reading), true)
                                 : batchFor(port, tree, epochOf(reading), true);
    if (cargo_->aggregator)
        return cargo_->aggregator->add(batch.groups, {reading.data()});
    if (cargo_->isDense)
        return cargo_->dense->add(batch.bundle, reading, sides);
    batch.tuples.reserve(cargo_->tuples.size());
    ByteWriter out(batch.tuples);
    cargo_->tuples.write(out, reading, sides);
}

/// A full message goes on as it is, so a relay keeps and decodes only what is left over.
void Collector::receiveDense(Port& port, Tree& tree, const Envelope& envelope, ByteView message) {
    const bool goesOn = !merges_ || cargo_->dense->isFull(message, cargo_->denseRoom);
    if (goesOn)
        offer(port, tree, envelope, message);
    if (goesOn && !isUnknown(tree))
        return;
    Batch& batch = denseBatchFor(port, tree, epochOfRecord(message, port.epoch()), false);
    if (!goesOn)
        cargo_->dense->unpack(message, port.epoch(), batch.bundle);
}

void Collector::receive(Port& port, Tree& tree, const Envelope& envelope, ByteView message) {
    if (envelope.kind == MessageKind::Dense && cargo_ && envelope.query == cargo_->number)
        return receiveDense(port, tree, envelope, message);
    if (!merges_ || envelope.query != cargo_->number)
        return offer(port, tree, envelope, message);
    if (envelope.kind == MessageKind::Partials)
        return cargo_->forEachPartial(message, port.epoch(),
                                      [&](Epoch epoch, RowView key, const Group& group, ByteView) {
                                          Batch& batch = batchFor(port, tree, epoch, false);
                                          cargo_->aggregator->merge(batch.groups, key, group);
                                          sendIfOverfull(port, tree, batch);
                                      });
    for (ByteReader in(message); !in.done();) {
        Batch& batch = batchFor(port, tree, epochOfRecord(in.rest(), port.epoch()), false);
        ByteWriter(batch.tuples).append(in.take(cargo_->tuples.size()));
        sendIfOverfull(port, tree, batch);
    }
}

template <class Send>
void Collector::pack(const Port& port, Time dueBy, Send send) const {
    const MoteConfig& config = port.config();
    const Envelope envelope{.kind = cargo_->aggregator ? MessageKind::Partials : MessageKind::Tuples,
                            .query = cargo_->number};
    Packer packer(config, [&](ByteView message) { send(envelope, message); });
    Bytes record;
    const Bundle* bundle = nullptr;
    Bundle several;
    for (const auto& [epoch, batch] : batches_) {
        if (batch.due > dueBy)
            continue;
        if (bundle && !batch.bundle.empty()) {
            if (bundle != &several)
                several = *bundle;
            several.append(batch.bundle);
            bundle = &several;
        } else if (!batch.bundle.empty()) {
            bundle = &batch.bundle;
        }
        packer.addEach(batch.tuples, cargo_->tuples.size());
        for (const auto& [key, group] : batch.groups) {
            if (cargo_->densePartials) {
                cargo_->densePartials->add(several, epoch, key, group);
                continue;
            }
            record.clear();
            record.reserve(config.payload);
            ByteWriter out(record);
            cargo_->partials->write(out, epoch, key, group);
            packer.add(record);
        }
    }
    packer.finish();
    if (cargo_->densePartials)
        cargo_->densePartials->pack(several, port.epoch(), cargo_->denseRoom,
                                    [&](ByteView message) { send(envelope, message); });
    if (bundle)
        cargo_->dense->pack(*bundle, port.epoch(), cargo_->denseRoom, [&](ByteView message) {
            send({.kind = MessageKind::Dense, .query = cargo_->number}, message);
        });
}

void Collector::flush(Port& port, Tree& tree, Time dueBy) {
    pack(port, dueBy, [&](const Envelope& envelope, ByteView message) { offer(port, tree, envelope, message); });
    std::erase_if(batches_, [&](const auto& batch) { return batch.second.due <= dueBy; });
}

void Collector::onTimer(Port& port, Tree& tree) {
    flush(port, tree, port.now());
}

void Collector::offer(Port& port, Tree& tree, const Envelope& envelope, ByteView message) {
    if (tree.parent() == noNode && !port.config().tree.repair)
        port.countDrop(DropCause::NoRoute, envelope, message);
    else if (!held_.empty() || !tree.sendUp(port, envelope.kind, Traffic::Data, message, envelope.query))
        hold(port, envelope, message);
}

void Collector::hold(Port& port, const Envelope& envelope, ByteView message) {
    const MoteConfig& config = port.config();
    const Epoch epoch = epochOfRecord(message, port.epoch());
    Held* last = held_.empty() ? nullptr : &held_.back();
    if (config.merge && last && last->envelope.query == envelope.query && last->envelope.kind == envelope.kind &&
        last->message.size() + message.size() <= config.payload) {
        ByteWriter(last->message).append(message);
        last->oldest = std::min(last->oldest, epoch);
    } else if (config.contended && std::ssize(held_) >= config.tree.buffer) {
        return port.countDrop(DropCause::QueueFull, envelope, message);
    } else {
        held_.push_back({envelope, epoch, Bytes(message.begin(), message.end())});
    }
    heldBytes_ += message.size();
}

void Collector::onReturned(Port& port, const Returned& message) {
    // The sink can tell a repeated tuple, but a partial aggregate that arrived twice would be counted twice.
    const bool mayCountTwice = message.mayHaveArrived && message.envelope.kind == MessageKind::Partials;
    if (mayCountTwice || !port.config().tree.repair)
        port.countDrop(message.cause, message.envelope, message.payload);
    else
        hold(port, message.envelope, message.payload);
}

void Collector::release(Port& port, Tree& tree) {
    while (!held_.empty()) {
        const Held& first = held_.front();
        if (port.epoch() - first.oldest > limits::heldAge)
            port.countDrop(DropCause::TooOld, first.envelope, first.message);
        else if (!tree.sendUp(port, first.envelope.kind, Traffic::Data, first.message, first.envelope.query))
            return;
        heldBytes_ -= first.message.size();
        held_.pop_front();
    }
}

std::size_t Collector::memory() const {
    std::size_t bytes = heldBytes_;
    for (const auto& [epoch, batch] : batches_) {
        bytes += batch.tuples.size();
        if (cargo_->dense)
            bytes += cargo_->dense->count(batch.bundle) * cargo_->tuples.size();
        if (const auto& aggregator = cargo_->aggregator)
            bytes +=
                batch.groups.size() * groupFieldBytes * (1 + aggregator->keys().size() + aggregator->calls().size());
    }
    return bytes;
}

void Collector::reportLoss(Port& port) const {
    const auto lose = [&](const Envelope& envelope, ByteView message) {
        port.countDrop(DropCause::NodeFailed, envelope, message);
    };
    for (const Held& held : held_)
        lose(held.envelope, held.message);
    if (cargo_)
        pack(port, never, lose);
}

} // namespace motelens
