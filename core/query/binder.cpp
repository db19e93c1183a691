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

} // namespace

const std::vector<std::pair<std::string, AggregateFunction>>& aggregateFunctions() {
    using F = AggregateFunction;
    static const std::vector<std::pair<std::string, F>> functions{
        {"count", F::Count}, {"sum", F::Sum}, {"avg", F::Average}, {"min", F::Least}, {"max", F::Greatest}};
    return functions;
}

std::vector<std::string> functionNames() {
    std::vector<std::string> names{"window", "near", "dist"};
    std::ranges::transform(scalarFunctions(), std::back_inserter(names), firstOfPair);
    std::ranges::transform(aggregateFunctions(), std::back_inserter(names), firstOfPair);
    return names;
}

Binder::Binder(std::string_view text, const Schema& schema, const Select& select)
    : text_(text), schema_(schema), select_(select) {
    for (const Source& source : select.sources) {
        if (scans_.size() == bothSides.size())
            fail(source.span, "a query can join two tables, no more");
        const Table* table = lookUp(schema.tables, source.table, &Table::name);
        if (!table) {
            std::vector<std::string> names;
            std::ranges::transform(schema.tables, std::back_inserter(names), &Table::name);
            fail(source.span,
                 fmt::format("unknown table {}{}", inQuotes(source.table), suggestion(source.table, names)));
        }
        Scan scan{source.table, source.alias.empty() ? source.table : source.alias};
        if (lookUp(scans_, scan.alias, &Scan::alias))
            fail(source.span, fmt::format("both tables are called {0}; name them apart, as in FROM {1} p, {1} q",
                                          inQuotes(scan.alias), source.table));
        if (table->members) {
            scan.selection.push_back(Expr::apply(Op::In, {Expr::read(bothSides.at(scans_.size()), column::id)}));
            scan.selection.back().set = table->members;
        }
        scans_.push_back(std::move(scan));
    }
}

void Binder::fail(Span span, std::string cause) const {
    throw QueryError(text_, span, std::move(cause));
}

bool Binder::hasAggregate(const Term& term) {
    return (term.kind == Term::Kind::Call && lookUp(aggregateFunctions(), term.name, firstOfPair)) ||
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
                add(scans_[raw(sideOf(term))].alias, axis, prefix);
        }
        return items;
    }
    if (term.kind != Term::Kind::Star)
        return {item};
    std::vector<ColumnIndex> columns{column::id, column::ts};
    for (const Column::Kind kind : {Column::Kind::Static, Column::Kind::Sensed})
        std::ranges::copy(schema_.columnsOfKind(kind), std::back_inserter(columns));
    for (const Scan& scan : scans_) {
        for (const ColumnIndex index : columns) {
            if (term.qualifier.empty() || &scan == &scans_[raw(sideOf(term))])
                add(scan.alias, index, scans_.size() > 1 ? scan.alias + '.' : "");
        }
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

Side Binder::sideOf(const Term& term) const {
    if (term.qualifier.empty() && scans_.size() > 1)
        fail(term.span, fmt::format("both tables have {0}; write {1}.{0} or {2}.{0}", term.name, scans_[0].alias,
                                    scans_[1].alias));
    if (term.qualifier.empty())
        return Side::First;
    const Scan* scan = lookUp(scans_, term.qualifier, &Scan::alias);
    if (!scan && (scans_.size() == 1 || !sameName(scans_[0].table, scans_[1].table)))
        scan = lookUp(scans_, term.qualifier, &Scan::table);
    if (!scan) {
        std::vector<std::string> aliases;
        std::ranges::transform(scans_, std::back_inserter(aliases), &Scan::alias);
        fail(term.span,
             fmt::format("FROM names no table {}{}", inQuotes(term.qualifier), suggestion(term.qualifier, aliases)));
    }
    return scan == scans_.data() ? Side::First : Side::Second;
}

void Binder::requirePositions(const Term& term) const {
    if (!schema_.hasPositions)
        fail(term.span, "this network has links but no positions; give them in topology.file");
}

Expr Binder::name(const Term& term) {
    if (isLocation(term))
        fail(term.span, "loc is a position, not a number; use dist(), near(), or x and y");
    if (const auto index = schema_.find(term.name)) {
        if (*index >= column::x && *index <= column::z)
            requirePositions(term);
        return Expr::read(sideOf(term), *index);
    }
    std::vector<std::string> known;
    std::ranges::transform(schema_.columns, std::back_inserter(known), &Column::name);
    known.emplace_back("loc");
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

Expr Binder::distanceBetween(const Term& a, const Term& b) {
    std::vector<Expr> coordinates;
    for (const Term* point : {&a, &b}) {
        if (!isLocation(*point))
            fail(point->span, "expected a position, such as p.loc");
        requirePositions(*point);
        for (const ColumnIndex axis : {column::x, column::y, column::z}) {
            const bool flat = axis == column::z && !schema_.hasHeights;
            coordinates.push_back(flat ? Expr::constant(0) : Expr::read(sideOf(*point), axis));
            coordinates.back().span = point->span;
        }
    }
    return Expr::apply(Op::Distance, std::move(coordinates));
}

Expr Binder::aggregateCall(const Term& term, AggregateFunction function) {
    if (!aggregate_)
        fail(term.span, fmt::format("an aggregate cannot stand in {}", clause_));
    Aggregate& aggregate = *std::exchange(aggregate_, nullptr);
    clause_ = "another aggregate";
    const bool rows = function == AggregateFunction::Count && term.args[0].kind == Term::Kind::Star;
    const AggregateCall wanted = rows ? AggregateCall() : AggregateCall{function, bind(term.args[0])};
    aggregate_ = &aggregate;
    const auto place = static_cast<std::size_t>(std::ranges::find(aggregate.calls, wanted) - aggregate.calls.begin());
    if (place == aggregate.calls.size())
        aggregate.calls.push_back(wanted);
    return Expr::read(groupSide, ColumnIndex{static_cast<std::uint16_t>(1 + aggregate.keys.size() + place)});
}

Expr Binder::call(const Term& term) {
    const std::string function = lowered(term.name);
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
    const auto* scalar = lookUp(scalarFunctions(), function, firstOfPair);
    const auto* aggregate = lookUp(aggregateFunctions(), function, firstOfPair);
    if (!scalar && !aggregate)
        fail(term.nameSpan,
             fmt::format("unknown function {}{}", inQuotes(term.name), suggestion(function, functionNames())));
    takes(1, "value");
    return scalar ? Expr::apply(scalar->second, {bind(term.args[0])}) : aggregateCall(term, aggregate->second);
}

} // namespace motelens
