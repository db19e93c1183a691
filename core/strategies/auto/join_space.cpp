#include "strategies/auto/join_space.h"
#include "query/join_key.h"
#include <set>

namespace motelens::adaptive {

namespace {

/// Cuts off each end as far as nothing in it is possible. Nothing if that leaves no cell.
template <class Test>
std::optional<Cells> shaved(Cells cells, Test isPossible) {
    if (!isPossible(Cells{cells.first, cells.first})) {
        const Cell last = furthest(cells.first, cells.last, [&](Cell end) {
            return !isPossible(Cells{cells.first, end});
        });
        if (last == cells.last)
            return std::nullopt;
        cells.first = last + 1;
    }
    if (cells.first < cells.last && !isPossible(Cells{cells.last, cells.last}))
        cells.last = furthest(cells.last, cells.first + 1,
                              [&](Cell start) {
                                  return !isPossible(Cells{start, cells.last});
                              }) -
                     1;
    return cells;
}

/// What each column can be in a reading that passes the side's selection.
std::vector<Range> selectedRanges(const Plan& plan, Side side) {
    const Schema& schema = plan.schema();
    std::vector<Range> ranges;
    while (ranges.size() < schema.columns.size())
        ranges.push_back(rangeOfColumn(static_cast<ColumnIndex>(ranges.size()), schema));
    for (const Expr& test : plan.scan(side).selection) {
        std::set<ColumnIndex> read;
        test.forEachColumn([&](const Expr& each) { read.insert(each.column); });
        for (const ColumnIndex index : read) {
            Range& range = ranges[raw(index)];
            const Dimension scale(Expr::read(side, index), range, schema);
            const auto kept = shaved(scale.domain(), [&](Cells cells) {
                range = scale.rangeOf(cells);
                return rangeOf(test, {{ranges.data(), ranges.data()}}).mayBeTrue();
            });
            range = scale.rangeOf(kept.value_or(scale.domain()));
        }
    }
    return ranges;
}

/// Replaces each largest part that reads one side alone by its place among that side's values.
Expr extract(const Expr& expr, PerSide<std::vector<Expr>>& values) {
    for (const Side side : bothSides) {
        if (expr.sides() != Sides::only(side))
            continue;
        if (std::ranges::count(values[side], expr) == 0)
            values[side].push_back(expr);
        return Expr::read(side, static_cast<ColumnIndex>(std::ranges::find(values[side], expr) - values[side].begin()));
    }
    Expr result{expr.op, expr.side, expr.column, expr.value, {}, expr.set};
    for (const Expr& arg : expr.args)
        result.args.push_back(extract(arg, values));
    return result;
}

/// If the side's selection picks a few values of the one column that `own` reads, `equal` must be what one of them
/// gives.
std::optional<Expr> carriedList(const Plan& plan, Side side, const Expr& own, const Expr& equal) {
    constexpr std::size_t longestList = 16;
    if (own.sides() != Sides::only(side) || equal.sides() != Sides::only(other(side)))
        return std::nullopt;
    for (const Expr& test : plan.scan(side).selection) {
        if (test.op != Op::In || test.args[0].op != Op::Column || test.set->size() > longestList)
            continue;
        bool readsOnlyThat = true;
        own.forEachColumn([&](const Expr& read) { readsOnlyThat &= read.column == test.args[0].column; });
        std::set<Value> values;
        for (const Value listed : *test.set) {
            if (const Value value = evaluate(own, std::vector(plan.schema().columns.size(), listed)); !isNull(value))
                values.insert(value);
        }
        if (!readsOnlyThat || values.empty())
            continue;
        Expr carried = Expr::apply(Op::In, {equal});
        carried.set = std::make_shared<std::vector<Value>>(values.begin(), values.end());
        return carried;
    }
    return std::nullopt;
}

} // namespace

/// The tests applied to two boxes, one of which is being cut down.
class JoinSpace::Trial {
public:
    Trial(const JoinSpace& space, const PerSide<Box>& boxes) : space_(space), boxes_(boxes) {
        for (const Side side : bothSides)
            std::ranges::transform(space.dimensions_[side], boxes[side], ranges_[side].begin(), &Dimension::rangeOf);
    }

    bool mayJoin() const {
        return std::ranges::all_of(space_.tests_, [this](const Expr& test) { return mayPass(test); });
    }

    std::optional<Box> narrowed(Side side, std::optional<bool> alongStatic = {}) {
        if (!mayJoin())
            return std::nullopt;
        for (std::size_t index = 0; index < space_.dimensions_[side].size(); ++index) {
            const Dimension& dimension = space_.dimensions_[side][index];
            if (alongStatic == !space_.isStatic(side, index))
                continue;
            const auto kept = shaved(boxes_[side][index], [&](Cells cells) {
                ranges_[side][index] = dimension.rangeOf(cells);
                return std::ranges::all_of(space_.readers_[side][index],
                                           [this](std::size_t test) { return mayPass(space_.tests_[test]); });
            });
            if (!kept)
                return std::nullopt;
            boxes_[side][index] = *kept;
            ranges_[side][index] = dimension.rangeOf(*kept);
        }
        return boxes_[side];
    }

private:
    bool mayPass(const Expr& test) const {
        return rangeOf(test, {{ranges_[Side::First].data(), ranges_[Side::Second].data()}}).mayBeTrue();
    }

