#pragma once

#include "experiments/experiment.h"

#include <memory>

namespace motelens {

/// One of `count` equal shares of an experiment's runs, numbered from 1.
struct Shard {
    std::size_t number = 1;
    std::size_t count = 1;

    bool holds(std::size_t run) const { return run % count == number - 1; }
};

/// What a folder's results came from. It is all that merging needs, so the scenario need not be at hand.
struct SweepRecord {
    std::shared_ptr<const Experiment> experiment;
    std::string scenarioText;
    std::string version;
    /// A digest of the program itself, since a strategy can change while the version does not.
    std::string build;
    /// For each point, a digest of all but the seed that decides its results: build, settings and data files.
    Names pointKeys;
    Shard shard;

    /// Reads the scenario and checks the experiment against it. Throws InputError.
    static SweepRecord of(Experiment experiment, Shard shard = {});
    /// Throws InputError.
    static SweepRecord read(const std::string& folder);
    void write(const std::string& folder) const;

    Scenario scenarioAt(std::size_t point) const;
    Scenario scenarioOfRun(std::size_t run) const;
};

} // namespace motelens
