#pragma once

#include "strategies/common/task.h"

namespace motelens {

struct Strategy {
    std::string name;
    std::string summary;
    /// How it would answer the query, or why it has nothing to offer.
    std::variant<NetworkPlan, std::string> (*plan)(const Scenario&, const Plan&, const MoteConfig&);
    /// An empty query of its own kind, for a node to read a bulletin into.
    std::shared_ptr<NodeQuery> (*blankQuery)();
};

template <class Query>
std::shared_ptr<NodeQuery> blank() {
    return std::make_shared<Query>();
}

} // namespace motelens
