#include "strategies/auto/query.h"

#include "model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace motelens::adaptive {

PerSide<Point> Query::pointsOf(RowView reading, Sides sides) const {
    PerSide<Point> points{};
    for (const Side side : bothSides) {
        if (sides.has(side))
            points[side] = pointOf(dimensions[side], reading);
    }
    return points;
}

Sides Query::sidesOpenTo(RowView reading, const Schema& schema) const {
    const auto isOpen = [&](const Expr& test) {
        bool isSent = true;
        test.forEachColumn([&](const Expr& read) {
            isSent &= read.column == column::id || std::ranges::count(tuples.columns(), read.column) > 0;
        });
        return !isStatic(test, schema) || (isSent && holds(test, reading));
    };
    Sides open;
    for (const Side side : bothSides)
        open.add(std::ranges::all_of(conjunctsOf(selections[raw(side)]), isOpen) ? Sides::only(side) : Sides());
    return open;
}

std::optional<Detour> Query::detourOf(NodeIndex node) const {
    for (std::size_t place = 1; trunk && place < trunk->stops.size(); ++place) {
        if (const Fanout::Stop& stop = trunk->stops[place]; stop.node == node)
            return Detour{trunk->stops[stop.before].node, trunk->depthOf(place), number};
    }
    return std::nullopt;
}

std::string Query::describeBulletin(ByteView bulletin, const MoteConfig& config) const {
    return describe(Orders::decode(bulletin, dimensions, config), dimensions, config.schema);
}

std::string Query::describeMessage(MessageKind, ByteView message, const Topology&) const {
    return Parcel::decode(message).readings.empty() ? "the count of its broadcasts" : "readings to be joined";
}

ByteView Query::bundleIn(MessageKind kind, ByteView message) const {
    return kind == MessageKind::Routed ? Parcel::decode(message).readings : NodeQuery::bundleIn(kind, message);
}

std::string plansUsed(const NamedCounts& counts) {
    std::vector<std::string> used;
    for (const std::string_view name : planNames) {
        if (const auto epochs = counts.find(fmt::format("auto.{}_epochs", name));
            epochs != counts.end() && epochs->second > 0)
            used.push_back(fmt::format("{} for {}{}", name, fmt::group_digits(epochs->second),
                                       !used.empty()         ? ""
                                       : epochs->second == 1 ? " epoch"
                                                             : " epochs"));
    }
    return used.empty() ? "" : listed(used, "and");
}

std::vector<std::pair<std::string, std::string>> Query::remarksOn(const NamedCounts& counts) const {
    const std::string used = plansUsed(counts);
    if (used.empty())
        return {};
    return {{"Plans", fmt::format("{}; {} frames predicted, control aside", used,
                                  fmt::group_digits(counts.at("auto.predicted_frames")))}};
}

void Query::writeOwn(ByteWriter& out, const Schema& schema) const {
    const unsigned addressBits = trunk ? bitsFor(raw(std::ranges::max(trunk->stops, {}, &Fanout::Stop::node).node)) : 0;
    out.byte(static_cast<std::uint8_t>((joinsInPlace ? 1 : 0) | (match ? 2 : 0) | addressBits << 2));
    if (trunk) {
        Bytes bytes;
        BitWriter bits(bytes);
        trunk->write(bits, std::size_t{1} << addressBits);
        bits.finish();
        out.append(bytes);
    }
    if (match)
        writeExpr(out, *match, schema);
    if (!match && !twoWay)
        return;
    out.integer(window.least.count());
    out.integer(window.most.count());
    for (const Dimensions& own : dimensions) {
        out.count(own.size());
        for (const Dimension& dimension : own)
            dimension.write(out, schema);
    }
}

void Query::readOwn(ByteReader& in, const Schema& schema) {
    const std::uint8_t flags = in.byte();
    joinsInPlace = (flags & 1) != 0;
    if (const std::uint64_t addressBits = BitReader::atMost(flags >> 2, 32); addressBits > 0) {
        BitReader bits(in);
        trunk = Fanout::read(bits, std::size_t{1} << addressBits);
    }
    if ((flags & 2) != 0)
        match = readExpr(in, schema);
    if (!match && !twoWay)
        return;
    window = {Epochs(in.integer()), Epochs(in.integer())};
    for (Dimensions& own : dimensions) {
        for (const std::uint64_t count = BitReader::atMost(in.count(), mostDimensions); own.size() < count;)
            own.push_back(Dimension::read(in, schema));
    }
}

Bytes Parcel::encode() const {
    Bytes message;
    ByteWriter out(message);
    out.count(stop * 2 + (number > 0 ? 1 : 0));
    if (number > 0)
        out.count(number);
    out.append(readings);
    return message;
}

Parcel Parcel::decode(ByteView message) {
    ByteReader in(message);
    const std::uint64_t head = in.count();
    return {head / 2, head % 2 == 1 ? in.count() : 0, in.rest()};
}

} // namespace motelens::adaptive
