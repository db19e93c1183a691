#pragma once

#include "strategies/common/task.h"

namespace motelens {

class Deployment;
struct Firmware;
struct Stage;

/// For a strategy that is handed the whole network, and gives the motes programs of its own.
struct WholeNetworkCompiler {
    std::variant<NetworkPlan, std::string> (*plan)(const Scenario&, const Plan&, const MoteConfig&, const Deployment&);
    Firmware (*firmware)(const std::shared_ptr<const MoteConfig>&, const std::vector<Stage>&);
};

struct Strategy {
    std::string name;
    std::string summary;
    /// How it would answer the query, or why it has nothing to offer.
    std::variant<NetworkPlan, std::string> (*plan)(const Scenario&, const Plan&, const MoteConfig&);
    /// An empty query of its own kind, for a node to read a bulletin into.
    std::shared_ptr<NodeQuery> (*blankQuery)();
    /// Used in place of `plan` where the network is known.
    const WholeNetworkCompiler* compiler = nullptr;
    /// Chooses how the first query of a run of that length is set up.
    void (*open)(NetworkPlan&, const Scenario&, const MoteConfig&, Epochs) = nullptr;
};

template <class Query>
std::shared_ptr<NodeQuery> blank() {
    return std::make_shared<Query>();
}

} // namespace motelens
