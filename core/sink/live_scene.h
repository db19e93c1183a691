#pragma once

#include "sink/live_picture.h"
#include "sink/tallies.h"

namespace motelens::sink {

/// A captured network at one moment, as the canvas, the inspector and the strip charts want it.
struct LiveScene {
    std::shared_ptr<const Setup> setup;
    const Journal& journal;
    const Tallies& tallies;
    EpochPoint clock;
    /// Whether nodes send only what a query wants, so that silence means nothing.
    bool driven = false;

    /// `earlier` are the tallies at the start of the span that the heatmap covers.
    NetworkView view(const HeatChoice& heat, const Tallies& earlier) const;
    std::vector<StateTable> inspect(NodeId id) const;
    std::vector<Strip> strips(const std::string& attribute, NodeIds ids) const;

private:
    /// The entries that were heard by the clock and after `since`, newest first.
    auto recent(EpochPoint since) const;
    Heat heatOf(const HeatChoice& choice, const Tallies& earlier) const;
    void averageColumn(std::size_t column, EpochPoint since, PerNode<float>& values) const;
};

} // namespace motelens::sink
