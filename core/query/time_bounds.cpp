#include "query/time_bounds.h"

#include <algorithm>
#include <optional>

namespace motelens {
namespace {

/// first * first.ts + second * second.ts + constant.
struct Linear {
    double first = 0;
    double second = 0;
    double constant = 0;
    /// Whether evaluating it as written involves whole numbers only, and so no rounding.
    bool whole = true;

    bool isConstant() const { return first == 0 && second == 0; }
    Linear times(double factor, bool staysWhole = true) const {
        return {first * factor, second * factor, constant * factor, whole && staysWhole};
    }
    Linear plus(const Linear& rhs) const {
        return {first + rhs.first, second + rhs.second, constant + rhs.constant, whole && rhs.whole};
    }
};

std::optional<Linear> linear(const Expr& expr) {
    if (expr.isConstant() && std::isfinite(expr.value))
        return Linear{0, 0, expr.value, expr.value == std::floor(expr.value)};
    if (expr.op == Op::Column && expr.column == column::ts)
        return expr.side == Side::First ? Linear{1, 0} : Linear{0, 1};
    if (expr.op != Op::Negate && (expr.op < Op::Add || expr.op > Op::Divide))
        return std::nullopt;
    const auto a = linear(expr.args.front());
    if (!a || expr.op == Op::Negate)
        return a ? std::optional(a->times(-1)) : std::nullopt;
    const auto b = linear(expr.args.back());
    if (!b)
        return std::nullopt;
    if (expr.op == Op::Add || expr.op == Op::Subtract)
        return a->plus(b->times(expr.op == Op::Add ? 1 : -1));
    if (expr.op == Op::Divide)
        return b->isConstant() && b->constant != 0 ? std::optional(a->times(1 / b->constant, false)) : std::nullopt;
    if (a->isConstant() || b->isConstant())
        return a->isConstant() ? b->times(a->constant, a->whole) : a->times(b->constant, b->whole);
    return std::nullopt;
}

/// The bounds for `difference op 0`.
TimeBounds solve(const Linear& difference, Op op) {
    if (difference.second == 0 || difference.first != -difference.second || op == Op::NotEqual)
        return {};
    if (difference.second < 0)
        return solve(difference.times(-1), mirrored(op));
    const double edge = -difference.constant / difference.second;
    // Where rounding may decide a case on the edge, let it in and leave the condition to judge it.
    const double slack = difference.whole ? 0 : 1e-6;
    TimeBounds bounds{.exact = difference.whole};
    if (op == Op::Less || op == Op::LessOrEqual || op == Op::Equal)
        bounds.most = op == Op::Less ? std::ceil(edge + slack) - 1 : std::floor(edge + slack);
    if (op == Op::Greater || op == Op::GreaterOrEqual || op == Op::Equal)
        bounds.least = op == Op::Greater ? std::floor(edge - slack) + 1 : std::ceil(edge - slack);
    return bounds;
}

TimeBounds compare(const Expr& left, Op op, const Expr& right) {
    if (right.op == Op::Abs && left.op != Op::Abs)
        return compare(right, mirrored(op), left);
    const auto a = linear(left.op == Op::Abs ? left.args[0] : left);
    const auto b = linear(right);
    if (!a || !b)
        return {};
    if (left.op != Op::Abs)
        return solve(a->plus(b->times(-1)), op);
    if (op != Op::Less && op != Op::LessOrEqual && op != Op::Equal)
        return {};
    const Op atMost = op == Op::Equal ? Op::LessOrEqual : op;
    TimeBounds bounds = solve(a->plus(b->times(-1)), atMost);
    const TimeBounds below = solve(a->times(-1).plus(b->times(-1)), atMost);
    bounds.narrow(below);
    bounds.exact &= below.exact && op != Op::Equal;
    return bounds;
}

} // namespace

TimeBounds timeBoundsOf(const Expr& condition) {
    if (condition.isComparison())
        return compare(condition.args[0], condition.op, condition.args[1]);
    TimeBounds bounds;
    if (condition.op == Op::In && !condition.set->empty()) {
        bounds.narrow(compare(condition.args[0], Op::GreaterOrEqual, Expr::constant(condition.set->front())));
        bounds.narrow(compare(condition.args[0], Op::LessOrEqual, Expr::constant(condition.set->back())));
    } else if (condition.op == Op::And) {
        for (const Expr& term : condition.args)
            bounds.narrow(timeBoundsOf(term));
    } else if (condition.op == Op::Or) {
        std::swap(bounds.least, bounds.most);
        for (const Expr& term : condition.args) {
            const TimeBounds option = timeBoundsOf(term);
            bounds = {std::min(bounds.least, option.least), std::max(bounds.most, option.most)};
        }
    }
    return bounds;
}

bool readsBothTimes(const Expr& condition) {
    Sides times;
    condition.forEachColumn([&](const Expr& read) {
        if (read.column == column::ts)
            times.add(Sides::only(read.side));
    });
    return times.both();
}

} // namespace motelens
