#include "io/trace_clock.h"

#include "model/encoding.h"
#include "model/error.h"

#include <algorithm>
#include <unordered_map>

namespace motelens {

std::optional<Seconds> tickOf(std::string_view unit) {
    static const std::vector<std::pair<double, std::vector<std::string>>> spellings{
        {1e-9, {"ns", "nanoseconds"}},       {1e-6, {"us", "\u00b5s", "\u03bcs", "microseconds"}},
        {1e-3, {"ms", "milliseconds"}},      {1, {"s", "sec", "secs", "seconds"}},
        {60, {"min", "mins", "minutes"}},    {3600, {"h", "hr", "hrs", "hours"}},
        {secondsInDay, {"d", "day", "days"}}};
    for (const auto& [seconds, names] : spellings) {
        if (std::ranges::count(names, lowered(unit)) > 0)
            return Seconds(seconds);
    }
    return std::nullopt;
}

void countDays(const std::vector<NodeIndex>& nodes, std::vector<double>& clocks) {
    // How far one node's row may lie behind another's that comes before it.
    constexpr double disorder = 3600;
    std::unordered_map<NodeIndex, double> latest;
    std::size_t turns = 0;
    for (std::size_t row = 0; row < nodes.size(); ++row) {
        latest[nodes[row]] = null;
        turns += row == 0 || nodes[row] != nodes[row - 1] ? 1 : 0;
    }
    // Where the file gives one node's rows after another's, each node begins when the first did.
    const bool byNode = turns == latest.size();
    std::vector<double> counted;
    for (std::size_t row = 0; row < nodes.size(); ++row) {
        double& own = latest[nodes[row]];
        const bool begins = row == 0 || (byNode && isNull(own));
        const double before = row == 0 ? clocks[0] : begins ? counted.front() : counted.back();
        double clock = clocks[row] + secondsInDay * std::ceil((before - disorder - clocks[row]) / secondsInDay);
        const bool stepsBack =
            clock - before > secondsInDay / 2 && std::floor(clock / secondsInDay) > std::floor(before / secondsInDay);
        if (stepsBack && begins)
            clock = clocks[row];
        else if (stepsBack || clock < own)
            return;
        counted.push_back(own = clock);
    }
    clocks = std::move(counted);
}

std::optional<Seconds> fittingPeriod(const std::vector<NodeIndex>& nodes, const std::vector<double>& clocks) {
    std::unordered_map<NodeIndex, std::vector<double>> byNode;
    for (std::size_t row = 0; row < clocks.size(); ++row)
        byNode[nodes[row]].push_back(clocks[row]);
    std::vector<double> gaps;
    for (auto& [node, own] : byNode) {
        std::ranges::sort(own);
        for (std::size_t row = 1; row < own.size(); ++row) {
            if (own[row] > own[row - 1])
                gaps.push_back(own[row] - own[row - 1]);
        }
    }
    if (gaps.empty())
        return std::nullopt;
    const auto middle = gaps.begin() + (std::ssize(gaps) - 1) / 2;
    std::ranges::nth_element(gaps, middle);
    constexpr double shortest = 0.001;
    constexpr double longest = 365 * secondsInDay;
    const double gap = std::clamp(*middle, shortest, longest);
    // Clocks jitter about a round period.
    const double whole = roundedTo(gap, gap < 0.95 ? std::pow(10, std::floor(std::log10(gap))) : 1);
    const double period = std::abs(whole - gap) <= gap / 50 ? whole : roundedTo(gap, shortest);

    const double earliest = std::ranges::min(clocks);
    const auto collide = [&](double first, double second) {
        return second - first > period / 2 &&
               std::round((first - earliest) / period) == std::round((second - earliest) / period);
    };
    const bool crowded = std::ranges::any_of(byNode, [&](const auto& each) {
        return std::ranges::adjacent_find(each.second, collide) != each.second.end();
    });
    return Seconds(crowded ? std::max(period / 2, shortest) : period);
}

} // namespace motelens
