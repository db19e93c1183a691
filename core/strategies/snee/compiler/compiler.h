#pragma once

#include "strategies/snee/compiler/succession.h"

namespace motelens::snee {

/// A part of the physical plan that runs as one piece.
struct Fragment {
    std::string name;
    /// From its output down to its input.
    Names operators;
    std::vector<SiteIndex> sites;
    bool acquires = false;
};

/// A relay with fewer than k spares.
struct Shortage {
    NodeIndex node{};
    std::size_t missing = 0;
    /// Where new motes would make it up. None where every node is a source, since a new one would be too.
    std::vector<Position> places;
    /// The nodes that those motes must be linked to.
    std::vector<NodeIndex> neighbours;
};

struct CompiledPlan {
    /// The one that is sent out first.
    const Layout& layout() const { return succession->reigns.front().layout; }

    Problem problem;
    std::shared_ptr<const Succession> succession;
    Seconds bound{};
    /// From the sink down.
    std::vector<Fragment> fragments;
    std::vector<Shortage> shortages;
};

/// Routes, places, schedules and protects the query, or says which expectation cannot be met.
std::variant<CompiledPlan, std::string> compilePlan(const Scenario& scenario, const Plan& plan, const NodeQuery& query,
                                                    const MoteConfig& config, const Deployment& deployment);

} // namespace motelens::snee
