#pragma once

#include "experiments/experiment.h"

#include <memory>

namespace motelens {

/// One figure of a run's nodes, in a size that does not grow with the network.
struct NodeFigures {
    /// The greatest values, in falling order.
    Numbers ranked;
    /// The ground cut into cells, row by row from the north. Each has its nodes' greatest value, or NULL.
    Numbers cells;
    std::size_t columns = 0;
};

/// What is kept of one run.
struct RunOutcome {
    enum class State : std::uint8_t { Waiting, Done, Failed };

    State state = State::Waiting;
    double seconds = 0;
    /// The strategy that ran, or why the run failed.
    std::string remark;
    bool fellBack = false;
    /// One for each of the experiment's measures.
    Numbers measures;
    /// One for each of the experiment's node measures.
    std::vector<NodeFigures> nodes;
};

/// An experiment and its runs so far.
struct Findings {
    explicit Findings(std::shared_ptr<const Experiment> of) : experiment(std::move(of)), runs(experiment->runCount()) {}

    /// A measure for each seed; NULL where the run has none.
    Numbers sample(std::size_t point, std::size_t measure) const;
    std::size_t count(RunOutcome::State state) const;
    /// Failed runs, strategies that fell back and measures that no run gave, a line each.
    Names warnings() const;

    /// One row for each run that has ended.
    void writeRuns(const std::string& path) const;
    /// One row for each point and measure.
    void writeSummary(const std::string& path) const;

    std::shared_ptr<const Experiment> experiment;
    std::vector<RunOutcome> runs;
};

} // namespace motelens
