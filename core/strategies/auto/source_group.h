#pragma once

#include "strategies/auto/cost_model.h"
#include "strategies/auto/join_space.h"
#include "strategies/auto/orders.h"
#include "strategies/auto/sample.h"

#include <map>

namespace motelens::adaptive {

/// For each node that a source may join: the sides on which the source does so.
using Partners = std::map<NodeId, Sides>;

/// Sources that static predicates link, their readings in a sample, and the traffic of joining those in a given way.
class SourceGroup {
public:
    /// Whose readings climb the tree in each wave.
    using Waves = std::vector<std::vector<NodeIndex>>;

    struct Reading {
        const Seen* seen;
        std::size_t wave;
        /// One that it joins, of each partner that has any.
        std::vector<const Reading*> matches;
    };

    struct Source {
        /// `noNode` for the sink, and where it is not known.
        NodeIndex node;
        Sides sides;
        const Partners* partners;
        std::vector<Reading> readings;
    };

    SourceGroup(const JoinSpace& space, const CostModel& model, const Sample& sample)
        : space_(space), model_(model), sample_(sample) {}

    /// The partners must outlive it.
    void add(NodeId id, Sides sides, const Partners& partners);
    void add(const Seen& reading, std::size_t wave) { sources_.at(reading.id).readings.push_back({&reading, wave}); }
    const std::map<NodeId, Source>& sources() const { return sources_; }
    const Sample& sample() const { return sample_; }
    /// Until then, no reading is taken to be in a row.
    void findMatches();

    /// For each source, the chance that it has a reading on those sides in an epoch.
    std::map<NodeId, double> ratesOn(Sides sides) const;
    /// For one hop of all the readings that are in a row, in an epoch.
    double framesOfMatches() const;
    void addUplinks(std::span<const Member> members, Waves& waves) const;

private:
    void match(Reading& first, NodeId partner);

    const JoinSpace& space_;
    const CostModel& model_;
    const Sample& sample_;
    std::map<NodeId, Source> sources_;
};

} // namespace motelens::adaptive
