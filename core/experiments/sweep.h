#pragma once

#include "experiments/findings.h"
#include "experiments/sweep_record.h"

#include <functional>

namespace motelens {

struct SweepProgress {
    /// The shard's runs, those of them that have ended, and those of these that an earlier sweep did.
    std::size_t runs = 0;
    std::size_t ended = 0;
    std::size_t reused = 0;
    Seconds elapsed{};

    bool finished() const { return ended == runs; }
    double share() const { return runs == 0 ? 1 : static_cast<double>(ended) / static_cast<double>(runs); }
    /// "12 of 40 runs, 3 s left".
    std::string text() const;
};

/// Is called on the sweep's own thread ten times a second, and once at the end. It stops the sweep by saying no.
using SweepWatcher = std::function<bool(const Findings&, const SweepProgress&)>;

struct SweepResult {
    Findings findings;
    SweepProgress progress;
};

/// Does the runs that the folder's journal lacks, `jobs` at a time or else on every core. Writes the tables unless it
/// was stopped.
SweepResult runSweep(const SweepRecord& record, const std::string& folder, int jobs = 0,
                     const SweepWatcher& watch = {});

/// Joins shards as if one sweep had done them all. Throws InputError naming those that are missing, unfinished or of
/// another experiment.
SweepResult mergeShards(const Names& shardFolders, const std::string& folder);

} // namespace motelens
