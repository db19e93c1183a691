#pragma once

#include "query/plan.h"
#include "strategies/auto/dimension.h"

namespace motelens::adaptive {

/// A join's predicates as a test on two boxes: can any reading in one join any in the other? It errs only towards yes.
class JoinSpace {
public:
    /// With `tighten`, each side's domain is cut to what can join the other's.
    JoinSpace(const Plan& plan, bool tighten);

    TimeWindow window() const { return window_; }
    const Dimensions& dimensions(Side side) const { return dimensions_[side]; }
    bool isStatic(Side side, std::size_t dimension) const { return isStatic_[side].at(dimension); }
    /// Whether some predicate tells pairs of nodes apart whatever they read.
    bool hasStaticPairs() const { return hasStaticPairs_; }
    /// Tests that every reading which can join passes, beyond the side's own selection.
    const std::vector<Expr>& implied(Side side) const { return implied_[side]; }
    /// The pairs of sensed dimensions that some predicate compares.
    const std::vector<PerSide<std::size_t>>& compared() const { return compared_; }

    bool mayJoin(const PerSide<Box>& boxes) const;
    /// The part of `within`, on the other side, that may join some of the readings. It is cut along the static
    /// dimensions or along the others.
    std::optional<Box> partnersOf(Side side, const Box& readings, const Box& within, bool alongStatic) const;
    /// Every reading that a node could take, given one that it did.
    Box anyReadingOf(Side side, const Point& reading) const;

private:
    class Trial;

    void addPredicate(const Expr& predicate, const Plan& plan, const PerSide<std::vector<Range>>& columns);
    void tightenDomains();

    TimeWindow window_;
    PerSide<Dimensions> dimensions_;
    PerSide<std::array<bool, mostDimensions>> isStatic_{};
    /// Their columns are dimensions.
    std::vector<Expr> tests_;
    /// For each dimension, the tests that read it.
    PerSide<std::array<std::vector<std::size_t>, mostDimensions>> readers_;
    std::vector<PerSide<std::size_t>> compared_;
    PerSide<std::vector<Expr>> implied_;
    bool hasStaticPairs_ = false;
};

/// The furthest cell from `from` towards `to` for which `holds`, given that it does at `from` and stops at most once.
template <class Test>
Cell furthest(Cell from, Cell to, Test holds) {
    std::int64_t good = from;
    for (std::int64_t bad = std::int64_t{to} + (to < from ? -1 : 1); std::abs(bad - good) > 1;) {
        const std::int64_t middle = (good + bad) / 2;
        (holds(static_cast<Cell>(middle)) ? good : bad) = middle;
    }
    return static_cast<Cell>(good);
}

} // namespace motelens::adaptive
