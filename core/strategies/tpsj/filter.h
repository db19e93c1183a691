#pragma once

#include "query/expression.h"

#include <span>

/// A phase-two query is described by the set of readings that it admits. Rules B and C and the union improvement are
/// then one test, "does this cover that?", for all six operators.
namespace motelens::tpsj {

/// What one join predicate needs to know of one trigger. Unused places are zero.
using Parameters = std::array<Value, 4>;

/// The part of a phase-one table R1 that one predicate needs.
class Bound {
public:
    enum class Kind : std::uint8_t {
        /// The min/max rewrite: whatever matches any trigger matches the one with the least, or greatest, value.
        Least,
        Greatest,
        /// Whatever matches any trigger matches one of the two at the ends, as for abs(a - b) > c.
        Extremes,
        /// For `<>`. Every reading differs from one of two distinct values.
        Differs,
        /// For `=`: all the values.
        Equals,
        /// For any other predicate: all the values, each to be tried.
        Members,
    };

    explicit Bound(Kind kind, std::vector<Parameters> values = {});

    Kind kind() const { return kind_; }
    /// Distinct and rising.
    const std::vector<Parameters>& values() const { return values_; }

    void unite(const Bound& other);
    /// Whether it admits every reading that the other does.
    bool includes(const Bound& other) const;

private:
    void reduce();

    Kind kind_;
    std::vector<Parameters> values_;
};

/// Admits a reading that passes each join predicate for some trigger: a bound for each predicate.
struct Filter {
    std::vector<Bound> bounds;

    bool includes(const Filter& other) const;
    /// Whether the filters, between them, admit every reading that this one does.
    bool isCoveredByUnion(std::span<const Filter* const> filters) const;
};

} // namespace motelens::tpsj
