#include "query/expression.h"

#include "model/geometry.h"
#include "model/random.h"

#include <algorithm>

namespace motelens {
namespace {

Value truth(bool holds) {
    return holds ? 1 : 0;
}

/// The top 31 bits of SplitMix64's first output, seeded with the value's whole part.
Value hashOf(Value value) {
    if (!(std::abs(value) < 0x1p63))
        return null;
    return static_cast<Value>(mix(static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) + 0x9e3779b97f4a7c15) >>
                              33);
}

/// AND ends at the first false and OR at the first true; short of that, one unknown makes the whole unknown.
Value connective(const Expr& expr, RowPair rows, bool decisive) {
    Value result = truth(!decisive);
    for (const Expr& term : expr.args) {
        const Value value = evaluate(term, rows);
        if (isNull(value))
            result = null;
        else if ((value != 0) == decisive)
            return truth(decisive);
    }
    return result;
}

Value unary(const Expr& expr, Value a) {
    if (isNull(a))
        return expr.op == Op::IsNull ? 1 : null;
    switch (expr.op) {
    case Op::Negate:
        return -a;
    case Op::Not:
        return truth(a == 0);
    case Op::Abs:
        return std::abs(a);
    case Op::Sqrt:
        return std::sqrt(a);
    case Op::Floor:
        return std::floor(a);
    case Op::Ceil:
        return std::ceil(a);
    case Op::Round:
        return std::round(a);
    case Op::Hash:
        return hashOf(a);
    case Op::In:
        return truth(std::ranges::binary_search(*expr.set, a));
    default:
        return 0;
    }
}

Value power(Value base, Value exponent) {
    const Value result = exponent == 2 ? base * base : std::pow(base, exponent);
    return std::isfinite(result) ? result : null;
}

Value binary(Op op, Value a, Value b) {
    if (std::isunordered(a, b))
        return null;
    switch (op) {
    case Op::Add:
        return a + b;
    case Op::Subtract:
        return a - b;
    case Op::Multiply:
        return a * b;
    case Op::Divide:
        return b == 0 ? null : a / b;
    case Op::Remainder:
        return std::fmod(a, b);
    case Op::Power:
        return power(a, b);
    case Op::Less:
        return truth(a < b);
    case Op::LessOrEqual:
        return truth(a <= b);
    case Op::Greater:
        return truth(a > b);
    case Op::GreaterOrEqual:
        return truth(a >= b);
    case Op::Equal:
        return truth(a == b);
    default:
        return truth(a != b);
    }
}

} // namespace

Value evaluateOperator(const Expr& expr, RowPair rows) {
    const auto arg = [&](std::size_t index) { return evaluate(expr.args[index], rows); };
    if (expr.op <= Op::In)
        return unary(expr, arg(0));
    if (expr.op <= Op::NotEqual)
        return binary(expr.op, arg(0), arg(1));
    if (expr.op == Op::Distance)
        return distance({arg(0), arg(1), arg(2)}, {arg(3), arg(4), arg(5)}).count();
    return connective(expr, rows, expr.op == Op::Or);
}

Expr Expr::apply(Op op, std::vector<Expr> args) {
    const Span span = args.front().span.to(args.back().span);
    return {.op = op, .args = std::move(args), .span = span};
}

Expr Expr::allOf(std::vector<Expr> terms) {
    if (terms.empty())
        return constant(1);
    return terms.size() == 1 ? std::move(terms.front()) : apply(Op::And, std::move(terms));
}

bool Expr::operator==(const Expr& rhs) const {
    return op == rhs.op && side == rhs.side && column == rhs.column && sameValue(value, rhs.value) &&
           args == rhs.args && (set == rhs.set || (set && rhs.set && *set == *rhs.set));
}

Sides Expr::sides() const {
    Sides found;
    forEachColumn([&](const Expr& read) { found.add(Sides::only(read.side)); });
    return found;
}

void Expr::forEachColumn(const std::function<void(const Expr&)>& visit) const {
    if (op == Op::Column)
        visit(*this);
    for (const Expr& arg : args)
        arg.forEachColumn(visit);
}

Expr Expr::withColumns(const std::function<void(Expr&)>& change) const {
    Expr copy{op, side, column, value, {}, set, span};
    for (const Expr& arg : args)
        copy.args.push_back(arg.withColumns(change));
    if (op == Op::Column)
        change(copy);
    return copy;
}

Expr Expr::onSide(Side target) const {
    return withColumns([target](Expr& read) { read.side = target; });
}

std::vector<Expr> conjunctsOf(const Expr& expr) {
    return expr.op == Op::And ? expr.args : std::vector{expr};
}

bool isStatic(const Expr& expr, const Schema& schema) {
    bool fixed = true;
    expr.forEachColumn([&](const Expr& read) {
        fixed &= read.column != column::ts && schema[read.column].kind != Column::Kind::Sensed;
    });
    return fixed;
}

Op mirrored(Op comparison) {
    switch (comparison) {
    case Op::Less:
        return Op::Greater;
    case Op::LessOrEqual:
        return Op::GreaterOrEqual;
    case Op::Greater:
        return Op::Less;
    case Op::GreaterOrEqual:
        return Op::LessOrEqual;
    default:
        return comparison;
    }
}

} // namespace motelens
