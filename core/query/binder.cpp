#include "query/binder.h"

#include "model/input_limits.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace motelens {
namespace {

/// Marks a column of the group's row while it stands among columns of readings.
constexpr Side groupSide{2};

template <class Named>
auto lookUp(const Named& items, std::string_view name, auto nameOf) {
    const auto found =
        std::ranges::find_if(items, [&](const auto& each) { return sameName(std::invoke(nameOf, each), name); });
    return found == items.end() ? nullptr : &*found;
}

const auto firstOfPair = [](const auto& pair) -> const std::string& { return pair.first; };

bool isLocation(const Term& term) {
    return term.kind == Term::Kind::Name && sameName(term.name, "loc");
}

/// The function's usual name, for SNEEql's and TinyDB's other spellings.
std::string functionOf(const Term& call) {
    static const std::vector<std::pair<std::string, std::string>> spellings{
        {"average", "avg"}, {"minimum", "min"},     {"maximum", "max"}, {"cnt", "count"},
        {"sqr", "square"},  {"squareroot", "sqrt"}, {"stddev", "stdev"}};
    const auto* spelling = lookUp(spellings, call.name, firstOfPair);
    return spelling ? spelling->second : lowered(call.name);
}

Expr squared(Expr base) {
    return Expr::apply(Op::Power, {std::move(base), Expr::constant(2)});
}

} // namespace

const std::vector<std::pair<std::string, AggregateFunction>>& aggregateFunctions() {
    using F = AggregateFunction;
    static const std::vector<std::pair<std::string, F>> functions{
        {"count", F::Count}, {"sum", F::Sum}, {"avg", F::Average}, {"min", F::Least}, {"max", F::Greatest}};
    return functions;
}

std::vector<std::string> functionNames() {
    std::vector<std::string> names{"window", "near", "dist", "square", "stdev"};
    std::ranges::transform(scalarFunctions(), std::back_inserter(names), firstOfPair);
    std::ranges::transform(aggregateFunctions(), std::back_inserter(names), firstOfPair);
    return names;
}

void Binder::fail(Span span, std::string cause) const {
    throw QueryError(text_, span, std::move(cause));
}

bool Binder::hasAggregate(const Term& term) {
    const std::string function = term.kind == Term::Kind::Call ? functionOf(term) : "";
    return function == "stdev" || lookUp(aggregateFunctions(), function, firstOfPair) ||
           std::ranges::any_of(term.args, hasAggregate);
}

Expr Binder::overReadings(const Term& term, std::string_view clause) {
    clause_ = clause;
    aggregate_ = nullptr;
    return bind(term);
}

Expr Binder::overGroups(const Term& term, Aggregate& aggregate, Sides epochSides) {
    aggregate_ = &aggregate;
    return regroup(bind(term), epochSides);
}

Expr Binder::regroup(Expr expr, Sides epochSides) const {
    const std::vector<Expr>& keys = aggregate_->keys;
    if (const auto key = std::ranges::find(keys, expr); key != keys.end())
        return Expr::read(Side::First, ColumnIndex{static_cast<std::uint16_t>(1 + (key - keys.begin()))});
    if (expr.op == Op::Column && expr.side == groupSide)
        return Expr::read(Side::First, expr.column);
    if (expr.op == Op::Column && expr.column == column::ts && epochSides.has(expr.side))
        return Expr::read(Side::First, ColumnIndex{0});
    if (expr.op == Op::Column)
        fail(expr.span, fmt::format("{0} has many values in a group; add it to GROUP BY, or use an aggregate such as "
                                    "MAX({0})",
                                    expr.span.in(text_)));
    for (Expr& arg : expr.args)
        arg = regroup(std::move(arg), epochSides);
    return expr;
}

