#include "routing/forwarder.h"

#include <fmt/format.h>

namespace motelens {
namespace {

enum Flag : std::uint8_t { Geographic = 1, Business = 2 };
constexpr int flagBits = 2;
/// Patches can lead to each other in a circle. After half this many, a parcel has a fresh way sought.
constexpr std::uint8_t mostReroutings = 12;

/// Swaps the next hop for another neighbour that also reaches the hop after it, which makes the path no longer.
void spread(const Forwarder::Context& context, PathVector& path, Random draws) {
    const Post& post = context.post;
    if (path.size() < 2 || (!post.congestion.multipath && !post.congestion.has(post.port, path.front())))
        return;
    // The same draws for each of a parcel's paths keep those together that can be.
    std::pair best(std::numeric_limits<std::uint64_t>::max(), path.front());
    for (const Located& other : context.neighbours.all()) {
        if (!post.congestion.has(post.port, other.node) && context.neighbours.reaches(other.node, path[1]) &&
            std::ranges::count(path | std::views::drop(1), other.node) == 0)
            best = std::min(best, {draws.fork(other.node)(), other.node});
    }
    path.front() = best.second;
}

} // namespace

void Parcel::encode(Bytes& bytes, std::span<const PathVector> onward) const {
    bytes.assign(
        1, static_cast<std::uint8_t>(reroutings << flagBits | (bearing ? Geographic : 0) | (isTuple ? 0 : Business)));
    ByteWriter out(bytes);
    if (bearing) {
        bearing->write(out);
        out.count(raw(addressee) + 1U);
    } else {
        writePaths(out, onward);
    }
    out.append(payload);
}

void Parcel::decode(ByteView bytes) {
    ByteReader in(bytes);
    const std::uint8_t flags = in.byte();
    reroutings = flags >> flagBits;
    isTuple = (flags & Business) == 0;
    if ((flags & Geographic) != 0) {
        bearing = Bearing::read(in);
        addressee = NodeIndex{static_cast<std::uint32_t>(in.count() - 1)};
    } else {
        readPaths(in, paths);
    }
    payload = in.rest();
}

void Forwarder::sendGeographically(const Context& context, Parcel& parcel, NodeIndex sender) {
    const Post& post = context.post;
    if (parcel.addressee == post.port.self())
        return context.client.arrived(post, parcel);
    const bool circles = parcel.bearing->hops > 4 * post.port.config().nodeCount;
    const NodeIndex next =
        circles ? noNode
        : context.neighbours.has(parcel.addressee)
            ? parcel.addressee
            : nextHop(*parcel.bearing, context.neighbours.self(post.port), context.neighbours.all(), sender);
    if (next != noNode) {
        Bytes bytes;
        parcel.encode(bytes, {});
        post.send(next, MessageKind::Routed, parcel.isTuple ? Traffic::Data : Traffic::Setup, bytes);
    } else if (parcel.isTuple) {
        context.client.stranded(post, parcel.addressee, parcel.payload);
    } else if (parcel.addressee == noNode && !circles) {
        context.client.arrived(post, parcel);
    }
}

bool Forwarder::patch(const Context& context, Parcel& parcel, PathVector& path) {
    const NodeIndex target = path.back();
    const auto found = patches_.find(target);
    if (found == patches_.end() || std::ranges::count(found->second.broken, path.front()) == 0)
        return true;
    Patch& known = found->second;
    if (parcel.reroutings == mostReroutings / 2 && !known.way.empty())
        mend(context, path);
    if (!known.way.empty() && parcel.reroutings < mostReroutings) {
        path = known.way;
        return true;
    }
    if (known.isSought && parcel.reroutings < mostReroutings &&
        std::ssize(known.waiting) < context.post.port.config().substrate.repairBuffer)
        known.waiting.emplace_back(parcel.reroutings, Bytes(parcel.payload.begin(), parcel.payload.end()));
    else
        context.client.stranded(context.post, target, parcel.payload);
    return false;
}

void Forwarder::send(const Context& context, Parcel& parcel, NodeIndex sender) {
    if (parcel.bearing)
        return sendGeographically(context, parcel, sender);
    const Post& post = context.post;
    std::vector<PathVector>& paths = parcel.paths;
    if (std::erase_if(paths, [](const PathVector& path) { return path.empty(); }) > 0)
        context.client.arrived(post, parcel);
    if (!patches_.empty()) {
        const std::vector<PathVector> before = paths;
        paths.clear();
        for (PathVector path : before) {
            if (patch(context, parcel, path))
                paths.push_back(std::move(path));
        }
        parcel.reroutings += paths != before && parcel.reroutings < mostReroutings ? 1 : 0;
    }
    if (post.congestion.isOn() && !paths.empty()) {
        const Random draws = post.port.random().fork(post.port.now().time_since_epoch().count());
        std::ranges::for_each(paths, [&](PathVector& path) { spread(context, path, draws); });
    }
    std::ranges::sort(paths, std::less());
    Bytes bytes;
    bytes.reserve(paths.empty() ? 0 : post.port.config().payload);
    for (auto first = paths.begin(); first != paths.end();) {
        const NodeIndex next = first->front();
        const auto last =
            post.port.config().substrate.multicast
                ? std::find_if(first, paths.end(), [next](const PathVector& path) { return path.front() != next; })
                : first + 1;
        std::for_each(first, last, [](PathVector& path) { path.erase(path.begin()); });
        parcel.encode(bytes, {first, last});
        post.send(next, MessageKind::Routed, Traffic::Data, bytes);
        first = last;
    }
}

void Forwarder::onMessage(const Context& context, const Incoming& message) {
    Parcel parcel;
    parcel.decode(message.payload);
    send(context, parcel, message.from);
}

void Forwarder::mend(const Context& context, const PathVector& rest) {
    Patch& known = patches_[rest.back()];
    known.way.clear();
    known.isSought = true;
    ++repairsBegun_;
    context.post.narrate(event::Decision::Kind::Repair, [&] {
        const Port& port = context.post.port;
        return fmt::format("The path to {} is broken between {} and {}, so another way is sought.",
                           port.nameOf(rest.back()), context.post.ownName(), port.nameOf(rest.front()));
    });
    repairer_.begin(context, rest);
}

void Forwarder::onReturned(const Context& context, const Returned& message) {
    Parcel parcel;
    parcel.decode(message.payload);
    const NodeIndex failed = message.envelope.to;
    for (PathVector& path : parcel.paths) {
        path.insert(path.begin(), failed);
        const auto [place, isNew] = patches_.try_emplace(path.back());
        Patch& known = place->second;
        if (std::ranges::count(known.broken, failed) == 0)
            known.broken.push_back(failed);
        if (isNew || (!known.way.empty() && known.way.front() == failed))
            mend(context, path);
    }
    // A geographic parcel starts afresh, since its face has changed.
    if (parcel.bearing)
        parcel.bearing->perimeter.reset();
    if (parcel.bearing && failed == parcel.addressee && parcel.isTuple)
        context.client.stranded(context.post, failed, parcel.payload);
    else
        send(context, parcel);
}

void Forwarder::settleRepairs(const Context& context) {
    for (const auto& [target, way] : repairer_.takeOutcomes()) {
        const auto found = patches_.find(target);
        if (found == patches_.end())
            continue;
        Patch& known = found->second;
        known.isSought = false;
        known.way = way;
        repairsMade_ += way.empty() ? 0 : 1;
        known.broken.erase(std::remove(known.broken.begin(), known.broken.end(), way.empty() ? noNode : way.front()),
                           known.broken.end());
        context.post.narrate(event::Decision::Kind::Repair, [&, &target = target, hops = way.size()] {
            return hops == 0 ? fmt::format("No way from {} to {} is found, so its pairs will be joined at the sink.",
                                           context.post.ownName(), context.post.port.nameOf(target))
                             : fmt::format("The path from {} to {} is mended, with {} hops.", context.post.ownName(),
                                           context.post.port.nameOf(target), hops);
        });
        for (const auto& [reroutings, tuple] : std::exchange(known.waiting, {})) {
            Parcel parcel{.paths = {way}, .reroutings = static_cast<std::uint8_t>(reroutings + 1), .payload = tuple};
            way.empty() ? context.client.stranded(context.post, target, tuple) : send(context, parcel);
        }
    }
}

void Forwarder::forgetRoutes(const Context& context) {
    for (const auto& [target, known] : std::exchange(patches_, {})) {
        for (const auto& [reroutings, tuple] : known.waiting)
            context.client.stranded(context.post, target, tuple);
    }
    repairer_.abandon();
}

std::size_t Forwarder::memory() const {
    std::size_t bytes = 0;
    for (const auto& [target, known] : patches_) {
        bytes += addressBytes * (1 + known.broken.size() + known.way.size());
        for (const auto& [reroutings, tuple] : known.waiting)
            bytes += 1 + tuple.size();
    }
    return bytes;
}

void Forwarder::reportLoss(Port& port, std::uint8_t query) const {
    for (const auto& [target, known] : patches_) {
        for (const auto& [reroutings, tuple] : known.waiting)
            port.countDrop(DropCause::NodeFailed, {.kind = MessageKind::Tuples, .query = query}, tuple);
    }
}

std::vector<PathVector> Forwarder::mendedPaths(NodeIndex self) const {
    std::vector<PathVector> paths;
    for (const auto& [target, known] : patches_) {
        if (known.way.empty())
            continue;
        PathVector& path = paths.emplace_back(known.way);
        path.insert(path.begin(), self);
    }
    return paths;
}

} // namespace motelens
