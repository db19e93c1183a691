#pragma once

#include "io/recording.h"
#include "sink/decoder.h"

#include <map>
#include <set>

namespace motelens::sink {

/// The network as its readings reveal it.
class Census {
public:
    void add(Epoch epoch, const Report& reading);

    /// The node that is its own parent; else the end of a chain of parents; else a new one, for a gateway with no id.
    NodeId root() const;
    /// Has every link that was reported. A node that reported none is taken to be next to the root.
    Scenario scenario(Seconds period, const std::string& trace) const;
    /// Writes readings.csv, nodes.csv, summary.json and, if there are readings, captured.toml.
    void write(const std::string& folder, const Recording& readings, const StreamCounts& counts, Seconds period) const;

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
