#include "model/trace.h"

#include "model/input_limits.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace motelens {
namespace {

constexpr double hour = 3600;
/// The fit looks at no more rows than this.
constexpr std::size_t mostSamples = 20'000;

/// When each epoch happened, going by most of the rows.
struct EpochLine {
    double origin = 0;
    double period = 0;

    double offset(Epoch epoch, double clock) const {
        return clock - origin - period * static_cast<double>(epoch.number());
    }
    bool agrees(Epoch epoch, double clock) const {
        return std::abs(offset(epoch, clock)) <= std::max(hour, 2 * period);
    }
};

/// The median time an epoch between a node's successive rows.
std::optional<double> typicalPeriod(const Trace& trace, const std::vector<double>& clocks) {
    std::unordered_map<NodeIndex, std::size_t> previous;
    std::vector<double> periods;
    for (std::size_t row = 0; row < clocks.size() && periods.size() < mostSamples; ++row) {
        if (isNull(clocks[row]))
            continue;
        const std::size_t before = std::exchange(previous.try_emplace(trace.nodes[row], row).first->second, row);
        if (const Epochs apart = trace.epochs[row] - trace.epochs[before]; apart != Epochs(0))
            periods.push_back((clocks[row] - clocks[before]) / static_cast<double>(apart.count()));
    }
    if (periods.empty())
        return std::nullopt;
    const auto middle = periods.begin() + std::ssize(periods) / 2;
    std::ranges::nth_element(periods, middle);
    return *middle > 0 ? std::optional(*middle) : std::nullopt;
}

std::optional<EpochLine> fitEpochLine(const Trace& trace, const std::vector<double>& clocks) {
    const auto period = typicalPeriod(trace, clocks);
    if (!period)
        return std::nullopt;
    std::vector<std::size_t> sample;
    for (std::size_t row = 0; row < clocks.size(); ++row) {
        if (!isNull(clocks[row]) && (sample.empty() || row - sample.back() > clocks.size() / mostSamples))
            sample.push_back(row);
    }

    // The busiest hour of offsets belongs to the main run of the counter.
    EpochLine line{0, *period};
    std::vector<double> offsets(sample.size());
    std::ranges::transform(sample, offsets.begin(),
                           [&](auto row) { return line.offset(trace.epochs[row], clocks[row]); });
    std::ranges::sort(offsets);
    std::size_t most = 0;
    for (std::size_t from = 0, to = 0; from < offsets.size(); ++from) {
        while (to < offsets.size() && offsets[to] - offsets[from] <= std::max(hour, *period))
            ++to;
        if (to - from > most) {
            most = to - from;
            line.origin = offsets[(from + to) / 2];
        }
    }

    // Over a long trace a small error in the period adds up to hours, so fit it to the rows that agree so far.
    for (int round = 0; round < 6; ++round) {
        const auto anchor = static_cast<double>(trace.epochs[sample.front()].number());
        double count = 0, sumX = 0, sumY = 0, sumXX = 0, sumXY = 0;
        for (const std::size_t row : sample) {
            if (!line.agrees(trace.epochs[row], clocks[row]))
                continue;
            const double x = static_cast<double>(trace.epochs[row].number()) - anchor;
            const double y = line.offset(trace.epochs[row], clocks[row]);
            count += 1;
            sumX += x;
            sumY += y;
            sumXX += x * x;
            sumXY += x * y;
        }
        const double spread = count * sumXX - sumX * sumX;
        const double slope = spread > 0 ? (count * sumXY - sumX * sumY) / spread : 0;
        if (count == 0 || line.period + slope <= 0)
            break;
        line.origin += (sumY - slope * sumX) / count - slope * anchor;
        line.period += slope;
    }
    return line;
}

void moveStrayRows(Trace& trace, const std::vector<double>& clocks) {
    const auto line = fitEpochLine(trace, clocks);
    for (std::size_t row = 0; line && row < clocks.size(); ++row) {
        if (!isNull(clocks[row]) && !line->agrees(trace.epochs[row], clocks[row])) {
            const auto farthest = static_cast<double>(limits::epochNumber);
            trace.epochs[row] =
                Epoch(std::llround(std::clamp((clocks[row] - line->origin) / line->period, -farthest, farthest)));
            ++trace.report.moved;
        }
    }
}

template <class T>
void reorder(std::vector<T>& values, const std::vector<std::uint32_t>& order) {
    std::vector<T> ordered(order.size());
    std::ranges::transform(order, ordered.begin(), [&](std::uint32_t row) { return values[row]; });
    values = std::move(ordered);
}

} // namespace

std::size_t Trace::firstRowFrom(Epoch epoch) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(epochs, epoch) - epochs.begin());
}

void arrange(Trace& trace, const std::vector<double>& clocks, Seconds period) {
    if (trace.nodes.empty())
        return;
    if (trace.epochs.empty()) {
        const double earliest = std::ranges::min(clocks);
        for (const double clock : clocks)
            trace.epochs.emplace_back(std::llround((clock - earliest) / period.count()));
    } else {
        moveStrayRows(trace, clocks);
    }

    std::vector<std::uint32_t> order(trace.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::uint32_t row) { return std::pair(trace.epochs[row], trace.nodes[row]); };
    if (!std::ranges::is_sorted(order, {}, key))
        std::ranges::stable_sort(order, {}, key);
    const auto repeats = std::ranges::unique(order, {}, key);
    trace.report.repeated = repeats.size();
    order.erase(repeats.begin(), repeats.end());
    reorder(trace.epochs, order);
    reorder(trace.nodes, order);
    for (Trace::Attribute& attribute : trace.attributes)
        reorder(attribute.values, order);
}

} // namespace motelens
