#pragma once

#include "experiments/sweep_record.h"

namespace motelens {

struct SlurmJobs {
    std::string array;
    std::string merge;
};

struct SlurmRequest {
    std::size_t shards = 1;
    /// For each shard.
    int cores = 1;
    /// For both jobs.
    Names sbatchOptions;
    Names mergeOptions;
};

/// Submits a job array with a task for each shard, and a merge into the folder that waits for it. Throws
/// std::runtime_error if Slurm refuses.
SlurmJobs submitToSlurm(const SweepRecord& record, const std::string& folder, const SlurmRequest& request);

} // namespace motelens
