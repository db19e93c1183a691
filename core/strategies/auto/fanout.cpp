#include "strategies/auto/fanout.h"

#include <algorithm>

namespace motelens::adaptive {

bool Fanout::joinsAt(NodeIndex node) const {
    return std::ranges::any_of(stops, [node](const Stop& stop) { return stop.joins && stop.node == node; });
}

std::uint32_t Fanout::depthOf(std::size_t place) const {
    std::uint32_t depth = 0;
    for (; place > 0; place = stops[place].before)
        ++depth;
    return depth;
}

std::vector<bool> Fanout::senders() const {
    std::vector<bool> sends(stops.size());
    for (const Stop& stop : std::span(stops).subspan(1))
        sends[stop.before] = true;
    return sends;
}

std::vector<Fanout> Fanout::branches() const {
    std::vector<Fanout> branches;
    // Each stop's branch, and its place there.
    std::vector<std::pair<std::size_t, std::size_t>> places(1);
    for (const Stop& stop : std::span(stops).subspan(1)) {
        const auto [branch, before] =
            stop.before == 0 ? std::pair(branches.size(), std::size_t{0}) : places[stop.before];
        if (stop.before == 0)
            branches.emplace_back();
        places.emplace_back(branch, branches[branch].stops.size());
        branches[branch].stops.push_back({stop.node, before, stop.joins});
    }
    return branches;
}

void Fanout::write(BitWriter& out, std::size_t nodeCount) const {
    out.count(hops());
    for (std::size_t place = 0; place < stops.size(); ++place) {
        const Stop& stop = stops[place];
        writeAddress(out, stop.node, nodeCount);
        out.flag(stop.joins);
        if (place < 2)
            continue;
        const bool branches = stop.before != place - 1;
        out.flag(branches);
        if (branches)
            out.count(stop.before);
    }
}

Fanout Fanout::read(BitReader& in, std::size_t nodeCount) {
    Fanout fanout;
    for (std::uint64_t place = 0, hops = in.count(); place <= hops; ++place) {
        Stop& stop = fanout.stops.emplace_back();
        stop.node = readAddress(in, nodeCount);
        stop.joins = in.flag();
        if (place >= 2)
            stop.before = in.flag() ? BitReader::atMost(in.count(), place - 1) : place - 1;
    }
    return fanout;
}

} // namespace motelens::adaptive
