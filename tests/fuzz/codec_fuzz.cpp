#include "model/input_limits.h"
#include "net/dense_records.h"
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

Aggregator aggregatorOf(const std::string& query) {
    const auto plan = compile(query, site().schema());
    return {plan->aggregate()->keys, plan->aggregate()->calls, site().schema()};
}

void partial(ByteReader& in, ByteWriter& out) {
    static const Aggregator aggregator =
        aggregatorOf("SELECT COUNT(*), COUNT(light), SUM(light), AVG(light / 3), MIN(voltage), "
                     "MAX(x + y) FROM sensors GROUP BY id, humidity / 7");
    static const PartialFormat format(site().schema(), aggregator);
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

/// Whatever a dense message holds must come back once it is packed again, in messages of any size.
Bundle repacked(const DenseFormat& format, ByteReader& in) {
    constexpr std::size_t mostRecords = 2000;
    Bundle bundle;
    std::size_t room = 8;
    try {
        room += in.byte();
        format.unpack(in.rest(), now, bundle);
    } catch (const MalformedMessage&) {
        return {};
    }
    // Nodes give up what is older, as its epoch could no longer be told.
    for (std::size_t index = 0; index < format.count(bundle); ++index) {
        if (index > mostRecords || now - format.epochAt(bundle, index) > limits::heldAge + limits::window)
            return {};
    }
    const auto again = [&](const Bundle& from) {
        Bundle to;
        format.pack(from, now, room, [&](ByteView message) { format.unpack(message, now, to); });
        return to;
    };
    // The first time sorts the records and drops repeats.
    const Bundle first = again(bundle);
    require(first.codes == again(first).codes && first.introductions == bundle.introductions);
    return bundle;
}

void denseTuples(ByteReader& in) {
    const Schema& schema = site().schema();
    static const DenseTuples format(schema, TupleFormat(schema, schema.columnsOfKind(Column::Kind::Sensed), true), 500);
    const Bundle bundle = repacked(format, in);
    std::vector<Value> row(schema.columns.size());
    for (std::size_t index = 0; index < format.count(bundle); ++index)
        format.get(bundle, index, row);
}

void densePartials(ByteReader& in) {
    static const Aggregator aggregator = aggregatorOf(
        "SELECT COUNT(light), SUM(light), MIN(voltage), MAX(x + y) FROM sensors GROUP BY id, humidity / 7");
    static const DensePartials format(site().schema(), aggregator, 500);
    const Bundle bundle = repacked(format, in);
    std::vector<Value> key;
    Group group;
    for (std::size_t index = 0; index < format.count(bundle); ++index) {
        const Epoch epoch = format.get(bundle, index, key, group);
        aggregator.finish(epoch, key, group);
    }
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
    constexpr std::array dense{denseTuples, densePartials};
    const std::size_t kind = in.done() ? 0 : in.byte() % (recoders.size() + dense.size() + 1);
    if (kind < recoders.size())
        return settles(in, recoders.at(kind));
    if (kind == recoders.size())
        return numbers(in);
    dense.at(kind - recoders.size() - 1)(in);
}

} // namespace
} // namespace motelens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    motelens::fuzz::codec(motelens::ByteReader({data, size}));
    return 0;
}
