#pragma once

#include "model/connectivity.h"
#include "run/setup.h"

namespace motelens {

/// Long work calls this with how much of it is done, from 0 to 1, and stops if it says no.
using KeepGoing = std::function<bool(double done)>;

/// Takes all that a simulation puts out. On its own it ignores everything.
class Recipient : public SinkOutput {
public:
    /// The epoch's faults have taken effect and its readings have been taken, but no program has seen them yet.
    virtual void beginEpoch(const World&, const EpochReadings&) {}
    void deliver(Time, RowView, Sides) override {}
    void deliver(Time, Epoch, RowView, const Group&) override {}
    void closeEpoch(Time, Epoch) override {}

    Observer* observer = nullptr;
};

/// A point in a run: so many steps into an epoch. Set-up is the epoch before the first.
struct Moment {
    Epoch epoch;
    std::uint64_t step = 0;

    /// The `step` of an epoch in which nothing is left to happen.
    static constexpr std::uint64_t end = std::numeric_limits<std::uint64_t>::max();
    auto operator<=>(const Moment&) const = default;
};

/// A world driven through a scenario's epochs. A copy is a checkpoint.
class Simulation {
public:
    explicit Simulation(std::shared_ptr<const Setup> setup);

    const Setup& setup() const { return *setup_; }
    const std::shared_ptr<const Setup>& sharedSetup() const { return setup_; }
    const World& world() const { return world_; }
    Moment moment() const { return {world_.epoch(), atEndOfEpoch() ? Moment::end : steps_}; }
    /// In this epoch, by `step`.
    std::uint64_t stepsTaken() const { return steps_; }
    bool atEndOfEpoch() const { return booted_ && world_.nextTime() >= nextEpochTime(); }
    /// True once the last epoch is over and what was under way has been delivered.
    bool finished() const { return finished_; }
    /// From 0 to 1, by epochs.
    double shareDone() const {
        return static_cast<double>((world_.epoch().next() - setup_->deployment->firstEpoch()).count()) /
               static_cast<double>(setup_->deployment->epochs().count());
    }

    /// Handles one event, or begins the next epoch.
    void step(Recipient& recipient);
    /// Runs to the end of this epoch or, if already there, of the next.
    void runEpoch(Recipient& recipient);

    /// Takes a set-up that differs only in faults after this epoch.
    void adopt(std::shared_ptr<const Setup> setup) { setup_ = std::move(setup); }

    /// See World::repeatSince.
    void repeatSince(const NetworkState& before, Epochs sampled, Epochs skipped) {
        world_.repeatSince(before, sampled, skipped);
    }

    /// The links that work now, between live nodes.
    Connectivity connectivity() const;

private:
    /// Readings are a pure function of the epoch, so a copy leaves them behind and takes them again if it is run.
    struct ReadingCache {
        ReadingCache() = default;
        ReadingCache(const ReadingCache&) {}
        ReadingCache& operator=(const ReadingCache&) {
            epoch.reset();
            return *this;
        }

        EpochReadings readings;
        std::optional<Epoch> epoch;
    };

    Time nextEpochTime() const { return setup_->calendar().startOf(world_.epoch().next()); }
    Surroundings surroundings(Recipient& recipient, Epoch epoch);
    void beginEpoch(Recipient& recipient);
    void checkFinished();
    std::size_t outstanding() const;

    std::shared_ptr<const Setup> setup_;
    World world_;
    std::vector<ColumnIndex> sensed_;
    ReadingCache cache_;
    std::uint64_t steps_ = 0;
    bool booted_ = false;
    bool finished_ = false;
    /// While draining: the least that has been outstanding, and when that was.
    std::size_t leastOutstanding_ = std::numeric_limits<std::size_t>::max();
    Epoch lastProgress_;
};

} // namespace motelens
