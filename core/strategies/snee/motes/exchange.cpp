#include "strategies/snee/motes/exchange.h"

#include <utility>

namespace motelens::snee {
namespace {

constexpr std::uint8_t mostRefusals = 3;

} // namespace

void Exchange::load(Port& port, const Role& role) {
    if (!query_ || query_->number != role.query->number || !role.join)
        join_ = role.join ? std::optional(SemiJoin(*role.join)) : std::nullopt;
    else if (!join_)
        join_.emplace(*role.join);
    if (query_ && query_->number != role.query->number)
        dropAll(port, DropCause::TooOld);
    query_ = role.query;
}

void Exchange::beginCycle(Epoch epoch) {
    if (join_)
        join_->expectNothingBefore(epoch);
}

void Exchange::buffer(RowView reading, Sides sides) {
    ByteWriter out(tuples_);
    query_->tuples.write(out, reading, sides);
}

void Exchange::add(RowView reading, Sides sides) {
    if (query_->aggregator)
        query_->aggregator->add(groups_[epochOf(reading)], {reading.data()});
    else if (join_)
        join_->add(reading, sides, [this](RowView partner, Sides its) { buffer(partner, its); });
    else
        buffer(reading, sides);
}

void Exchange::receive(Port& port, ByteView message) {
    if (!query_->aggregator && !join_)
        return ByteWriter(tuples_).append(message);
    std::vector<Value> row(port.config().schema.columns.size(), null);
    Group group;
    for (ByteReader in(message); !in.done();) {
        if (join_) {
            const Sides sides = query_->readTuple(in, port.epoch(), row);
            add(row, sides);
        } else {
            const Epoch epoch = query_->partials->read(in, port.epoch(), row, group);
            query_->aggregator->merge(groups_[epoch], row, group);
        }
    }
}

Envelope Exchange::envelope(NodeIndex parent) const {
    return {.to = parent,
            .kind = query_->aggregator ? MessageKind::Partials : MessageKind::Tuples,
            .traffic = Traffic::Data,
            .persistent = true,
            .query = query_->number};
}

void Exchange::pack(const MoteConfig& config) {
    Packer packer(config, [this](ByteView message) {
        outbox_.emplace_back(message.begin(), message.end());
        outboxBytes_ += message.size();
    });
    packer.addEach(tuples_, query_->tuples.size());
    for (const auto& [epoch, groups] : groups_) {
        for (const auto& [key, group] : groups) {
            Bytes record;
            ByteWriter out(record);
            query_->partials->write(out, epoch, key, group);
            packer.add(record);
        }
    }
    packer.finish();
    tuples_.clear();
    groups_.clear();
}

void Exchange::flush(Port& port, NodeIndex parent) {
    pack(port.config());
    refusals_ = 0;
    parentAnswers_ = false;
    pausedUntil_ = Time::min();
    resume(port, parent);
}

void Exchange::resume(Port& port, NodeIndex parent) {
    if (port.now() < pausedUntil_ || refusals_ >= mostRefusals)
        return;
    for (; sent_ < outbox_.size() && port.send(envelope(parent), outbox_[sent_]);) {
        outboxBytes_ -= outbox_[sent_++].size();
        lastRefused_ = false;
        // The ideal radio would try every message on a dead parent at once, so the first goes ahead alone.
        if (!port.config().contended && !std::exchange(parentAnswers_, true) && sent_ < outbox_.size())
            return port.setTimer(Timer::Relay, pausedUntil_ = port.now() + port.config().hop + Duration(1));
    }
    if (sent_ == outbox_.size()) {
        outbox_.clear();
        sent_ = 0;
    }
}

void Exchange::onReturned(Port& port, const Returned& message) {
    // The sink can tell a repeated tuple, but a partial aggregate that arrived twice would be counted twice.
    if ((message.mayHaveArrived && query_->aggregator) || message.envelope.query != query_->number) {
        port.countDrop(message.cause, message.envelope, message.payload);
    } else {
        outbox_.emplace_back(message.payload.begin(), message.payload.end());
        outboxBytes_ += message.payload.size();
    }
    if (std::exchange(lastRefused_, true))
        return;
    ++refusals_;
    parentAnswers_ = false;
    const MoteConfig& config = port.config();
    pausedUntil_ = port.now() + scaled(config.hop, config.contended ? 8 + 16 * port.random().unit() : 6);
    port.setTimer(Timer::Relay, pausedUntil_);
}

void Exchange::dropOutbox(Port& port, DropCause cause) {
    for (; sent_ < outbox_.size(); ++sent_)
        port.countDrop(cause, envelope(everyone), outbox_[sent_]);
    outbox_.clear();
    sent_ = outboxBytes_ = 0;
}

void Exchange::dropRefused(Port& port) {
    if (std::exchange(refusals_, 0) > 0)
        dropOutbox(port, DropCause::NoAck);
}

void Exchange::dropAll(Port& port, DropCause cause) {
    if (pending() == 0)
        return;
    pack(port.config());
    dropOutbox(port, cause);
}

std::size_t Exchange::memory() const {
    std::size_t bytes = tuples_.size() + outboxBytes_ + (join_ ? join_->size() * query_->tuples.size() : 0);
    Bytes records;
    ByteWriter out(records);
    for (const auto& [epoch, groups] : groups_) {
        for (const auto& [key, group] : groups)
            query_->partials->write(out, epoch, key, group);
    }
    return bytes + records.size();
}

} // namespace motelens::snee
