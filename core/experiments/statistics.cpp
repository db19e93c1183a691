#include "experiments/statistics.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

namespace motelens {

Estimate estimate(Numbers sample) {
    std::erase_if(sample, isNull);
    if (sample.empty())
        return {};
    // Summing about the first value keeps the mean of equal values exact.
    const auto count = static_cast<double>(sample.size());
    double excess = 0, squares = 0;
    for (const double value : sample)
        excess += value - sample.front();
    const double mean = sample.front() + excess / count;
    if (sample.size() == 1)
        return {1, mean};
    for (const double value : sample)
        squares += (value - mean) * (value - mean);
    const double deviation = std::sqrt(squares / (count - 1));
    const double t = boost::math::quantile(boost::math::students_t(count - 1), 0.975);
    return {sample.size(), mean, deviation, t * deviation / std::sqrt(count)};
}

std::array<Value, 5> quartiles(Numbers sample) {
    std::erase_if(sample, isNull);
    std::ranges::sort(sample);
    std::array<Value, 5> cuts{null, null, null, null, null};
    for (std::size_t cut = 0; cut < cuts.size() && !sample.empty(); ++cut) {
        const std::size_t quarters = cut * (sample.size() - 1);
        cuts.at(cut) =
            std::lerp(sample[quarters / 4], sample[(quarters + 3) / 4], static_cast<double>(quarters % 4) / 4);
    }
    return cuts;
}

} // namespace motelens
