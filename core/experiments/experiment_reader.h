#pragma once

#include "experiments/experiment.h"

namespace motelens {

/// Checks all that can be checked without the scenario. Throws InputError.
Experiment parseExperiment(const std::string& text, const std::string& path);
Experiment readExperiment(const std::string& path);

/// The same experiment, and its text, with the seeds 1 to `count`.
Experiment withSeeds(const Experiment& experiment, std::int64_t count);

} // namespace motelens
