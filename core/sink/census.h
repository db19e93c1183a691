#pragma once

#include "io/recording.h"
#include "sink/decoder.h"
#include "sink/site.h"

#include <map>
#include <set>

namespace motelens::sink {

/// The network as its readings reveal it.
class Census {
public:
    void add(Epoch epoch, const Report& reading);

    /// The node that is its own parent; else the end of a chain of parents; else a new one, for a gateway with no id.
    NodeId root() const;
    /// Grows whenever a node or a link is first heard of.
    std::size_t size() const { return nodes_.size() + links_.size(); }
    /// Has every link that was reported. A node that reported none is taken to be next to the root. With no node
    /// pinned, all are laid out by their links; otherwise the rest are put near their parents.
    Topology topology(const Site& site) const;
    /// Has no readings.
    Scenario scenario(const Site& site) const;
    /// Writes nodes.csv, and returns how many readings there were.
    std::uint64_t writeNodes(const std::string& path) const;
    std::size_t nodeCount() const { return nodes_.size(); }

private:
    struct Node {
        std::optional<NodeId> parent;
        std::uint64_t readings = 0;
        Epoch first;
        Epoch last;
    };

    std::map<NodeId, Node> nodes_;
    std::set<std::pair<NodeId, NodeId>> links_;
};

} // namespace motelens::sink
