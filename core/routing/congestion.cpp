#include "routing/congestion.h"

#include <fmt/format.h>

namespace motelens {
namespace {

/// Long enough for a few of the congested node's messages to get out.
Time expiry(const Port& port) {
    return port.now() + 16 * port.config().hop;
}

} // namespace

void Congestion::hear(Port& port, NodeIndex neighbour) {
    if (!detours)
        return;
    std::erase_if(until_, [&](const auto& each) { return each.first == neighbour || each.second <= port.now(); });
    port.setTimer(Timer::Resume, until_.emplace_back(neighbour, expiry(port)).second);
}

bool Congestion::has(const Port& port, NodeIndex neighbour) const {
    return std::ranges::any_of(until_,
                               [&](const auto& each) { return each.first == neighbour && each.second > port.now(); });
}

void Congestion::noteFullQueue(Port& port) {
    if (!detours)
        return;
    if (port.now() >= ownUntil_ && port.observed())
        port.report(event::Decision{
            port.self(), event::Decision::Kind::Congestion,
            fmt::format("The queue of {} is full, so it sets the congestion bit.", port.nameOf(port.self()))});
    ownUntil_ = port.now() + 8 * (expiry(port) - port.now());
}

} // namespace motelens
