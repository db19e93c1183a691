#pragma once

#include "model/scenario.h"
#include "query/plan.h"
#include "strategies/tpsj/filter.h"

namespace motelens::tpsj {

/// A phase-two query: the readings that one epoch's triggers call for.
struct WindowQuery {
    std::uint64_t number = 0;
    Epoch trigger;
    /// The epochs that it needs. Once injected, those that it runs for.
    Epoch from;
    Epoch to;
    Filter filter;
    /// While delayed: the first epoch that no other query covers for it.
    Epoch start;
    /// While delayed: the first epoch that no injected query covers for it.
    Epoch due;
};

struct Change {
    enum class Kind { Injected, Delayed, Hidden, Stopped };

    Kind kind;
    WindowQuery query;
    /// The query that covers or replaces it; 0 where that takes several, or there is none.
    std::uint64_t by = 0;
    /// Whether that query admits just the same readings.
    bool same = false;
};

/// Decides which phase-two queries enter the network, and when: the paper's Algorithm 2.
///
/// A query is injected at the first epoch of its window that the injected ones do not cover. One whose whole window is
/// covered, by those or by delayed ones, is hidden.
class Scheduler {
public:
    Scheduler(TpsjRules rules, TimeWindow window) : rules_(rules), window_(window) {}

    /// Rule A: one query for all the triggers of an epoch. `now` is later than that epoch if they came late.
    std::vector<Change> trigger(Epoch now, Epoch epoch, Filter filter);
    /// Injects the delayed queries that this epoch's readings need.
    std::vector<Change> advance(Epoch now);
    void forgetBefore(Epoch epoch);

    const std::vector<WindowQuery>& injected() const { return injected_; }
    const std::vector<WindowQuery>& delayed() const { return delayed_; }
    std::uint64_t triggeredCount() const { return triggeredCount_; }
    std::uint64_t injectedCount() const { return injectedCount_; }

private:
    struct Cover {
        /// The first epoch that is not covered, or the one after the query's last.
        Epoch until;
        const WindowQuery* by = nullptr;
        bool byUnion = false;
    };

    Cover coverOf(const WindowQuery& query, bool countDelayed) const;
    Change explained(Change::Kind kind, const WindowQuery& query, const Cover& cover) const;
    void hideCovered(const WindowQuery& fresh, std::vector<Change>& changes);
    void postpone(Epoch now, std::vector<Change>& changes);
    std::vector<WindowQuery>::iterator nextDue(Epoch now);
    void inject(WindowQuery query, Epoch from, std::vector<Change>& changes);

    TpsjRules rules_;
    TimeWindow window_;
    std::vector<WindowQuery> injected_;
    std::vector<WindowQuery> delayed_;
    std::uint64_t triggeredCount_ = 0;
    std::uint64_t injectedCount_ = 0;
};

} // namespace motelens::tpsj
