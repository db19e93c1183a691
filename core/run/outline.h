#pragma once

#include "net/events.h"
#include "net/ledger.h"

#include <deque>
#include <optional>

namespace motelens {

/// What a timeline marks, and what a run can be told to stop at.
enum class Incident : std::uint8_t {
    Trigger,
    Injection,
    Failure,
    Recovery,
    NewParent,
    Drop,
    Miss,
    Row,
    Congestion,
    Repair,
    Activation
};
inline constexpr std::size_t incidentCount = 11;

std::optional<Incident> incidentOf(const Event& event);

/// What happened in a stretch of epochs.
struct Activity {
    std::uint64_t frames = 0;
    Tally<Incident, incidentCount> incidents;

    void add(const Activity& more);
};

/// A phase-two query's bar: delayed from `trigger` to `from`, then active until `to`, unless it was hidden.
struct WindowBar : event::WindowChanged {
    /// The epoch that its window ends in, whenever it stopped.
    Epoch end;
};

/// A part of an outline, small enough to draw.
struct OutlineView {
    Epoch first;
    Epochs binWidth{1};
    std::vector<Activity> bins;
    std::vector<WindowBar> windows;
};

/// A run's history in outline. It grows coarser as the run grows long, so that its size is bounded.
class Outline final : public Observer {
public:
    explicit Outline(Epoch first) : first_(first) { wantsDetail = false; }

    void observe(Event event) override;
    /// Takes the run's totals at the end of each epoch.
    void endEpoch(Epoch epoch, const NetworkCounters& totals, std::uint64_t rows);

    /// False only if it certainly did not happen in that epoch.
    bool mayHave(Incident incident, Epoch epoch) const;
    /// The windows are as they stood at `now`.
    OutlineView view(Epoch from, Epoch to, Time now) const;

private:
    struct WindowChange {
        Time time;
        event::WindowChanged change;
    };

    Epoch first_;
    Epochs binWidth_{1};
    std::vector<Activity> bins_;
    Activity current_;
    NetworkCounters totals_;
    std::uint64_t rows_ = 0;
    std::deque<WindowChange> windows_;
};

} // namespace motelens
