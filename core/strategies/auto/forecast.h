#pragma once

#include "strategies/auto/cost_model.h"

namespace motelens::adaptive {

/// Adds up what the sink expected each wave to cost, before it came: for the plan in use, and for each kind of plan.
class Forecast {
public:
    /// What it expects of that kind from now on.
    void expect(PlanKind kind, const Cost& rate) { rates_.at(static_cast<std::size_t>(kind)) = rate; }
    const std::optional<Cost>& rateOf(PlanKind kind) const { return rates_.at(static_cast<std::size_t>(kind)); }
    /// Frames that every plan needs first.
    void addSetUp(double frames);
    void addChange(PlanKind kind, double frames);
    /// The plan in use has lately cost this, in a mean that has kept the share `kept` of its past. Such a mean lags a
    /// trend by as much as a second mean lags it, so the next wave is expected to differ from it by that.
    void observe(PlanKind inUse, const Cost& rate, double kept);
    /// Those epochs have passed under that plan. A kind that has no price yet counts as the one in use.
    void pass(Epochs epochs, PlanKind inUse);

    /// Those of a kind that was never priced are zero.
    NamedCounts counts() const;
    StateTable describe(PlanKind inUse) const;

private:
    static constexpr std::size_t kinds = 4;

    std::array<std::optional<Cost>, kinds> rates_;
    std::array<Cost, kinds> sums_;
    std::array<Epochs, kinds> used_;
    Cost sum_;
    /// The mean of the frames an epoch that have been observed under the plan in use.
    std::optional<double> observed_;
    double growth_ = 1;
};

} // namespace motelens::adaptive
