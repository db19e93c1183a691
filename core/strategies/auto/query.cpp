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

Sides Query::sidesOpenTo(RowView reading, const Schema& schema, std::optional<bool> ifUnsent) const {
    const auto isOpen = [&](const Expr& test) {
        bool isSent = true;
        test.forEachColumn([&](const Expr& read) {
            isSent &= read.column == column::id || std::ranges::count(tuples.columns(), read.column) > 0;
        });
        return !isStatic(test, schema) || (isSent || !ifUnsent ? holds(test, reading) : *ifUnsent);
    };
    Sides open;
    for (const Side side : std::span(bothSides).first(selections.size()))
        open.add(std::ranges::all_of(conjunctsOf(selections[raw(side)]), isOpen) ? Sides::only(side) : Sides());
    return open;
}

double Query::chanceOf(RowView constants, const Schema& schema) const {
    const auto isSteady = [&](const Expr& selection) {
        return isStatic(selection, schema) && holds(selection, constants);
    };
    return std::ranges::any_of(selections, isSteady) ? 1 : sidesOpenTo(constants, schema).none() ? 0 : assumedChance;
}

std::uint64_t Query::staticsOf(RowView reading, const Schema& schema) const {
    std::uint64_t digest = 0;
    for (const ColumnIndex index : tuples.columns()) {
        if (schema[index].kind == Column::Kind::Static)
            digest = mix(digest ^ std::bit_cast<std::uint64_t>(reading[raw(index)]));
    }
    return digest;
}

std::string Query::describeBulletin(ByteView bulletin, const MoteConfig& config) const {
    return describe(Orders::decode(bulletin, dimensions, config), dimensions, config.schema);
}

std::string Query::describeMessage(MessageKind kind, ByteView message, const Topology&) const {
    if (kind == MessageKind::Search)
        return "a call for quiet readings";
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
    out.byte(
        static_cast<std::uint8_t>((joinsInPlace ? 1 : 0) | (match ? 2 : 0) | announcing.bits << 2 | raw(opening) << 4));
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
    announcing = {static_cast<std::uint8_t>(flags >> 2 & 3)};
    opening = static_cast<Opening>(BitReader::atMost(flags >> 4, raw(Opening::Survey)));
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
