#pragma once

#include "strategies/snee/compiler/radio_graph.h"
#include "strategies/snee/compiler/workload.h"

namespace motelens::snee {

using Watts = Quantity<struct WattsUnit, double>;

inline Joules operator*(Watts power, Seconds time) {
    return Joules(power.count() * time.count());
}
inline Watts operator/(Joules energy, Seconds time) {
    return Watts(energy.count() / time.count());
}
/// For ever, at no power.
inline Seconds operator/(Joules energy, Watts power) {
    return Seconds(power.count() > 0 ? energy.count() / power.count() : std::numeric_limits<double>::infinity());
}

/// The energy that each node has left. A node with none is not used.
using Batteries = PerNode<Joules>;

/// What crosses a link.
struct Load {
    double frames = 0;
    double payloadBytes = 0;
};

/// What each thing that a mote does adds to its use of energy, as the simulation will charge it.
struct Prices {
    Prices(const Scenario& scenario, std::size_t sensorsRead);

    /// Both include the acknowledgements.
    Joules sending(Load load, double tries) const;
    Joules receiving(Load load) const;

    Watts idle;
    Watts listening;
    Joules reading;
    Joules frameSent;
    Joules frameReceived;
    Joules byteSent;
    Joules byteReceived;
};

/// All that the compiler is told. It never changes, so the sink can keep it to plan again from.
struct Problem {
    /// Throws InputError where the scenario names equipotent nodes that do not exist.
    Problem(const Scenario& scenario, const Plan& plan, const NodeQuery& query, const MoteConfig& motes,
            const Deployment& deployment);

    bool isSource(NodeIndex node) const { return !workload.sides[node].none() && standsInFor[node] == noNode; }
    std::vector<NodeIndex> standIns() const;
    /// Has a node that was to stand by sense for itself.
    void promote(NodeIndex standIn);
    /// What a node's program takes to cross a link.
    Load image() const;

    MoteConfig config;
    RadioGraph graph;
    Workload workload;
    Prices prices;
    SlotTiming timing;
    std::size_t codeBytes;
    std::size_t k;
    OverlayMode mode;
    Epochs longestCycle;
    /// What `radio.loss` multiplies every link's tries by.
    double retrying;
    Random random;
    Batteries batteries;
    /// In bytes; infinite where there is no limit.
    PerNode<double> memory;
    PerNode<NodeIndex> standsInFor;
    /// In rising order.
    std::vector<NodeIndex> sources;
};

} // namespace motelens::snee