std::vector<SelectItem> Binder::expand(const SelectItem& item) const {
    const Term& term = item.term;
    std::vector<SelectItem> items;
    const auto add = [&](const std::string& qualifier, ColumnIndex index, const std::string& prefix) {
        Term read{.kind = Term::Kind::Name, .span = term.span, .name = schema_[index].name, .qualifier = qualifier};
        items.push_back({std::move(read), prefix + schema_[index].name});
    };
    if (isLocation(term)) {
        const std::string prefix = (item.alias.empty() ? std::string(term.span.in(text_)) : item.alias) + '.';
        for (const ColumnIndex axis : {column::x, column::y, column::z}) {
            if (axis != column::z || schema_.hasHeights)
                add(relation(sideOf(term)).alias, axis, prefix);
        }
        return items;
    }
    if (term.kind != Term::Kind::Star)
        return {item};
    std::vector<ColumnIndex> columns{column::id, column::ts};
    for (const Column::Kind kind : {Column::Kind::Static, Column::Kind::Sensed})
        std::ranges::copy(schema_.columnsOfKind(kind), std::back_inserter(columns));
    for (const Side side : sides()) {
        if (!term.qualifier.empty() && side != sideOf(term))
            continue;
        const Relation& from = relation(side);
        const std::string prefix = relations_.size() > 1 ? from.alias + '.' : "";
        for (std::size_t index = 0; index < from.outputs.size(); ++index)
            items.push_back({{.kind = Term::Kind::Position,
                              .span = term.span,
                              .number = static_cast<Value>(index),
                              .qualifier = from.alias},
                             prefix + from.outputs[index].heading});
        for (const ColumnIndex index : from.outputs.empty() ? columns : std::vector<ColumnIndex>())
            add(from.alias, index, prefix);
    }
    return items;
}

Expr Binder::bind(const Term& term) {
    // BETWEEN, window() and aliases repeat their operands, which nesting could make exponential.
    if (++termsBound_ > 4 * limits::queryBytes)
        fail(term.span, "the query is too complex");
    Expr expr = bindUnfolded(term);
    if (!expr.args.empty() && std::ranges::all_of(expr.args, &Expr::isConstant))
        expr = Expr::constant(evaluate(expr, RowPair()));
    expr.span = term.span;
    return expr;
}

Expr Binder::bindUnfolded(const Term& term) {
    switch (term.kind) {
    case Term::Kind::Number:
        return Expr::constant(term.number);
    case Term::Kind::Name:
        return name(term);
    case Term::Kind::Position:
        return output(sideOf(term), relation(sideOf(term)).outputs[static_cast<std::size_t>(term.number)], term.span);
    case Term::Kind::Star:
        fail(term.span, "* stands alone in the select list, or in COUNT(*)");
    case Term::Kind::Call:
        return call(term);
    case Term::Kind::Between:
        return Expr::apply(Op::And, {Expr::apply(Op::GreaterOrEqual, {bind(term.args[0]), bind(term.args[1])}),
                                     Expr::apply(Op::LessOrEqual, {bind(term.args[0]), bind(term.args[2])})});
    case Term::Kind::Operator:
        break;
    }
    if (term.op == Op::In)
        return membership(term);
    std::vector<Expr> args;
    args.reserve(term.args.size());
    for (const Term& arg : term.args)
        args.push_back(bind(arg));
    return Expr::apply(term.op, std::move(args));
}

Expr Binder::membership(const Term& term) {
    std::vector<Value> values;
    for (const Term& item : std::span(term.args).subspan(1)) {
        const Expr value = bind(item);
        if (!value.isConstant() || isNull(value.value))
            fail(item.span, "IN takes a list of numbers; use = and OR for anything else");
        values.push_back(value.value);
    }
    std::ranges::sort(values);
    Expr test = Expr::apply(Op::In, {bind(term.args[0])});
    test.set = std::make_shared<std::vector<Value>>(std::move(values));
    return test;
}

void Binder::ambiguous(const Term& term) const {
    fail(term.span, fmt::format("both tables have {0}; write {1}.{0} or {2}.{0}", term.name, relations_[0].alias,
                                relations_[1].alias));
}

Side Binder::sideOf(const Term& term) const {
    if (term.qualifier.empty() && relations_.size() > 1)
        ambiguous(term);
    if (term.qualifier.empty())
        return Side::First;
    const Relation* found = lookUp(relations_, term.qualifier, &Relation::alias);
    if (!found && (relations_.size() == 1 || !sameName(relations_[0].table, relations_[1].table)))
        found = lookUp(relations_, term.qualifier, &Relation::table);
    if (!found) {
        std::vector<std::string> aliases;
        std::ranges::transform(relations_, std::back_inserter(aliases), &Relation::alias);
        fail(term.span,
             fmt::format("FROM names no table {}{}", inQuotes(term.qualifier), suggestion(term.qualifier, aliases)));
    }
    return found == relations_.data() ? Side::First : Side::Second;
}

