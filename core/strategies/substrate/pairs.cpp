#include "strategies/substrate/pairs.h"

#include <numeric>

namespace motelens::substrate {
namespace {

std::size_t entryBytes(const Pairing& pairing) {
    return 1 + addressBytes * std::max<std::size_t>(pairing.path.size(), 1) + (pairing.spot ? 8 : 0);
}

} // namespace

Pairing* Pairs::find(NodeIndex partner, Side side) {
    const auto found =
        std::ranges::find_if(agreed, [&](const Pairing& each) { return each.partner == partner && each.side == side; });
    return found == agreed.end() ? nullptr : &*found;
}

Pairing& Pairs::findOrAdd(NodeIndex partner, Side side) {
    Pairing* known = find(partner, side);
    return known ? *known : agreed.emplace_back(Pairing{partner, side});
}

bool Pairs::tryRole(const Query& query, Pairing& pairing, Pairing::Role role, PathVector path) {
    pairing.path = std::move(path);
    pairing.role = role;
    const auto windows = static_cast<std::size_t>(std::ranges::count(agreed, Pairing::Role::Joins, &Pairing::role));
    if (query.pairBytes == 0 ||
        memory() + windows * static_cast<std::size_t>(query.window.reach().count()) * query.tuples.size() <=
            query.pairBytes)
        return true;
    pairing.path.clear();
    pairing.role = Pairing::Role::Undecided;
    ++unfit;
    return false;
}

void Pairs::leaveToSink(const std::function<bool(const Pairing&)>& which) {
    std::erase_if(agreed, [&](const Pairing& each) {
        if (!which(each))
            return false;
        shipped.add(Sides::only(each.side));
        return true;
    });
}

std::size_t Pairs::memory() const {
    return std::transform_reduce(agreed.begin(), agreed.end(), std::size_t{0}, std::plus(), entryBytes);
}

Bytes Letter::encode() const {
    Bytes bytes{raw(topic), round};
    ByteWriter out(bytes);
    writePath(out, path);
    out.append(body);
    return bytes;
}

Letter Letter::decode(Topic topic, ByteReader& in) {
    return {topic, in.byte(), readPath(in), {in.rest().begin(), in.rest().end()}};
}

} // namespace motelens::substrate
