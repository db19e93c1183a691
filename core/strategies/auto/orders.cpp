#include "strategies/auto/orders.h"

#include "model/error.h"
#include "net/bits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace motelens::adaptive {

namespace {

/// An end that is the domain's own takes one bit.
void writeBox(BitWriter& out, const Box& box, const Dimensions& dimensions) {
    for (std::size_t index = 0; index < dimensions.size(); ++index) {
        const Cells domain = dimensions[index].domain();
        const Cells cells = box.at(index);
        if (domain.size() == 1)
            continue;
        out.flag(cells.first != domain.first);
        if (cells.first != domain.first)
            out.bits(cells.first - domain.first, bitsFor(domain.last - domain.first));
        out.flag(cells.last != domain.last);
        if (cells.last != domain.last)
            out.count(cells.last - cells.first);
    }
}

Box readBox(BitReader& in, const Dimensions& dimensions) {
    Box box = domainOf(dimensions);
    for (Cells& cells : box) {
        if (cells.size() == 1)
            continue;
        if (in.flag())
            cells.first += static_cast<Cell>(in.bits(bitsFor(cells.last - cells.first)));
        if (in.flag())
            cells.last = cells.first + static_cast<Cell>(in.count());
    }
    return box;
}

void writeSpan(BitWriter& out, Epoch base, Epoch from, Epoch to) {
    out.count(static_cast<std::uint64_t>((from - base).count()));
    out.count(static_cast<std::uint64_t>((to - from).count()));
}

void readSpan(BitReader& in, Epoch base, Epoch& from, Epoch& to) {
    from = base + Epochs(static_cast<std::int64_t>(in.count()));
    to = from + Epochs(static_cast<std::int64_t>(in.count()));
}

void writeRoll(BitWriter& out, const std::optional<Roll>& roll, Epoch from) {
    out.flag(roll.has_value());
    if (!roll)
        return;
    out.count(static_cast<std::uint64_t>((from.previous() - roll->asOf).count()));
    out.count(roll->edges.size());
    for (std::uint32_t last = 0; const NodeIndex edge : roll->edges)
        out.count(raw(edge) - std::exchange(last, raw(edge)));
}

std::optional<Roll> readRoll(BitReader& in, Epoch from) {
    if (!in.flag())
        return std::nullopt;
    Roll roll{from.previous() - Epochs(static_cast<std::int64_t>(in.count()))};
    for (std::uint64_t left = in.count(), edge = 0; left > 0; --left)
        roll.edges.push_back(static_cast<NodeIndex>(edge += in.count()));
    return roll;
}

} // namespace

NodeIndex Member::uplinkFor(Sides passed) const {
    const auto point = std::ranges::find_if(fanout.stops.rbegin(), fanout.stops.rend(), &Fanout::Stop::joins);
    return overlap(passed, toSink) || !overlap(passed, travelling) || point == fanout.stops.rend() ? node()
                                                                                                   : point->node;
}

std::pair<Epoch, Epoch> Orders::span() const {
    auto ends = hush ? std::pair(hush->from, hush->to) : std::pair(calls.at(0).from, calls.at(0).to);
    for (const Call& call : calls)
        ends = {std::min(ends.first, call.from), std::max(ends.second, call.to)};
    return ends;
}

Bytes Orders::encode(const PerSide<Dimensions>& dimensions, const MoteConfig& config) const {
    Bytes bytes;
    const Epoch base = empty() ? config.calendar.first : span().first;
    ByteWriter(bytes).integer((base - config.calendar.first).count());
    BitWriter out(bytes);
    out.flag(hush.has_value());
    if (hush) {
        writeSpan(out, base, hush->from, hush->to);
        for (const Side side : bothSides) {
            out.flag(hush->silence.quiet[side].has_value());
            if (hush->silence.quiet[side]) {
                writeBox(out, *hush->silence.quiet[side], dimensions[side]);
                writeRoll(out, hush->silence.rolls[side], hush->from);
            }
        }
        out.count(hush->silence.members.size());
        for (const Member& member : hush->silence.members) {
            for (const Sides sides : {member.sides, member.travelling, member.toSink})
                out.bits(sides.bits, 2);
            out.flag(member.meetsOnlyHosts);
            out.flag(member.broadcasts);
            out.flag(member.tallies);
            member.fanout.write(out, config.nodeCount);
        }
    }
    out.count(calls.size());
    for (const Call& call : calls) {
        out.bits(raw(call.side), 1);
        writeSpan(out, base, call.from, call.to);
        writeBox(out, call.box, dimensions[call.side]);
    }
    if (empty())
        out.flag(surveys);
    if (trunk)
        trunk->write(out, config.nodeCount);
    out.finish();
    return bytes;
}

