#include "model/propagation.h"

#include "model/input_limits.h"
#include "model/random.h"

#include <array>
#include <fmt/format.h>
#include <utility>

namespace motelens {
namespace {

/// Weaker signals are taken to neither carry a frame nor disturb one.
constexpr Decibels faintest{-6};
/// Shadowing is cut off at this many standard deviations, which bounds how far a signal can reach.
constexpr double shadowingCutOff = 3;
/// Links that deliver less than this only interfere.
constexpr double leastDelivery = 0.01;
/// Preamble, length, MAC header, check sum and our own header.
constexpr std::int64_t frameOverheadBytes = 19;

class PathLoss {
public:
    explicit PathLoss(const Scenario& scenario)
        : radio_(scenario.radio), shadows_(scenario.seed, Stream::Shadowing),
          atOneMetre_(radio_.power - radio_.referenceLoss - radio_.noiseFloor) {}

    Metres reach() const {
        const Decibels margin = atOneMetre_ + radio_.shadowing * shadowingCutOff - faintest;
        return Metres(std::pow(10, margin.count() / (10 * radio_.exponent)));
    }

    std::optional<Link> link(NodeId from, NodeId to, NodeIndex receiver, Metres apart) const {
        // An obstacle shades both directions alike.
        const double shadow = shadows_.fork(std::min(from, to)).fork(std::max(from, to)).normal();
        const Decibels level = atOneMetre_ - Decibels(10 * radio_.exponent * std::log10(std::max(apart.count(), 1.0))) +
                               radio_.shadowing * std::clamp(shadow, -shadowingCutOff, shadowingCutOff);
        if (level < faintest)
            return std::nullopt;
        // In steps of 1/256, so that a radio can add and remove signals with no rounding left behind.
        const double signal = std::round(256 * std::pow(10, std::min(level.count(), 90.0) / 10)) / 256;
        const auto bits = static_cast<double>(8 * (radio_.payload + frameOverheadBytes));
        const double delivery = std::exp(logBitSurvival(signal) * bits);
        return Link{receiver, static_cast<float>(delivery < leastDelivery ? 0 : delivery), static_cast<float>(signal)};
    }

private:
    const RadioSettings& radio_;
    Random shadows_;
    Decibels atOneMetre_;
};

} // namespace

double bitErrorRate(double signalToNoise) {
    double sum = 0;
    double choose = 16;
    for (int k = 2; k <= 16; ++k) {
        choose = choose * (17 - k) / k;
        sum += (k % 2 == 0 ? choose : -choose) * std::exp(20 * signalToNoise * (1.0 / k - 1));
    }
    return std::clamp(sum / 30, 0.0, 0.5);
}

double logBitSurvival(double signalToNoise) {
    constexpr std::size_t steps = 1024;
    static const auto table = [] {
        std::array<double, steps + 1> values{};
        for (std::size_t step = 0; step < steps; ++step)
            values[step] = std::log1p(-bitErrorRate(errorFreeSignal * static_cast<double>(step) / steps));
        return values;
    }();
    if (signalToNoise >= errorFreeSignal)
        return 0;
    const double place = signalToNoise * steps / errorFreeSignal;
    const auto step = static_cast<std::size_t>(place);
    return table[step] + (table[step + 1] - table[step]) * (place - static_cast<double>(step));
}

Links propagate(const Scenario& scenario, const Nodes& nodes) {
    const bool disk = scenario.radio.propagation == Propagation::Disk;
    const PathLoss pathLoss(scenario);
    const Metres reach = disk ? scenario.radio.range : pathLoss.reach();
    const Vicinity vicinity(nodes.positions, reach);
    const auto forEachLink = [&](NodeIndex from, auto take) {
        vicinity.forEachWithin(nodes.positions[from], reach, [&](NodeIndex to, Metres apart) {
            if (to == from)
                return;
            if (const auto link = disk ? Link{to} : pathLoss.link(nodes.ids[from], nodes.ids[to], to, apart))
                take(*link);
        });
    };
    const auto countLinks = [&] {
        std::size_t count = 0;
        for (const NodeIndex from : nodes.indices()) {
            forEachLink(from, [&](const Link&) { ++count; });
            if (count > limits::links)
                scenario.reject(
                    disk ? "radio.range" : "radio.power",
                    fmt::format("the network would have over {} links; shorten the radio's reach", limits::links));
        }
        return count;
    };
    std::vector<DirectedLink> links;
    bool counted = false;
    for (const NodeIndex from : nodes.indices()) {
        // Once there are many they are counted, so that too many are refused before they fill the memory.
        if (links.size() > limits::links / 16 && !std::exchange(counted, true))
            links.reserve(countLinks());
        const auto own = std::ssize(links);
        forEachLink(from, [&](const Link& link) { links.push_back({from, link}); });
        std::sort(links.begin() + own, links.end(), [](const auto& a, const auto& b) { return a.link.to < b.link.to; });
    }
    return {nodes.size(), links, !disk};
}

} // namespace motelens
