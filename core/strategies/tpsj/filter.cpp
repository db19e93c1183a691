#include "strategies/tpsj/filter.h"

#include <algorithm>

namespace motelens::tpsj {
namespace {

bool before(const Parameters& a, const Parameters& b) {
    return std::ranges::lexicographical_compare(a, b, orderedBefore);
}

bool same(const Parameters& a, const Parameters& b) {
    return std::ranges::equal(a, b, sameValue);
}

} // namespace

Bound::Bound(Kind kind, std::vector<Parameters> values) : kind_(kind), values_(std::move(values)) {
    std::ranges::sort(values_, before);
    reduce();
}

void Bound::reduce() {
    values_.erase(std::unique(values_.begin(), values_.end(), same), values_.end());
    if (values_.size() < 2 || kind_ >= Kind::Equals)
        return;
    values_.erase(values_.begin() + (kind_ == Kind::Greatest ? 0 : 1), values_.end() - (kind_ == Kind::Least ? 0 : 1));
}

void Bound::unite(const Bound& other) {
    const auto added = values_.insert(values_.end(), other.values_.begin(), other.values_.end());
    std::inplace_merge(values_.begin(), added, values_.end(), before);
    reduce();
}

bool Bound::includes(const Bound& other) const {
    if (values_.empty() || other.values_.empty())
        return other.values_.empty();
    const bool reachesAsLow = values_.front()[0] <= other.values_.front()[0];
    const bool reachesAsHigh = values_.back()[0] >= other.values_.back()[0];
    switch (kind_) {
    case Kind::Least:
        return reachesAsLow;
    case Kind::Greatest:
        return reachesAsHigh;
    case Kind::Extremes:
        return reachesAsLow && reachesAsHigh;
    case Kind::Differs:
        return values_.size() > 1 || (reachesAsLow && reachesAsHigh);
    default:
        return std::ranges::includes(values_, other.values_, before);
    }
}

bool Filter::includes(const Filter& other) const {
    return std::ranges::equal(bounds, other.bounds, &Bound::includes);
}

bool Filter::isCoveredByUnion(std::span<const Filter* const> filters) const {
    // Filters can be joined along one predicate if each of them is wide enough on all the others.
    for (std::size_t along = 0; along < bounds.size(); ++along) {
        const Bound::Kind kind = bounds[along].kind();
        if (kind == Bound::Kind::Least || kind == Bound::Kind::Greatest)
            continue;
        Bound joined(kind);
        for (const Filter* filter : filters) {
            bool wideEnough = true;
            for (std::size_t index = 0; index < bounds.size(); ++index)
                wideEnough = wideEnough && (index == along || filter->bounds[index].includes(bounds[index]));
            if (wideEnough)
                joined.unite(filter->bounds[along]);
        }
        if (joined.includes(bounds[along]))
            return true;
    }
    return false;
}

} // namespace motelens::tpsj
