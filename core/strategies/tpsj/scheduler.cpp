#include "strategies/tpsj/scheduler.h"

#include <algorithm>

namespace motelens::tpsj {

Scheduler::Cover Scheduler::coverOf(const WindowQuery& query, bool countDelayed) const {
    Cover cover{query.from};
    std::vector<const Filter*> running;
    while (cover.until <= query.to) {
        const WindowQuery* longest = nullptr;
        Epoch firstEnd = query.to;
        running.clear();
        for (const auto& others :
             {std::span(injected_), std::span(delayed_).first(countDelayed ? delayed_.size() : 0)}) {
            for (const WindowQuery& other : others) {
                if (other.number == query.number || other.from > cover.until || other.to < cover.until)
                    continue;
                running.push_back(&other.filter);
                firstEnd = std::min(firstEnd, other.to);
                if ((!longest || other.to > longest->to) && other.filter.includes(query.filter))
                    longest = &other;
            }
        }
        if (longest)
            cover = {longest->to.next(), longest, cover.byUnion};
        else if (rules_ == TpsjRules::Union && query.filter.isCoveredByUnion(running))
            cover = {firstEnd.next(), nullptr, true};
        else
            break;
    }
    return cover;
}

Change Scheduler::explained(Change::Kind kind, const WindowQuery& query, const Cover& cover) const {
    const bool single = cover.by && !cover.byUnion;
    return {kind, query, single ? cover.by->number : 0, single && query.filter.includes(cover.by->filter)};
}

/// Rule C. Each query is removed before the next is judged, so that no two hide each other.
void Scheduler::hideCovered(const WindowQuery& fresh, std::vector<Change>& changes) {
    const bool unionHelps =
        rules_ == TpsjRules::Union && std::ranges::any_of(fresh.filter.bounds, [](const Bound& bound) {
            return bound.kind() != Bound::Kind::Least && bound.kind() != Bound::Kind::Greatest;
        });
    for (auto query = delayed_.begin(); query->number != fresh.number;) {
        const bool mayBeHidden = unionHelps || fresh.filter.includes(query->filter);
        const Cover cover = mayBeHidden ? coverOf(*query, true) : Cover{query->from};
        if (cover.until > query->to) {
            changes.push_back(explained(Change::Kind::Hidden, *query, cover));
            query = delayed_.erase(query);
        } else {
            ++query;
        }
    }
}

void Scheduler::inject(WindowQuery query, Epoch from, std::vector<Change>& changes) {
    query.from = query.start = from;
    changes.push_back({Change::Kind::Injected, query});
    for (WindowQuery& running : injected_) {
        if (rules_ != TpsjRules::Naive && running.to >= from && running.to <= query.to &&
            query.filter.includes(running.filter)) {
            running.to = from.previous();
            changes.push_back({Change::Kind::Stopped, running, query.number});
        }
    }
    injected_.push_back(std::move(query));
    ++injectedCount_;
}

std::vector<Change> Scheduler::trigger(Epoch now, Epoch epoch, Filter filter) {
    std::vector<Change> changes;
    WindowQuery fresh{++triggeredCount_, epoch, epoch + window_.least, epoch + window_.most, std::move(filter)};
    if (rules_ == TpsjRules::Naive) {
        inject(fresh, fresh.from, changes);
        return changes;
    }
    delayed_.push_back(fresh);
    hideCovered(fresh, changes);
    delayed_.pop_back();

    // Rule B.
    const Cover cover = coverOf(fresh, true);
    fresh.start = cover.until;
    if (fresh.start > fresh.to) {
        changes.push_back(explained(Change::Kind::Hidden, fresh, cover));
    } else if (fresh.start <= now || (fresh.start == fresh.from && fresh.start == now.next())) {
        inject(fresh, fresh.start, changes);
    } else {
        changes.push_back(explained(Change::Kind::Delayed, fresh, cover));
        fresh.due = coverOf(fresh, false).until;
        delayed_.push_back(std::move(fresh));
    }
    return changes;
}

/// Puts off the due queries that the injected ones cover after all.
void Scheduler::postpone(Epoch now, std::vector<Change>& changes) {
    for (WindowQuery& query : delayed_) {
        if (query.due > now)
            continue;
        const Cover cover = coverOf(query, false);
        query.due = cover.until;
        if (query.due > query.to) {
            changes.push_back(explained(Change::Kind::Hidden, query, cover));
        } else if (query.due > std::max(query.start, now)) {
            query.start = query.due;
            changes.push_back(explained(Change::Kind::Delayed, query, cover));
        }
    }
    std::erase_if(delayed_, [](const WindowQuery& query) { return query.due > query.to; });
}

/// One that no others can stand in for, or else one that no single other includes.
std::vector<WindowQuery>::iterator Scheduler::nextDue(Epoch now) {
    auto widest = delayed_.end();
    for (auto query = delayed_.begin(); query != delayed_.end(); ++query) {
        if (query->due > now)
            continue;
        if (coverOf(*query, true).until <= now)
            return query;
        if (widest == delayed_.end() || query->filter.includes(widest->filter))
            widest = query;
    }
    return widest;
}

std::vector<Change> Scheduler::advance(Epoch now) {
    std::vector<Change> changes;
    while (true) {
        postpone(now, changes);
        const auto query = nextDue(now);
        if (query == delayed_.end())
            return changes;
        inject(*query, query->due, changes);
        delayed_.erase(query);
    }
}

void Scheduler::forgetBefore(Epoch epoch) {
    for (WindowQuery& query : delayed_)
        query.from = std::max(query.from, epoch);
    std::erase_if(injected_, [&](const WindowQuery& query) { return query.to < epoch; });
}

} // namespace motelens::tpsj
