#include "net/codec.h"
#include "site.h"

#include <bit>

namespace motelens::fuzz {
namespace {

const Epoch now(70'000);

/// Whatever `recode` can read, it must write in a form that it reads whole and writes again unchanged.
void settles(ByteReader& in, const std::function<void(ByteReader&, ByteWriter&)>& recode) {
    Bytes first;
    Bytes second;
    ByteWriter firstOut(first);
    ByteWriter secondOut(second);
    try {
        recode(in, firstOut);
    } catch (const MalformedMessage&) {
        return;
    }
    ByteReader again(first);
    recode(again, secondOut);
    require(again.done() && first == second);
}

void expressions(ByteReader& in, ByteWriter& out) {
    const Schema& schema = site().schema();
    const std::vector<Expr> exprs = readExprs(in, schema);
    const std::vector<Value> row(schema.columns.size(), 1.5);
    for (const Expr& expr : exprs)
        evaluate(expr, row);
    writeExprs(out, exprs, schema);
}

void tuple(ByteReader& in, ByteWriter& out) {
    const Schema& schema = site().schema();
    static const TupleFormat format(schema, schema.columnsOfKind(Column::Kind::Sensed), true);
    std::vector<Value> row(schema.columns.size());
    const Sides sides = format.read(in, now, row);
    format.write(out, row, sides);
}

void partial(ByteReader& in, ByteWriter& out) {
    static const auto plan = compile("SELECT COUNT(*), COUNT(light), SUM(light), AVG(light / 3), MIN(voltage), "
                                     "MAX(x + y) FROM sensors GROUP BY id, humidity / 7",
                                     site().schema());
    static const Aggregator aggregator(plan->aggregate()->keys, plan->aggregate()->calls, plan->schema());
    static const PartialFormat format(plan->schema(), aggregator);
    std::vector<Value> key;
    Group group;
    const Epoch epoch = format.read(in, now, key, group);
    Groups groups;
    aggregator.merge(groups, key, group);
    aggregator.merge(groups, key, group);
    aggregator.finish(epoch, key, groups.begin()->second);
    // One sum can be cut into parts in several ways.
    for (Partial& each : group.partials)
        each.sum = {};
    format.write(out, epoch, key, group);
}

/// Any numbers must come back as they were, on their own and in the encoding that is chosen for them.
void numbers(ByteReader& in) {
    std::vector<Value> values;
    while (in.rest().size() > sizeof(Value)) {
        const std::uint8_t places = in.byte();
        const Value value = places > 12 ? std::bit_cast<Value>(in.fixed(sizeof(Value)))
                                        : static_cast<std::int32_t>(in.fixed(4)) / std::pow(10.0, places);
        values.push_back(value);
    }
    const Encoding encoding = Encoding::exactFor(values);
    for (const Value value : values) {
        Bytes bytes;
        ByteWriter out(bytes);
        out.number(value);
        out.value(value, encoding);
        ByteReader back(bytes);
        require(sameValue(back.number(), value) && sameValue(back.value(encoding), value) && back.done());
    }
}

/// The first byte picks what the rest is.
void codec(ByteReader in) {
    constexpr std::array recoders{expressions, tuple, partial};
    if (const std::size_t kind = in.done() ? 0 : in.byte() % (recoders.size() + 1); kind < recoders.size())
        settles(in, recoders.at(kind));
    else
        numbers(in);
}

} // namespace
} // namespace motelens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    motelens::fuzz::codec(motelens::ByteReader({data, size}));
    return 0;
}
