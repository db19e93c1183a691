#pragma once

#include "run/snapshot.h"

namespace motelens {

/// The stretch of an epoch's script that a picture tells of.
struct Focus {
    std::shared_ptr<const EpochScript> script;
    std::size_t first = 0;
    std::size_t last = 0;
    /// While playing, packets move: each is shown for `flightTime` after it is sent.
    Time clock;
    Duration flightTime{};
};

/// Makes the views' picture of a history.
class Viewer {
public:
    NetworkView view(History& history, const ViewChoice& choice, const Focus& focus);

    /// A node's counters and its program's tables.
    static std::vector<StateTable> inspect(const Simulation& simulation, NodeIndex node);

private:
    const std::vector<NodeIndex>& criticalNodes(const Simulation& simulation);

    HeatMeter meter_;
    /// The single points of failure, and the outages that they were found under.
    std::vector<NodeIndex> critical_;
    std::vector<std::uint8_t> nodeOutages_;
    std::vector<std::uint8_t> linkOutages_;
};

} // namespace motelens
