#pragma once

#include "run/outline.h"
#include "run/results.h"

#include <set>

namespace motelens {

/// Everything that happens in one epoch, in order.
struct EpochScript {
    struct Line {
        /// The step of the epoch after which it has happened.
        std::uint64_t step = 0;
        Event event;
    };

    Epoch epoch;
    std::vector<Line> lines;
    /// The line at which each phase begins, and its name.
    std::vector<std::pair<std::size_t, std::string>> phases;
    /// The number of its last step, which lines and moments call `Moment::end`.
    std::uint64_t steps = 0;
    /// A very busy epoch keeps its first frames, and after those only its outline.
    bool cutShort = false;

    /// The lines that have happened after that many steps.
    std::span<const Line> upTo(std::uint64_t step) const;
};

/// A run that can go back to any moment.
///
/// The frontier runs ahead a whole epoch at a time and alone builds the results. To show an earlier moment, the nearest
/// checkpoint before it is copied and run forward.
class History {
public:
    static constexpr std::size_t usualBudget = std::size_t{200} << 20;

    /// `budget` is the memory for checkpoints, in bytes.
    explicit History(const std::shared_ptr<const Setup>& setup, std::size_t budget = usualBudget);
    History(const History&) = delete;
    History& operator=(const History&) = delete;

    const Setup& setup() const { return frontier_.simulation.setup(); }
    /// As it is at the moment last sought.
    const Simulation& simulation() const { return cursor().simulation; }
    const Simulation& frontier() const { return frontier_.simulation; }
    /// As they are at the frontier.
    Results& results() { return results_; }
    const Outline& outline() const { return outline_; }
    std::size_t checkpointBytes() const { return checkpointBytes_; }
    /// At the moment last sought.
    Progress progress(std::size_t stage) const;
    Progress progress() const;

    /// Goes to the moment, or to the end of the run if that is sooner. False if stopped on the way, at an epoch's end.
    bool seek(Moment target, const KeepGoing& keepGoing = {});
    /// Goes on within the current epoch, through every event up to that time.
    void advanceTo(Time time);
    std::shared_ptr<const EpochScript> script(Epoch epoch);
    /// A simulation of its own, at the end of an epoch that the frontier has passed.
    Simulation copyAt(Epoch epoch) { return restore(epoch, {}).simulation; }

    /// Carries on with a scenario that differs only in faults that are still to come. False if this one differs more.
    bool adopt(const std::shared_ptr<const Setup>& next);

private:
    struct Cursor {
        Simulation simulation;
        /// How many times the sink has put something out.
        std::uint64_t outputs = 0;
    };

    /// A stage's progress after an output that changed it.
    struct Gain {
        std::uint64_t outputs = 0;
        std::uint64_t rows = 0;
        std::uint64_t rightRows = 0;
    };

    class Recorder;
    class Replayer;

    const Cursor& cursor() const { return head_ ? *head_ : frontier_; }
    Gain gainAfter(std::size_t stage, std::uint64_t outputs) const;
    void advanceFrontier();
    /// At the end of the epoch, or of an earlier one if stopped on the way.
    Cursor restore(Epoch epoch, const KeepGoing& keepGoing);
    /// The state from which the epoch begins. False if stopped on the way.
    bool prepareBase(Epoch epoch, const KeepGoing& keepGoing);
    void maybeCheckpoint(const Cursor& cursor);

    std::size_t budget_;
    Results results_;
    Outline outline_;
    std::vector<std::vector<Gain>> gains_;
    /// For each stage, the exact answer's rows at each epoch in which they grew.
    std::vector<std::vector<std::pair<Epoch, std::uint64_t>>> exactRows_;
    std::set<std::uint64_t> repeatedOutputs_;

    Cursor frontier_;
    /// Where the user is, unless that is the frontier.
    std::optional<Cursor> head_;
    /// Just before the epoch that is being stepped through.
    std::optional<Cursor> base_;
    Epoch baseFor_;
    std::map<Epoch, Cursor> checkpoints_;
    std::size_t checkpointBytes_ = 0;
    std::shared_ptr<const EpochScript> script_;
    /// Set once the answer has passed a limit, which leaves the frontier in mid-epoch for good.
    std::optional<InputError> refusal_;
};

} // namespace motelens