Orders Orders::decode(ByteView bytes, const PerSide<Dimensions>& dimensions, const MoteConfig& config) {
    ByteReader whole(bytes);
    const Epoch base = config.calendar.first + Epochs(whole.integer());
    BitReader in(whole);
    Orders orders;
    if (in.flag()) {
        Hush& hush = orders.hush.emplace();
        readSpan(in, base, hush.from, hush.to);
        for (const Side side : bothSides) {
            if (in.flag()) {
                hush.silence.quiet[side] = readBox(in, dimensions[side]);
                hush.silence.rolls[side] = readRoll(in, hush.from);
            }
        }
        hush.silence.members.resize(BitReader::atMost(in.count(), bytes.size() * 8));
        for (Member& member : hush.silence.members) {
            for (Sides* sides : {&member.sides, &member.travelling, &member.toSink})
                *sides = {static_cast<std::uint8_t>(in.bits(2))};
            member.meetsOnlyHosts = in.flag();
            member.broadcasts = in.flag();
            member.tallies = in.flag();
            member.fanout = Fanout::read(in, config.nodeCount);
        }
    }
    orders.calls.resize(BitReader::atMost(in.count(), bytes.size() * 8));
    for (Call& call : orders.calls) {
        call.side = bothSides.at(in.bits(1));
        readSpan(in, base, call.from, call.to);
        call.box = readBox(in, dimensions[call.side]);
    }
    orders.surveys = orders.empty() && in.flag();
    if (orders.empty() && !orders.surveys)
        orders.trunk = Fanout::read(in, config.nodeCount);
    return orders;
}

std::string describe(const Member& member, const PerNode<NodeId>& ids) {
    std::set<NodeId> sorted;
    for (const Fanout::Stop& stop : member.fanout.stops) {
        if (stop.joins)
            sorted.insert(ids[stop.node]);
    }
    std::vector<std::string> points;
    points.reserve(sorted.size());
    for (const NodeId id : sorted)
        points.push_back(std::to_string(raw(id)));
    return fmt::format("join at node{} {}{}", points.size() > 1 ? "s" : "", listed(points, "and"),
                       member.broadcasts && member.fanout.hops() > 0 ? ", by broadcast" : "");
}

std::string describe(const Silence& silence, const PerSide<Dimensions>& dimensions, const Schema& schema) {
    if (!silence.members.empty())
        return "nodes send their readings to join points";
    std::vector<std::string> parts;
    for (const Side side : bothSides) {
        if (silence.quiet[side])
            parts.push_back(fmt::format("the {} table's readings with {}", side == Side::First ? "first" : "second",
                                        describe(*silence.quiet[side], dimensions[side], schema)));
    }
    return parts.empty() ? "send all that can join" : fmt::format("keep back {}", fmt::join(parts, ", and "));
}

std::string describe(const Orders& orders, const PerSide<Dimensions>& dimensions, const Schema& schema) {
    constexpr std::size_t mostListed = 3;
    if (orders.surveys)
        return "report your links";
    if (orders.trunk)
        return fmt::format("send data along a trunk of {} hops", orders.trunk->hops());
    std::vector<std::string> parts;
    if (const auto& hush = orders.hush)
        parts.push_back(
            fmt::format("from epoch {}, {}", hush->from.number(), describe(hush->silence, dimensions, schema)));
    for (const Call& call : std::span(orders.calls).first(std::min(orders.calls.size(), mostListed)))
        parts.push_back(fmt::format("send readings with {} in epochs {} to {}",
                                    describe(call.box, dimensions[call.side], schema), call.from.number(),
                                    call.to.number()));
    if (orders.calls.size() > mostListed)
        parts.push_back(fmt::format("and {} more", orders.calls.size() - mostListed));
    return fmt::format("{}", fmt::join(parts, "; "));
}

} // namespace motelens::adaptive
