#pragma once

#include "model/deployment.h"
#include "strategies/common/task.h"

namespace motelens::snee {

/// For each node, the sides of the query that its readings could ever take part in.
PerNode<Sides> sidesByNode(const Plan& plan, const Deployment& deployment);

/// How much data a query makes: its worst case, and means over a sample of the first epochs.
struct Workload {
    Workload(const Plan& plan, const NodeQuery& query, const Deployment& deployment);

    /// Partial aggregates travel, and not tuples.
    bool merges = false;
    bool grouped = false;
    std::optional<Join> join;
    PerNode<Sides> sides;
    /// The chance that a node's reading passes a selection.
    PerNode<double> passing;
    /// The share of those that find a partner.
    double joining = 1;
    /// In the whole network, in one epoch.
    double groups = 1;
    double meanRecordBytes = 0;
    std::size_t mostRecordBytes = 0;
};

} // namespace motelens::snee
