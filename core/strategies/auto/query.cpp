#include "strategies/auto/query.h"

#include "model/error.h"
#include "model/topology.h"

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

std::string Query::describeBulletin(ByteView bulletin, const MoteConfig& config) const {
    return describe(Orders::decode(bulletin, dimensions, config), dimensions, config.schema);
}

std::string Query::describeMessage(MessageKind, ByteView message, const Topology& topology) const {
    const std::vector<NodeIndex> onward = Parcel::decode(message).onward;
    return onward.empty() ? "readings to be joined" : "readings to be joined at " + topology.nameOf(onward.back());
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
    out.byte((joinsInPlace ? 1 : 0) | (match ? 2 : 0));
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
    out.count(onward.size());
    for (const NodeIndex node : onward)
        out.count(raw(node));
    out.append(readings);
    return message;
}

Parcel Parcel::decode(ByteView message) {
    ByteReader in(message);
    const std::uint64_t hops = in.count();
    Parcel parcel;
    while (parcel.onward.size() < hops)
        parcel.onward.push_back(static_cast<NodeIndex>(in.count()));
    parcel.readings = in.rest();
    return parcel;
}

} // namespace motelens::adaptive
