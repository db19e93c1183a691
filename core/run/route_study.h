#pragma once

#include "run/setup.h"
#include "run/simulation.h"

namespace motelens {

/// The paths that one way of routing gives the pairs.
struct Routing {
    std::string name;
    std::uint64_t pairs = 0;
    std::uint64_t hops = 0;
    /// Over the same pairs.
    std::uint64_t shortestHops = 0;
    /// How many of the paths pass through each node, their ends aside.
    PerNode<std::uint64_t> load;

    double stretch() const {
        return static_cast<double>(hops) / static_cast<double>(std::max<std::uint64_t>(shortestHops, 1));
    }
    std::uint64_t busiest() const { return std::ranges::max(load); }
};

struct RouteStudy {
    /// Those with a path between them.
    std::uint64_t pairs = 0;
    /// BestRoute; then, if the nodes have positions, GPSR from end to end, and by way of a hashed home.
    std::vector<Routing> routings;
    double framesASearch = 0;

    /// By dotted name, for `routes --json` and for experiments.
    std::map<std::string, double> figures() const;
};

/// A study of that network with nothing found yet.
RouteStudy blankRouteStudy(const Nodes& nodes);

/// Has the node programs of `innet` search for nodes by id, on the scenario's network with an ideal radio. A network of
/// up to 100 nodes has all its pairs tried, and a larger one about 10,000.
RouteStudy studyRoutes(const Setup& setup, const KeepGoing& keepGoing = {});

struct RepairStudy {
    /// Those with both ends alive.
    std::uint64_t pairs = 0;
    std::uint64_t connected = 0;
    /// Whose readings still reach the join point.
    std::uint64_t working = 0;
    std::uint64_t repairs = 0;
    std::uint64_t repairFrames = 0;
    /// Of every kind, once the paths are set up.
    std::uint64_t frames = 0;

    std::map<std::string, double> figures() const;
};

/// In each trial random pairs get their paths, and then that share of the nodes fails.
RepairStudy studyRepair(const Setup& setup, double failedShare, int trials, const KeepGoing& keepGoing = {});

/// Makes the scenario's query one in which the first node searches for the second.
void askForRoute(Scenario& scenario, NodeId from, NodeId to);
/// If the sketch has a single join path, adds a true shortest one beside it.
void addShortestPath(Sketch& sketch, const Topology& topology);

} // namespace motelens
