#pragma once

#include "net/radio.h"

#include <map>

namespace motelens {

/// A node, or the link between two, going out of service or coming back.
struct Fault {
    NodeIndex node{};
    /// The link's other end; `noNode` for a fault of the node.
    NodeIndex other = noNode;
    bool down = true;
    Outage reason = Outage::Scripted;

    bool operator==(const Fault&) const = default;
};

using FaultScript = std::multimap<Epoch, Fault>;

/// The scenario's events, checked against the network.
FaultScript scriptedFaults(const Scenario& scenario, const Topology& topology);

/// Draws failures and remembers when each will be mended. The draws do not depend on the traffic, so every strategy
/// meets the same faults.
class RandomFaults {
public:
    explicit RandomFaults(const Scenario& scenario);

    std::vector<Fault> draw(Epoch epoch, const Topology& topology);

private:
    void add(std::vector<Fault>& faults, Fault fault, Epoch mended);

    FaultSettings settings_;
    Random random_;
    /// When each fault is mended, by node and other end.
    std::map<std::pair<NodeIndex, NodeIndex>, Epoch> open_;
};

} // namespace motelens
