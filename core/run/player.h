#pragma once

#include "run/viewer.h"

namespace motelens {

enum class StepUnit : std::uint8_t { Event, Phase, Epoch };

/// Moves through a run as a viewer asks: by steps either way, by the clock, or until something happens. In a comparison
/// a second run keeps to the same clock.
class Player {
public:
    /// Starts at the end of set-up.
    explicit Player(const std::shared_ptr<const Setup>& setup);

    History& history() { return *main_.history; }
    Moment moment() const { return main_.history->simulation().moment(); }
    bool finished() const { return main_.history->simulation().finished(); }

    /// Changes to an edited scenario, and goes to the same time in it.
    void replace(const std::shared_ptr<const Setup>& setup, const KeepGoing& keepGoing = {});
    /// Null ends the comparison.
    void compareWith(const std::shared_ptr<const Setup>& rival, const KeepGoing& keepGoing = {});

    void stepForward(StepUnit unit);
    void stepBack(StepUnit unit);
    void seekStartOf(Epoch epoch, const KeepGoing& keepGoing = {});
    void seekEndOf(Epoch epoch, const KeepGoing& keepGoing = {});
    void seekTime(Time time, const KeepGoing& keepGoing = {});
    /// Lets simulated time pass, with each packet in sight for `flightTime`.
    void play(Duration span, Duration flightTime);
    /// Runs whole epochs, as many as asked or until told to stop, without looking into them.
    void race(Epochs epochs, const KeepGoing& keepGoing);
    /// Ends play or a race, so that the next snapshot tells of the last stretch.
    void pause();

    /// Both are false if the run ended first, or they were stopped.
    bool runUntil(Incident incident, const KeepGoing& keepGoing = {});
    /// `condition` is a WHERE clause over any node's reading and `conditionColumns()`, tried after each epoch.
    bool runUntil(const std::string& condition, const KeepGoing& keepGoing = {});
    static const Names& conditionColumns();

    Snapshot snapshot(const ViewChoice& choice);

private:
    struct Track {
        std::unique_ptr<History> history;
        Viewer viewer;
    };

    static void open(Track& track, const std::shared_ptr<const Setup>& setup);
    static bool follow(History& history, Time time, const KeepGoing& keepGoing);
    void arrive(StepUnit unit, const KeepGoing& keepGoing = {});
    Focus focusOf(History& history, StepUnit unit) const;

    Track main_;
    Track rival_;
    Time clock_;
    /// Where `replace` was going when it was stopped, for the next edit to go on to.
    std::optional<Time> interrupted_;
    StepUnit unit_ = StepUnit::Epoch;
    Duration flightTime_{};
    bool racing_ = false;
};

} // namespace motelens
