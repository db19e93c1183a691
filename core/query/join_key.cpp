#include "query/join_key.h"

#include <algorithm>

namespace motelens {
namespace {

constexpr Value infinity = std::numeric_limits<Value>::infinity();
using Ranges = std::vector<JoinKey::Range>;

/// Orders two expressions by side, if each reads one and they differ. `swapped` says whether they changed places.
std::optional<PerSide<Expr>> oneFromEachSide(const Expr& a, const Expr& b, bool& swapped) {
    swapped = a.sides() == Sides::only(Side::Second);
    const Expr& first = swapped ? b : a;
    const Expr& second = swapped ? a : b;
    if (first.sides() != Sides::only(Side::First) || second.sides() != Sides::only(Side::Second))
        return std::nullopt;
    return PerSide<Expr>{{first, second}};
}

Ranges rangesOf(Op op, Value bound) {
    const Value below = std::nextafter(bound, -infinity);
    const Value above = std::nextafter(bound, infinity);
    switch (op) {
    case Op::Less:
        return {{-infinity, below}};
    case Op::LessOrEqual:
        return {{-infinity, bound}};
    case Op::Greater:
        return {{above, infinity}};
    case Op::GreaterOrEqual:
        return {{bound, infinity}};
    case Op::Equal:
        return {{bound, bound}};
    default:
        return {{-infinity, below}, {above, infinity}};
    }
}

Ranges rangesOf(const DifferenceTest& test) {
    if (!test.absolute)
        return rangesOf(test.op, test.bound);
    Ranges ranges;
    for (const auto [least, most] : rangesOf(test.op, test.bound)) {
        if (most < 0)
            continue;
        if (least <= 0) {
            ranges.push_back({-most, most});
        } else {
            ranges.insert(ranges.begin(), {-most, -least});
            ranges.push_back({least, most});
        }
    }
    return ranges;
}

/// Nodes within a distance of each other are also that close along each axis.
std::optional<DifferenceTest> asStrip(const Expr& predicate, std::size_t axis) {
    if (!predicate.isComparison())
        return std::nullopt;
    const bool flipped = predicate.args[0].isConstant();
    const Expr& measured = predicate.args[flipped ? 1 : 0];
    const Expr& limit = predicate.args[flipped ? 0 : 1];
    const Op op = flipped ? mirrored(predicate.op) : predicate.op;
    bool swapped = false;
    if (measured.op != Op::Distance || !limit.isConstant() || (op != Op::Less && op != Op::LessOrEqual))
        return std::nullopt;
    const auto values = oneFromEachSide(measured.args[axis], measured.args[3 + axis], swapped);
    return values ? std::optional(DifferenceTest{*values, Op::LessOrEqual, limit.value + 1e-6, true}) : std::nullopt;
}

bool isBand(const DifferenceTest& test) {
    return test.absolute && (test.op == Op::Less || test.op == Op::LessOrEqual);
}

/// Higher for a test that should leave fewer pairs.
int narrowness(const DifferenceTest& test) {
    return test.op == Op::Equal ? 5 : isBand(test) ? 4 : test.op == Op::NotEqual ? 1 : test.bound != 0 ? 3 : 2;
}

} // namespace

std::optional<DifferenceTest> asDifferenceTest(const Expr& predicate) {
    if (!predicate.isComparison())
        return std::nullopt;
    const Expr& left = predicate.args[0];
    const Expr& right = predicate.args[1];
    if (left.isConstant() && !right.isConstant())
        return asDifferenceTest(Expr::apply(mirrored(predicate.op), {right, left}));
    bool swapped = false;
    if (const auto values = oneFromEachSide(left, right, swapped))
        return DifferenceTest{*values, swapped ? mirrored(predicate.op) : predicate.op};
    const bool absolute = left.op == Op::Abs;
    const Expr& difference = absolute ? left.args[0] : left;
    if (!right.isConstant() || !std::isfinite(right.value) || difference.op != Op::Subtract)
        return std::nullopt;
    const auto values = oneFromEachSide(difference.args[0], difference.args[1], swapped);
    if (!values)
        return std::nullopt;
    if (swapped && !absolute)
        return DifferenceTest{*values, mirrored(predicate.op), -right.value};
    return DifferenceTest{*values, predicate.op, right.value, absolute};
}

std::vector<Expr> equalitiesFirst(std::vector<Expr> predicates) {
    std::ranges::stable_partition(predicates, [](const Expr& predicate) { return predicate.op == Op::Equal; });
    return predicates;
}

JoinKey chooseJoinKey(const std::vector<Expr>& predicates) {
    struct Option : DifferenceTest {
        const Expr* predicate;
        /// A strip does not settle its predicate.
        bool isStrip;
    };
    std::vector<Option> tests;
    for (const Expr& predicate : predicates) {
        for (const std::size_t axis : {0, 1}) {
            if (const auto strip = asStrip(predicate, axis))
                tests.push_back({*strip, &predicate, true});
        }
        if (const auto test = asDifferenceTest(predicate))
            tests.push_back({*test, &predicate, false});
    }
    std::erase_if(tests, [](const auto& test) { return isNull(test.bound); });
    std::ranges::stable_sort(tests, std::greater(), narrowness);
    JoinKey key;
    if (!tests.empty())
        key = {tests[0].values, rangesOf(tests[0])};
    if (tests.size() > 1 && (tests[1].op == Op::Equal || isBand(tests[1]))) {
        key.across = tests[1].values;
        key.acrossReach = std::abs(tests[1].bound);
        key.isDistance = tests[0].isStrip && tests[1].predicate == tests[0].predicate;
    }
    for (const Expr& predicate : predicates) {
        if (tests.empty() || tests[0].isStrip || &predicate != tests[0].predicate)
            key.residual.push_back(predicate);
    }
    key.residual = equalitiesFirst(std::move(key.residual));
    return key;
}

} // namespace motelens
