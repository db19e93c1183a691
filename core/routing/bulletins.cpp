#include "routing/bulletins.h"

namespace motelens {
namespace {

/// Time for a bulletin that a neighbour has to reach this node by the usual way.
Time afterRelays(const Port& port) {
    return port.now() + port.config().hop * (port.config().contended ? 32 : 2);
}

} // namespace

void Bulletins::take(Tree& tree, std::uint64_t version, ByteView body, const Apply& apply) {
    version_ = version;
    ++heard_;
    tree.setVersion(version);
    memory_ += body.size();
    log_.push_back({version, Epoch(), Bytes(body.begin(), body.end())});
    const std::size_t place = log_.size() - 1;
    const Epoch expires = apply(body);
    log_[place].expires = expires;
}

void Bulletins::relay(Port& port, const Tree& tree) {
    Bytes message;
    for (const Item& item : log_) {
        if (item.version <= relayed_ || !tree.hasChildren(port))
            continue;
        message.clear();
        ByteWriter out(message);
        out.count(item.version);
        out.append(item.body);
        if (!port.send({everyone, MessageKind::Bulletin, Traffic::Query, 0, false, true}, message))
            port.countDrop(DropCause::QueueFull, {.kind = MessageKind::Bulletin}, message);
    }
    relayed_ = version_;
}

void Bulletins::publish(Port& port, Tree& tree, ByteView body, const Apply& apply) {
    take(tree, version_ + 1, body, apply);
    relay(port, tree);
}

void Bulletins::onBulletin(Port& port, Tree& tree, ByteView message, const Apply& apply) {
    ByteReader in(message);
    const std::uint64_t version = in.count();
    if (version != version_ + 1)
        return expect(port, version, afterRelays(port));
    take(tree, version, in.rest(), apply);
    if (!port.config().contended)
        return relay(port, tree);
    const auto frames = static_cast<double>(frame::fragmentOf(message, port.config().payload, 0).count);
    port.setTimer(Timer::Relay, port.now() + scaled(port.config().hop, (frames + 1) * 6 * port.random().unit()));
}

void Bulletins::adopt(Tree& tree, ByteView body, const Apply& apply) {
    if (version_ == 0)
        take(tree, ++relayed_, body, apply);
}

void Bulletins::forEachMissed(ByteView message, const std::function<void(std::uint64_t, ByteView)>& visit) {
    ByteReader in(message);
    for (const std::uint64_t latest = in.count(); !in.done();) {
        const std::uint64_t version = latest - in.count();
        visit(version, in.take(in.count()));
    }
}

void Bulletins::onCatchUp(Port& port, Tree& tree, ByteView message, const Apply& apply) {
    const std::uint64_t latest = ByteReader(message).count();
    if (latest <= version_)
        return;
    relay(port, tree);
    forEachMissed(message, [&](std::uint64_t version, ByteView body) {
        if (version > version_)
            take(tree, version, body, apply);
    });
    version_ = relayed_ = latest;
    tree.setVersion(latest);
    if (tree.hasChildren(port))
        tree.advertise(port);
}

void Bulletins::onBeacon(Port& port, const Incoming& message, const Beacon& beacon) {
    expect(port, beacon.version, afterRelays(port));
    if (message.envelope.to != port.self() || beacon.version >= version_)
        return;
    Bytes missed;
    ByteWriter out(missed);
    out.count(version_);
    for (const Item& item : log_) {
        if (item.version > beacon.version) {
            out.count(version_ - item.version);
            out.count(item.body.size());
            out.append(item.body);
        }
    }
    if (!port.send({message.from, MessageKind::CatchUp, message.envelope.traffic, 0, false, true}, missed))
        port.countDrop(DropCause::QueueFull, {.kind = MessageKind::CatchUp}, missed);
}

void Bulletins::expect(Port& port, std::uint64_t version, Time by) {
    newest_ = std::max(newest_, version);
    if (version > version_ && by < askAt_) {
        askAt_ = by;
        port.setTimer(Timer::Ask, by);
    }
}

void Bulletins::onTimer(Port& port, Tree& tree, Timer timer) {
    if (timer == Timer::Relay)
        return relay(port, tree);
    if (port.now() < askAt_)
        return;
    askAt_ = never;
    if (newest_ > version_ && tree.parent() != noNode)
        tree.announce(port);
}

void Bulletins::onEpoch(Port& port, Tree& tree) {
    if (log_.size() > 1) {
        std::erase_if(log_, [&](const Item& item) {
            const bool expired = item.expires < port.epoch() && item.version <= relayed_;
            memory_ -= expired ? item.body.size() : 0;
            return expired;
        });
    }
    if (newest_ > version_ && tree.parent() != noNode)
        tree.announce(port);
}

} // namespace motelens