Expr Binder::output(Side side, const Relation::Output& output, Span span) const {
    return output.value.withColumns([&](Expr& read) {
        read.side = side;
        read.span = span;
    });
}

std::optional<Expr> Binder::columnOf(Side side, const Term& term) const {
    const Relation& from = relation(side);
    if (from.outputs.empty()) {
        const auto index = schema_.find(term.name);
        if (index && *index >= column::x && *index <= column::z)
            requirePositions(term);
        return index ? std::optional(Expr::read(side, *index)) : std::nullopt;
    }
    const Relation::Output* found = nullptr;
    for (const Relation::Output& each : from.outputs) {
        if (!sameColumnName(each.name, term.name) && !sameName(each.heading, term.name))
            continue;
        if (found && found->value != each.value)
            fail(term.span,
                 fmt::format("the subquery has two columns called {}; name them apart with AS", inQuotes(term.name)));
        found = &each;
    }
    if (found)
        return output(side, *found, term.span);
    // A subquery's row has its epoch, selected or not.
    const bool onlyMeaning = !term.qualifier.empty() || relations_.size() == 1;
    return onlyMeaning && sameColumnName(term.name, "ts") ? std::optional(Expr::read(side, column::ts)) : std::nullopt;
}

std::optional<Expr> Binder::bareColumn(const Term& term) const {
    auto first = columnOf(Side::First, term);
    auto second = relations_.size() > 1 ? columnOf(Side::Second, term) : std::nullopt;
    if (!first || !second)
        return first ? first : second;
    // SNEEql's tables have columns of their own, so its queries leave the table out. Here the select list settles it.
    Sides selected;
    for (const SelectItem& item : select_.items) {
        if (item.term.kind == Term::Kind::Name && !item.term.qualifier.empty() &&
            sameColumnName(item.term.name, term.name))
            selected.add(Sides::only(sideOf(item.term)));
    }
    if (selected.none() || selected.both())
        ambiguous(term);
    return selected.has(Side::First) ? first : second;
}

void Binder::requirePositions(const Term& term) const {
    if (!schema_.hasPositions)
        fail(term.span, "this network has links but no positions; give them in topology.file");
}

Expr Binder::name(const Term& term) {
    if (isLocation(term))
        fail(term.span, "loc is a position, not a number; use dist(), near(), or x and y");
    if (auto read = term.qualifier.empty() ? bareColumn(term) : columnOf(sideOf(term), term))
        return std::move(*read);
    std::vector<std::string> known;
    bool ofTable = false;
    for (const Side side : sides()) {
        if (!term.qualifier.empty() && side != sideOf(term))
            continue;
        std::ranges::transform(relation(side).outputs, std::back_inserter(known), &Relation::Output::name);
        ofTable |= relation(side).outputs.empty();
    }
    if (ofTable) {
        std::ranges::transform(schema_.columns, std::back_inserter(known), &Column::name);
        known.emplace_back("loc");
    }
    if (term.qualifier.empty()) {
        if (const Constant* constant = lookUp(schema_.constants, term.name, &Constant::name))
            return Expr::constant(constant->value);
        if (const SelectItem* item = insideAlias_ ? nullptr : lookUp(select_.items, term.name, &SelectItem::alias)) {
            insideAlias_ = true;
            Expr aliased = bind(item->term);
            insideAlias_ = false;
            return aliased;
        }
        std::ranges::transform(schema_.constants, std::back_inserter(known), &Constant::name);
    }
    fail(term.nameSpan, fmt::format("unknown column{} {}{}", term.qualifier.empty() ? " or constant" : "",
                                    inQuotes(term.name), suggestion(term.name, known)));
}

Expr Binder::coordinate(const Term& point, ColumnIndex axis) const {
    if (axis == column::z && !schema_.hasHeights)
        return Expr::constant(0);
    auto read = columnOf(sideOf(point), {.span = point.span, .name = schema_[axis].name});
    if (!read)
        fail(point.span, "the subquery has no position; add loc to its select list");
    return std::move(*read);
}

Expr Binder::distanceBetween(const Term& a, const Term& b) {
    std::vector<Expr> coordinates;
    for (const Term* point : {&a, &b}) {
        if (!isLocation(*point))
            fail(point->span, "expected a position, such as p.loc");
        requirePositions(*point);
        for (const ColumnIndex axis : {column::x, column::y, column::z}) {
            coordinates.push_back(coordinate(*point, axis));
            coordinates.back().span = point->span;
        }
    }
    return Expr::apply(Op::Distance, std::move(coordinates));
}

