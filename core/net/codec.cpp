#include "net/codec.h"

#include "model/input_limits.h"

namespace motelens {
namespace {

/// An expression's first byte is an operator, or from here up a column of the first side, then one of the second.
constexpr std::uint8_t firstShortColumn = 64;
constexpr std::uint8_t shortColumnsPerSide = 96;

std::optional<Encoding> encodingOf(const Expr& expr, const Schema& schema) {
    const bool stored = expr.op == Op::Column && expr.column != column::ts;
    return stored ? std::optional(schema[expr.column].encoding) : std::nullopt;
}

const Encoding* pointerTo(const std::optional<Encoding>& encoding) {
    return encoding ? &*encoding : nullptr;
}

void writeSet(ByteWriter& out, const ValueSet& set, const Schema& schema) {
    const auto table = std::ranges::find(schema.tables, set, &Table::members);
    if (table != schema.tables.end())
        return out.count(static_cast<std::uint64_t>(table - schema.tables.begin()) * 2 + 1);
    out.count(set->size() * 2);
    for (const Value value : *set)
        out.number(value);
}

ValueSet readSet(ByteReader& in, const Schema& schema) {
    const std::uint64_t code = in.count();
    if (code % 2 == 1) {
        if (code / 2 >= schema.tables.size() || !schema.tables[code / 2].members)
            throw MalformedMessage();
        return schema.tables[code / 2].members;
    }
    auto values = std::make_shared<std::vector<Value>>();
    while (values->size() < code / 2)
        values->push_back(in.number());
    return values;
}

Expr readExpr(ByteReader& in, const Schema& schema, std::size_t depth) {
    const std::uint8_t code = in.byte();
    if (code >= firstShortColumn) {
        const auto place = static_cast<std::uint8_t>(code - firstShortColumn);
        return Expr::read(bothSides.at(place / shortColumnsPerSide),
                          static_cast<ColumnIndex>(place % shortColumnsPerSide));
    }
    if (code > raw(Op::Distance) || depth > 8 * limits::queryNesting)
        throw MalformedMessage();
    Expr expr{Op{code}};
    if (expr.op == Op::Constant)
        return Expr::constant(in.number());
    if (expr.op == Op::Column) {
        const std::uint64_t place = in.count();
        return Expr::read(bothSides.at(place % 2), static_cast<ColumnIndex>(place / 2));
    }
    const std::uint64_t arity = expr.op <= Op::In         ? 1
                                : expr.op <= Op::NotEqual ? 2
                                : expr.op == Op::Distance ? 6
                                                          : in.count();
    while (expr.args.size() < arity)
        expr.args.push_back(readExpr(in, schema, depth + 1));
    if (expr.op == Op::In)
        expr.set = readSet(in, schema);
    return expr;
}

} // namespace

void writeEpoch(ByteWriter& out, Epoch epoch) {
    out.fixed(static_cast<std::uint64_t>(epoch.number()), 2);
}

TupleFormat::TupleFormat(const Schema& schema, std::vector<ColumnIndex> columns, bool carriesSides)
    : columns_(std::move(columns)), fields_{{column::id, schema[column::id].encoding}}, carriesSides_(carriesSides) {
    std::erase_if(columns_, [](ColumnIndex index) { return index == column::id || index == column::ts; });
    for (const ColumnIndex index : columns_)
        fields_.push_back({index, schema[index].encoding});
    size_ = schema[column::ts].encoding.width() + (carriesSides ? 1 : 0);
    for (const Field& field : fields_)
        size_ += field.encoding.width();
}

void TupleFormat::write(ByteWriter& out, RowView reading, Sides sides) const {
    writeEpoch(out, epochOf(reading));
    for (const Field& field : fields_)
        out.value(reading[raw(field.column)], field.encoding);
    if (carriesSides_)
        out.byte(sides.bits);
}

Sides TupleFormat::read(ByteReader& in, Epoch now, std::span<Value> reading) const {
    reading[raw(column::ts)] = static_cast<Value>(readEpoch(in, now).number());
    for (const Field& field : fields_)
        reading[raw(field.column)] = in.value(field.encoding);
    return carriesSides_ ? Sides{in.byte()} : Sides();
}

PartialFormat::PartialFormat(const Schema& schema, const Aggregator& aggregator) {
    for (const Expr& key : aggregator.keys())
        keys_.push_back(encodingOf(key, schema));
    for (const AggregateCall& call : aggregator.calls())
        calls_.emplace_back(call.function, encodingOf(call.argument, schema));
}

void PartialFormat::write(ByteWriter& out, Epoch epoch, RowView key, const Group& group) const {
    writeEpoch(out, epoch);
    for (std::size_t index = 0; index < keys_.size(); ++index)
        out.value(key[index], pointerTo(keys_[index]));
    out.count(group.rows);
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        const auto& [function, encoding] = calls_[index];
        const Partial& partial = group.partials[index];
        const std::uint64_t nulls = group.rows - partial.count;
        if (function == AggregateFunction::Count) {
            out.count(nulls);
        } else if (sums(function)) {
            // Both are nearly always zero, so they share a byte.
            const std::vector<double>& parts = partial.sum.smallerParts();
            out.count(nulls * 2 + (parts.empty() ? 0 : 1));
            if (!parts.empty())
                out.count(parts.size());
            for (const double part : parts)
                out.number(part);
            out.number(partial.sum.largestPart());
        } else if (function != AggregateFunction::CountRows) {
            out.value(partial.extreme, pointerTo(encoding));
        }
    }
}

