#include "routing/neighbourhood.h"

namespace motelens {
namespace {

/// A contended channel loses broadcasts, so each is repeated.
int copies(const Port& port) {
    return port.config().contended ? 3 : 1;
}

Time momentOf(const Post& post, const Round& round, int greeting) {
    const Duration share = round.greetingSpan() / copies(post.port);
    return post.within(round.hellos() + greeting * share, share * 3 / 4);
}

} // namespace

void Neighbourhood::begin(const Round& round, std::optional<Spot> position) {
    position_ = position;
    next_ = round.hellos();
    sent_ = -1;
}

void Neighbourhood::onTime(const Post& post, const Round& round) {
    if (sent_ < 0) {
        heard_.clear();
        located_.clear();
        memory_ = 0;
        next_ = momentOf(post, round, ++sent_);
        return;
    }
    const bool isHello = sent_ < copies(post.port);
    Bytes bytes = beginMessage(isHello ? Topic::Hello : Topic::Acquaintances);
    ByteWriter out(bytes);
    if (isHello && position_)
        position_->write(out);
    for (const Heard& each : std::span(heard_).first(isHello ? 0 : heard_.size()))
        writeNode(out, each.located.node);
    post.send(everyone, MessageKind::Overlay, Traffic::Setup, bytes);
    next_ = ++sent_ < 2 * copies(post.port) ? momentOf(post, round, sent_) : never;
}

void Neighbourhood::onMessage(const Post& post, const Incoming& message, Topic topic, ByteReader& in) {
    const NodeIndex self = post.port.self();
    const auto known = std::ranges::find(heard_, message.from, [](const Heard& each) { return each.located.node; });
    if (topic == Topic::Hello) {
        if (known != heard_.end() || message.quality < goodLink)
            return;
        heard_.push_back({{message.from, in.done() ? Spot() : Spot::read(in)},
                          {message.quality, mix(raw(self) ^ raw(message.from))}});
        if (heard_.size() > capacity)
            heard_.erase(std::ranges::min_element(heard_, {}, &Heard::rank));
        return;
    }
    if (known == heard_.end() || !known->hears.empty())
        return;
    while (!in.done())
        known->hears.push_back(readNode(in));
    if (std::ranges::count(known->hears, self) == 0)
        return;
    located_.push_back(known->located);
    memory_ += addressBytes * (1 + known->hears.size()) + (position_ ? 8 : 0);
}

void Neighbourhood::drop(NodeIndex node) {
    std::erase_if(located_, [node](const Located& each) { return each.node == node; });
}

bool Neighbourhood::reaches(NodeIndex neighbour, NodeIndex other) const {
    return std::ranges::any_of(heard_, [&](const Heard& each) {
        return each.located.node == neighbour && std::ranges::count(each.hears, other) > 0;
    });
}

} // namespace motelens