Expr Binder::aggregateArgument(const Term& term) {
    if (!aggregate_)
        fail(term.span, fmt::format("an aggregate cannot stand in {}", clause_));
    Aggregate* const aggregate = std::exchange(aggregate_, nullptr);
    clause_ = "another aggregate";
    const bool rows = functionOf(term) == "count" && term.args[0].kind == Term::Kind::Star;
    Expr argument = rows ? Expr() : bind(term.args[0]);
    aggregate_ = aggregate;
    return argument;
}

/// From a count and two sums, which nodes can merge.
Expr Binder::deviation(const Term& term) {
    Expr value = aggregateArgument(term);
    // A column's decimals are made whole first, so that the difference below loses nothing.
    const bool stored = value.op == Op::Column && relation(value.side).holdsReadings;
    const double scale = stored ? schema_[value.column].encoding.scale() : 1;
    const Expr count = aggregateCall({AggregateFunction::Count, value});
    if (scale != 1)
        value = Expr::apply(Op::Round, {Expr::apply(Op::Multiply, {value, Expr::constant(scale)})});
    const Expr sum = aggregateCall({AggregateFunction::Sum, value});
    const Expr squares = aggregateCall({AggregateFunction::Sum, squared(value)});
    const Expr spread = Expr::apply(Op::Subtract, {Expr::apply(Op::Multiply, {count, squares}), squared(sum)});
    const Expr pairs = Expr::apply(Op::Subtract, {squared(count), count});
    const Expr variance = Expr::apply(Op::Divide, {Expr::apply(Op::Abs, {spread}), pairs});
    return Expr::apply(Op::Divide, {Expr::apply(Op::Sqrt, {variance}), Expr::constant(scale)});
}

Expr Binder::aggregateCall(const AggregateCall& wanted) {
    Aggregate& aggregate = *aggregate_;
    const auto place = static_cast<std::size_t>(std::ranges::find(aggregate.calls, wanted) - aggregate.calls.begin());
    if (place == aggregate.calls.size())
        aggregate.calls.push_back(wanted);
    return Expr::read(groupSide, ColumnIndex{static_cast<std::uint16_t>(1 + aggregate.keys.size() + place)});
}

Expr Binder::call(const Term& term) {
    const std::string function = functionOf(term);
    const auto takes = [&](std::size_t count, std::string_view form) {
        if (term.args.size() != count)
            fail(term.span,
                 fmt::format("{} takes {} argument{}: {}({})", function, count, count == 1 ? "" : "s", function, form));
    };
    if (function == "window") {
        takes(3, "p.ts, q.ts, epochs");
        const auto gap = [&] { return Expr::apply(Op::Subtract, {bind(term.args[1]), bind(term.args[0])}); };
        Expr test = Expr::apply(Op::And, {Expr::apply(Op::Greater, {gap(), Expr::constant(0)}),
                                          Expr::apply(Op::LessOrEqual, {gap(), bind(term.args[2])})});
        test.args[0].span = test.args[1].span = term.span;
        return test;
    }
    if (function == "near") {
        takes(3, "p.loc, q.loc, metres");
        return Expr::apply(Op::LessOrEqual, {distanceBetween(term.args[0], term.args[1]), bind(term.args[2])});
    }
    if (function == "dist") {
        takes(2, "p.loc, q.loc");
        return distanceBetween(term.args[0], term.args[1]);
    }
    if (function == "square" || function == "stdev") {
        takes(1, "value");
        return function == "square" ? squared(bind(term.args[0])) : deviation(term);
    }
    const auto* scalar = lookUp(scalarFunctions(), function, firstOfPair);
    const auto* aggregate = lookUp(aggregateFunctions(), function, firstOfPair);
    if (!scalar && !aggregate)
        fail(term.nameSpan,
             fmt::format("unknown function {}{}", inQuotes(term.name), suggestion(function, functionNames())));
    takes(1, "value");
    if (scalar)
        return Expr::apply(scalar->second, {bind(term.args[0])});
    const bool rows = term.args[0].kind == Term::Kind::Star;
    return aggregateCall({rows ? AggregateFunction::CountRows : aggregate->second, aggregateArgument(term)});
}

} // namespace motelens