    const JoinSpace& space_;
    PerSide<Box> boxes_;
    PerSide<std::array<Range, mostDimensions>> ranges_;
};

JoinSpace::JoinSpace(const Plan& plan, bool tighten) : window_(plan.join()->window) {
    const PerSide<std::vector<Range>> columns{{selectedRanges(plan, Side::First), selectedRanges(plan, Side::Second)}};
    for (const Expr& predicate : equalitiesFirst(plan.join()->predicates))
        addPredicate(predicate, plan, columns);
    if (!tighten)
        return;
    tightenDomains();
    for (const Expr& predicate : plan.join()->predicates) {
        for (std::size_t own = 0; predicate.op == Op::Equal && own < 2; ++own) {
            for (const Side side : bothSides) {
                if (auto carried = carriedList(plan, side, predicate.args[own], predicate.args[1 - own]))
                    implied_[other(side)].push_back(std::move(*carried));
            }
        }
    }
}

void JoinSpace::addPredicate(const Expr& predicate, const Plan& plan, const PerSide<std::vector<Range>>& columns) {
    PerSide<std::vector<Expr>> values;
    for (const Side side : bothSides)
        std::ranges::transform(dimensions_[side], std::back_inserter(values[side]), &Dimension::value);
    Expr test = extract(predicate, values);
    if (std::ranges::any_of(values, [](const auto& own) { return own.size() > mostDimensions; }))
        return;
    for (const Side side : bothSides) {
        for (const Expr& value : std::span(values[side]).subspan(dimensions_[side].size())) {
            isStatic_[side].at(dimensions_[side].size()) = plan.isStatic(value);
            dimensions_[side].emplace_back(value, rangeOf(value, {{columns[side].data(), columns[side].data()}}),
                                           plan.schema());
        }
    }
    PerSide<std::vector<std::size_t>> sensed;
    test.forEachColumn([&](const Expr& read) {
        std::vector<std::size_t>& readers = readers_[read.side].at(raw(read.column));
        if (!readers.empty() && readers.back() == tests_.size())
            return;
        readers.push_back(tests_.size());
        if (!isStatic(read.side, raw(read.column)))
            sensed[read.side].push_back(raw(read.column));
    });
    if (sensed[Side::First].size() == 1 && sensed[Side::Second].size() == 1)
        compared_.push_back({{sensed[Side::First][0], sensed[Side::Second][0]}});
    hasStaticPairs_ |= plan.isStatic(predicate);
    tests_.push_back(std::move(test));
}

void JoinSpace::tightenDomains() {
    PerSide<Box> boxes{{domainOf(dimensions_[Side::First]), domainOf(dimensions_[Side::Second])}};
    for (const Side side : {Side::Second, Side::First, Side::Second}) {
        const std::optional<Box> kept = Trial(*this, boxes).narrowed(side);
        if (!kept) {
            implied_.fill({Expr::constant(0)});
            return;
        }
        boxes[side] = *kept;
    }
    for (const Side side : bothSides) {
        for (std::size_t index = 0; index < dimensions_[side].size(); ++index) {
            Dimension& dimension = dimensions_[side][index];
            const Cells kept = boxes[side][index];
            const Range range = dimension.rangeOf(kept);
            if (kept.first > dimension.domain().first)
                implied_[side].push_back(
                    Expr::apply(Op::GreaterOrEqual, {dimension.value(), Expr::constant(range.least)}));
            if (kept.last < dimension.domain().last)
                implied_[side].push_back(Expr::apply(Op::LessOrEqual, {dimension.value(), Expr::constant(range.most)}));
            dimension.narrowTo(kept);
        }
    }
}

bool JoinSpace::mayJoin(const PerSide<Box>& boxes) const {
    return Trial(*this, boxes).mayJoin();
}

std::optional<Box> JoinSpace::partnersOf(Side side, const Box& readings, const Box& within, bool alongStatic) const {
    PerSide<Box> boxes{{within, within}};
    boxes[side] = readings;
    return Trial(*this, boxes).narrowed(other(side), alongStatic);
}

Box JoinSpace::anyReadingOf(Side side, const Point& reading) const {
    Box box = Box::around(reading);
    for (std::size_t index = 0; index < dimensions_[side].size(); ++index)
        box[index] = isStatic(side, index) ? box[index] : dimensions_[side][index].domain();
    return box;
}

} // namespace motelens::adaptive