Epoch PartialFormat::read(ByteReader& in, Epoch now, std::vector<Value>& key, Group& group) const {
    const Epoch epoch = readEpoch(in, now);
    key.clear();
    for (const auto& encoding : keys_)
        key.push_back(in.value(pointerTo(encoding)));
    group.rows = in.count();
    group.partials.clear();
    for (const auto& [function, encoding] : calls_) {
        Partial& partial = group.partials.emplace_back(Partial{group.rows});
        if (function == AggregateFunction::Count) {
            partial.count -= in.count();
        } else if (sums(function)) {
            const std::uint64_t code = in.count();
            partial.count -= code / 2;
            for (std::uint64_t parts = code % 2 == 1 ? in.count() + 1 : 1; parts > 0; --parts)
                partial.sum.add(in.number());
        } else if (function != AggregateFunction::CountRows) {
            partial.extreme = in.value(pointerTo(encoding));
        }
    }
    return epoch;
}

void writeExpr(ByteWriter& out, const Expr& expr, const Schema& schema) {
    if (expr.op == Op::Column && raw(expr.column) < shortColumnsPerSide)
        return out.byte(
            static_cast<std::uint8_t>(firstShortColumn + raw(expr.side) * shortColumnsPerSide + raw(expr.column)));
    out.byte(raw(expr.op));
    if (expr.op == Op::Constant)
        out.number(expr.value);
    else if (expr.op == Op::Column)
        out.count(raw(expr.column) * 2U + raw(expr.side));
    else if (expr.op == Op::And || expr.op == Op::Or)
        out.count(expr.args.size());
    for (const Expr& arg : expr.args)
        writeExpr(out, arg, schema);
    if (expr.op == Op::In)
        writeSet(out, expr.set, schema);
}

Expr readExpr(ByteReader& in, const Schema& schema) {
    return readExpr(in, schema, 0);
}

void writeExprs(ByteWriter& out, const std::vector<Expr>& exprs, const Schema& schema) {
    out.count(exprs.size());
    for (const Expr& expr : exprs)
        writeExpr(out, expr, schema);
}

std::vector<Expr> readExprs(ByteReader& in, const Schema& schema) {
    std::vector<Expr> exprs;
    for (const std::uint64_t count = in.count(); exprs.size() < count;) {
        exprs.emplace_back(readExpr(in, schema)).forEachColumn([&](const Expr& read) {
            if (raw(read.column) >= schema.columns.size())
                throw MalformedMessage();
        });
    }
    return exprs;
}

} // namespace motelens
