#pragma once

#include "run/simulation.h"

namespace motelens {

/// A node that went down during a run to the network's death.
struct Casualty {
    Seconds time{};
    NodeIndex node{};
    bool batteryEmpty = false;
    /// Delivered until then.
    std::uint64_t rows = 0;
};

/// A network's life: the time until some source can no longer deliver.
struct Life {
    enum class End { SourceLost, TraceEnded, TimeLimit };

    Seconds length{};
    /// In agenda cycles; in epochs under a strategy with no agenda.
    std::uint64_t cycles = 0;
    std::uint64_t rows = 0;
    End end = End::TimeLimit;
    NodeIndex lostSource = noNode;
    /// Of the nodes that were on the tree, in order.
    std::vector<Casualty> casualties;
    /// The rest were worked out.
    Epochs simulated;
};

struct LifeStudy {
    Life life;
    /// Where the plan has spares: the life of a plain SNEE plan, under the same rule for failures.
    std::optional<Life> withoutSpares;
};

/// Runs the scenario past its last epoch until the network dies, as its `lifetime` settings say. Nothing if stopped.
std::optional<LifeStudy> studyLife(const Setup& setup, const KeepGoing& keepGoing = {});

/// "2.1 years (110,000 cycles, 1,200 rows), until node 4 is cut off".
std::string lifeText(const Life& life, const Topology& topology);

} // namespace motelens
