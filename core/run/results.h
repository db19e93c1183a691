#pragma once

#include "run/audit.h"
#include "run/simulation.h"

namespace motelens {

/// How much of the answer is there.
struct Progress {
    std::uint64_t rows = 0;
    /// Those of `rows` that are in the exact answer; an aggregate over part of its inputs may not be.
    std::uint64_t rightRows = 0;
    std::uint64_t exactRows = 0;

    double completeness() const {
        return exactRows == 0 ? 1 : static_cast<double>(rightRows) / static_cast<double>(exactRows);
    }
    Progress& operator+=(const Progress& more) {
        return *this = {rows + more.rows, rightRows + more.rightRows, exactRows + more.exactRows};
    }
    bool operator==(const Progress&) const = default;
};

/// Each stage's answer and its audit, built from a simulation's output.
class Results : public Recipient {
public:
    struct OfStage {
        Answer answer;
        Audit audit;
        std::uint64_t rightRows = 0;

        Progress progress() const { return {answer.rowCount(), rightRows, audit.exactRows()}; }
    };

    Results(std::shared_ptr<const Setup> setup, bool keepRows);

    std::vector<OfStage>& stages() { return stages_; }
    const std::vector<OfStage>& stages() const { return stages_; }
    Progress progress() const;
    /// Readings that reached the sink a second time, after lost acknowledgements, and were ignored.
    std::uint64_t repeats() const { return repeats_; }

    /// Whether the node was alive and its sensors gave a reading. Known only where rows are kept.
    bool wasTaken(NodeIndex node, Epoch epoch) const { return (fateOf(node, epoch) & taken) != 0; }
    /// The sides on which that reading has entered the answer.
    Sides sidesArrived(NodeIndex node, Epoch epoch) const {
        return {static_cast<std::uint8_t>(fateOf(node, epoch) & 3)};
    }

    void beginEpoch(const World& world, const EpochReadings& readings) override;
    void deliver(Time now, RowView reading, Sides sides) override;
    void deliver(Time now, Epoch epoch, RowView key, const Group& group) override;
    void closeEpoch(Time now, Epoch epoch) override;

private:
    /// A reading's fate is its sides and these.
    enum Flag : std::uint8_t { arrived = 4, taken = 8 };

    std::uint8_t fateOf(NodeIndex node, Epoch epoch) const;
    PerNode<std::uint8_t>& fatesOf(Epoch epoch);

    std::shared_ptr<const Setup> setup_;
    std::vector<OfStage> stages_;
    std::uint64_t repeats_ = 0;
    bool keepRows_;
    /// Whether what belongs to past epochs can be let go, because nothing is ever late and no one will ask for it.
    bool forgets_;
    std::map<Epoch, PerNode<std::uint8_t>> fates_;
};

/// A simulation and its results, going forwards only.
class Run {
public:
    Run(const std::shared_ptr<const Setup>& setup, bool keepRows, Observer* observer = nullptr)
        : simulation(setup), results(setup, keepRows) {
        results.observer = observer;
    }

    /// False if it was stopped early.
    bool finish(const KeepGoing& keepGoing = {}) {
        do
            simulation.runEpoch(results);
        while (!simulation.finished() && (!keepGoing || keepGoing(simulation.shareDone())));
        return simulation.finished();
    }

    Simulation simulation;
    Results results;
};

} // namespace motelens
