#include "strategies/substrate/query.h"

#include <set>

namespace motelens::substrate {
namespace {

Query::Key keyOf(const Expr& staticJoin) {
    using Kind = Query::Key::Kind;
    const JoinKey best = chooseJoinKey(conjunctsOf(staticJoin));
    const bool isEquality =
        best.differences.size() == 1 && best.differences[0].least == 0 && best.differences[0].most == 0;
    Query::Key key{best.values[Side::First].isConstant() ? Kind::None
                   : best.isDistance                     ? Kind::Distance
                   : isEquality                          ? Kind::Equality
                                                         : Kind::Ranges,
                   {},
                   best.differences,
                   best.differences.empty() ? 0 : best.differences.back().most};
    for (const Side side : bothSides)
        key.values[side] = {best.values[side], (best.isDistance ? best.across.value() : best.values)[side]};
    return key;
}

/// Room for rounding, since a summary must never rule out a value that the predicate itself would pass.
Value slack(Value a, Value b) {
    return 1e-6 + 1e-12 * (std::abs(a) + std::abs(b));
}

} // namespace

void Query::derive(const Schema& schema) {
    std::set<ColumnIndex> all, searched;
    for (const Side side : bothSides) {
        std::vector<Expr> tests = conjunctsOf(selections[raw(side)]);
        std::erase_if(tests, [&](const Expr& test) { return !isStatic(test, schema); });
        staticSelections[side] = Expr::allOf(tests);
        staticSelections[side].forEachColumn([&](const Expr& read) { all.insert(read.column); });
    }
    staticJoin.forEachColumn([&](const Expr& read) {
        all.insert(read.column);
        if (read.side == Side::First)
            searched.insert(read.column);
    });
    staticColumns.assign(all.begin(), all.end());
    searchedColumns.assign(searched.begin(), searched.end());
    key = keyOf(staticJoin);
}

bool Query::keyIsId() const {
    return key.kind == Key::Kind::Equality && key.values[Side::Second][0] == Expr::read(Side::Second, column::id);
}

bool Query::arePair(RowView first, RowView second) const {
    return mayBe(Side::First, first) && mayBe(Side::Second, second) &&
           holds(staticJoin, RowPair{first.data(), second.data()});
}

SubtreeSummary Query::blankSummary(const MoteConfig& config) const {
    const SubstrateSettings& settings = config.substrate;
    const BloomFilter filter(static_cast<std::size_t>(settings.bloomBits),
                             static_cast<std::size_t>(settings.bloomHashes));
    if (placement == Placement::Hashed)
        return {.mostBoxes = 1, .isPlanar = true};
    const bool isInterval = key.kind == Key::Kind::Ranges && settings.ranges == RangeSummary::Interval;
    return {.keys = key.kind == Key::Kind::Equality ? filter : BloomFilter(),
            .mostBoxes = static_cast<std::uint8_t>(isInterval ? 1 : settings.boxes),
            .isPlanar = key.kind == Key::Kind::Distance,
            .nodes = usesPaths() && settings.repair >= RouteRepair::L1 ? filter : BloomFilter()};
}

void Query::summarise(RowView constants, SubtreeSummary& summary) const {
    if (placement == Placement::Hashed) {
        // The hash needs to know only how far the network extends.
        summary.hasTargets = true;
        return summary.add({constants[raw(column::x)], constants[raw(column::x)], constants[raw(column::y)],
                            constants[raw(column::y)]});
    }
    const std::vector<Expr>& values = key.values[Side::Second];
    const Value x = evaluate(values.front(), constants);
    const Value y = key.kind == Key::Kind::Distance ? evaluate(values.back(), constants) : 0;
    summary.hasTargets = mayBe(Side::Second, constants) && !isNull(x) && !isNull(y);
    if (summary.hasTargets && key.kind == Key::Kind::Equality)
        summary.keys.add(x);
    else if (summary.hasTargets && key.kind != Key::Kind::None)
        summary.add({x, x, y, y});
}

std::optional<Probe> Query::probeFor(RowView initiator) const {
    const std::vector<Expr>& values = key.values[Side::First];
    const Value x = evaluate(values.front(), initiator);
    if (isNull(x))
        return std::nullopt;
    Probe probe;
    if (key.kind == Key::Kind::Equality) {
        probe.key = x;
    } else if (key.kind == Key::Kind::Distance) {
        const Value y = evaluate(values.back(), initiator);
        const Value reach = key.radius + slack(x, y);
        probe.boxes.push_back({x - reach, x + reach, y - reach, y + reach});
    } else if (key.kind == Key::Kind::Ranges && std::isfinite(x)) {
        for (const auto [least, most] : key.differences)
            probe.boxes.push_back({x - most - slack(x, std::isinf(most) ? 0 : most),
                                   x - least + slack(x, std::isinf(least) ? 0 : least)});
    }
    return probe;
}

void Query::writeOwn(ByteWriter& out, const Schema& schema) const {
    out.byte(static_cast<std::uint8_t>(raw(placement) * 2 + (narrow ? 1 : 0)));
    out.count(pairBytes);
    out.integer(window.least.count());
    out.integer(window.most.count());
    writeExpr(out, staticJoin, schema);
    writeExpr(out, dynamicJoin, schema);
}

void Query::readOwn(ByteReader& in, const Schema& schema) {
    const std::uint8_t code = in.byte();
    placement = static_cast<Placement>(code / 2);
    narrow = code % 2 == 1;
    pairBytes = in.count();
    window = {Epochs(in.integer()), Epochs(in.integer())};
    staticJoin = readExpr(in, schema);
    dynamicJoin = readExpr(in, schema);
    derive(schema);
}

void writeColumns(ByteWriter& out, std::span<const ColumnIndex> columns, RowView row, const Schema& schema) {
    for (const ColumnIndex index : columns)
        out.value(row[raw(index)], schema[index].encoding);
}

void readColumns(ByteReader& in, std::span<const ColumnIndex> columns, std::span<Value> row, const Schema& schema) {
    for (const ColumnIndex index : columns)
        row[raw(index)] = in.value(schema[index].encoding);
}

} // namespace motelens::substrate
