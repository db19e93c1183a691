#include "strategies/auto/forecast.h"

#include "strategies/auto/query.h"

#include <fmt/format.h>

namespace motelens::adaptive {

void Forecast::addSetUp(double frames) {
    sum_.frames += frames;
    for (Cost& sum : sums_)
        sum.frames += frames;
}

void Forecast::addChange(PlanKind kind, double frames) {
    sum_.frames += frames;
    sums_.at(static_cast<std::size_t>(kind)).frames += frames;
    observed_.reset();
    growth_ = 1;
}

void Forecast::observe(PlanKind inUse, const Cost& rate, double kept) {
    growth_ = observed_ && rate.frames > 0 ? std::max(2 - *observed_ / rate.frames, 0.0) : 1;
    observed_ = std::lerp(rate.frames, observed_.value_or(rate.frames), kept);
    expect(inUse, rate);
}

void Forecast::pass(Epochs epochs, PlanKind inUse) {
    const Cost rate = rateOf(inUse).value();
    const auto times = static_cast<double>(epochs.count());
    sum_.add(rate, times * growth_);
    used_.at(static_cast<std::size_t>(inUse)) += epochs;
    for (std::size_t kind = 0; kind < kinds; ++kind)
        sums_.at(kind).add(rates_.at(kind).value_or(rate),
                           kind == static_cast<std::size_t>(inUse) ? times * growth_ : times);
}

NamedCounts Forecast::counts() const {
    NamedCounts counts;
    const auto add = [&](std::string_view name, const Cost& sum) {
        for (const auto& [measure, value] :
             {std::pair("frames", sum.frames), {"busiest", sum.busiest}, {"microjoules", sum.energy.count() * 1e6}})
            counts[fmt::format("auto.{}_{}", name, measure)] = static_cast<std::uint64_t>(std::llround(value));
    };
    add("predicted", sum_);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        counts[fmt::format("auto.{}_epochs", planNames.at(kind))] = static_cast<std::uint64_t>(used_.at(kind).count());
        add(planNames.at(kind), rates_.at(kind) ? sums_.at(kind) : Cost());
    }
    return counts;
}

StateTable Forecast::describe(PlanKind inUse) const {
    StateTable table{"Plans, for one epoch", {"plan", "frames", "busiest", "mJ"}};
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        if (const std::optional<Cost>& rate = rates_.at(kind))
            table.rows.push_back(
                {fmt::format("{}{}", planNames.at(kind), kind == static_cast<std::size_t>(inUse) ? " (in use)" : ""),
                 fmt::format("{:.1f}", rate->frames), fmt::format("{:.2f}", rate->busiest),
                 fmt::format("{:.2f}", rate->energy.count() * 1e3)});
    }
    return table;
}

} // namespace motelens::adaptive
