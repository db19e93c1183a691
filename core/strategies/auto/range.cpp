#include "strategies/auto/range.h"

#include "model/geometry.h"

#include <algorithm>

namespace motelens::adaptive {

namespace {

Range truth(bool mayHold, bool mayFail) {
    return {mayFail ? 0.0 : 1.0, mayHold ? 1.0 : 0.0};
}

/// Infinities that cancel leave nothing known.
Range spanning(std::initializer_list<Value> ends) {
    return std::ranges::any_of(ends, isNull) ? Range() : Range{std::min(ends), std::max(ends)};
}

Range magnitude(Range a) {
    return {std::max({a.least, -a.most, 0.0}), std::max(-a.least, a.most)};
}

Range difference(Range a, Range b) {
    return spanning({a.least - b.most, a.most - b.least});
}

Range unary(Op op, Range a) {
    switch (op) {
    case Op::Negate:
        return {-a.most, -a.least};
    case Op::Not:
        return truth(a.mayBeFalse(), a.mayBeTrue());
    case Op::Abs:
        return magnitude(a);
    case Op::Sqrt:
        return {std::sqrt(std::max(a.least, 0.0)), std::sqrt(std::max(a.most, 0.0))};
    case Op::Floor:
        return {std::floor(a.least), std::floor(a.most)};
    case Op::Ceil:
        return {std::ceil(a.least), std::ceil(a.most)};
    case Op::Round:
        return {std::round(a.least), std::round(a.most)};
    case Op::Hash:
        return {0, 0x1p31 - 1};
    default:
        return {0, 1};
    }
}

Range remainderOf(Range a, Range b) {
    if (a.isPoint() && b.isPoint())
        return spanning({std::fmod(a.least, b.least)});
    const Value reach = magnitude(b).most;
    return {std::clamp(a.least, -reach, 0.0), std::clamp(a.most, 0.0, reach)};
}

Range binary(Op op, Range a, Range b) {
    const bool mayEqual = a.least <= b.most && b.least <= a.most;
    const bool mayDiffer = a.least != b.most || a.most != b.least;
    switch (op) {
    case Op::Add:
        return spanning({a.least + b.least, a.most + b.most});
    case Op::Subtract:
        return difference(a, b);
    case Op::Multiply:
        return spanning({a.least * b.least, a.least * b.most, a.most * b.least, a.most * b.most});
    case Op::Divide:
        return b.mayBeFalse() ? Range()
                              : spanning({a.least / b.least, a.least / b.most, a.most / b.least, a.most / b.most});
    case Op::Remainder:
        return remainderOf(a, b);
    case Op::Power:
        a = magnitude(a);
        return b.isPoint() && b.least == 2 ? Range{a.least * a.least, a.most * a.most} : Range();
    case Op::Less:
        return truth(a.least < b.most, a.most >= b.least);
    case Op::LessOrEqual:
        return truth(a.least <= b.most, a.most > b.least);
    case Op::Equal:
        return truth(mayEqual, mayDiffer);
    case Op::NotEqual:
        return truth(mayDiffer, mayEqual);
    default:
        return binary(mirrored(op), b, a);
    }
}

Range rangeOfOperator(const Expr& expr, const PerSide<const Range*>& columns) {
    const auto arg = [&](std::size_t index) { return rangeOf(expr.args[index], columns); };
    if (expr.op <= Op::In)
        return unary(expr.op, arg(0));
    if (expr.op <= Op::NotEqual)
        return binary(expr.op, arg(0), arg(1));
    if (expr.op == Op::Distance) {
        const auto apart = [&](std::size_t axis) { return magnitude(difference(arg(axis), arg(axis + 3))); };
        const Range x = apart(0);
        const Range y = apart(1);
        const Range z = apart(2);
        return {distance({x.least, y.least, z.least}, {}).count(), distance({x.most, y.most, z.most}, {}).count()};
    }
    const bool isOr = expr.op == Op::Or;
    bool anyDecides = false;
    bool noneDecides = true;
    for (const Expr& term : expr.args) {
        const Range range = rangeOf(term, columns);
        anyDecides |= isOr ? range.mayBeTrue() : range.mayBeFalse();
        noneDecides &= isOr ? range.mayBeFalse() : range.mayBeTrue();
    }
    return isOr ? truth(anyDecides, noneDecides) : truth(noneDecides, anyDecides);
}

} // namespace

Range rangeOf(const Expr& expr, const PerSide<const Range*>& columns) {
    if (expr.op == Op::Column)
        return columns[expr.side][raw(expr.column)];
    return expr.isConstant() ? spanning({expr.value}) : rangeOfOperator(expr, columns);
}

} // namespace motelens::adaptive
