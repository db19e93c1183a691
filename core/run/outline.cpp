#include "run/outline.h"

#include <algorithm>
#include <map>
#include <utility>

namespace motelens {
namespace {

constexpr std::size_t mostBins = 1 << 16;
constexpr std::size_t mostWindowChanges = 200'000;
constexpr std::size_t mostShown = 1500;

} // namespace

std::optional<Incident> incidentOf(const Event& event) {
    using Kind = event::Decision::Kind;
    if (const auto* decision = event.as<event::Decision>()) {
        constexpr std::array<std::pair<Kind, Incident>, 5> marked{{{Kind::Trigger, Incident::Trigger},
                                                                   {Kind::Injection, Incident::Injection},
                                                                   {Kind::Congestion, Incident::Congestion},
                                                                   {Kind::Repair, Incident::Repair},
                                                                   {Kind::Activation, Incident::Activation}}};
        const auto* found = std::ranges::find(marked, decision->kind, &std::pair<Kind, Incident>::first);
        return found == marked.end() ? std::nullopt : std::optional(found->second);
    }
    if (const auto* power = event.as<event::PowerChanged>())
        return power->alive ? Incident::Recovery : Incident::Failure;
    if (const auto* link = event.as<event::LinkChanged>())
        return link->cut ? Incident::Failure : Incident::Recovery;
    if (const auto* parent = event.as<event::ParentChanged>();
        parent && parent->after != noNode && event.time >= Time())
        return Incident::NewParent;
    if (const auto* delivered = event.as<event::Delivered>(); delivered && delivered->rows > 0)
        return Incident::Row;
    if (const auto* miss = event.as<event::FrameMissed>(); miss && !miss->ack)
        return Incident::Miss;
    return event.as<event::Dropped>() ? std::optional(Incident::Drop) : std::nullopt;
}

void Activity::add(const Activity& more) {
    frames += more.frames;
    std::ranges::transform(incidents.counts, more.incidents.counts, incidents.counts.begin(), std::plus());
}

void Outline::observe(Event event) {
    if (const auto incident = incidentOf(event))
        ++current_.incidents[*incident];
    if (auto* window = std::get_if<event::WindowChanged>(&event.what)) {
        windows_.push_back({event.time, std::move(*window)});
        if (windows_.size() > mostWindowChanges)
            windows_.pop_front();
    }
}

void Outline::endEpoch(Epoch epoch, const NetworkCounters& totals, std::uint64_t rows) {
    const NetworkCounters before = std::exchange(totals_, totals);
    Activity activity = std::exchange(current_, {});
    activity.frames = totals.frames.total() - before.frames.total();
    activity.incidents[Incident::Miss] = totals.missed.total() - before.missed.total();
    activity.incidents[Incident::Row] = rows - std::exchange(rows_, rows);
    if (epoch < first_)
        return;
    while (std::cmp_greater_equal((epoch - first_).count() / binWidth_.count(), mostBins)) {
        bins_.resize(mostBins);
        for (std::size_t bin = 0; bin < mostBins / 2; ++bin) {
            bins_[bin] = bins_[2 * bin];
            bins_[bin].add(bins_[2 * bin + 1]);
        }
        bins_.resize(mostBins / 2);
        binWidth_ = binWidth_ * 2;
    }
    bins_.resize(static_cast<std::size_t>((epoch - first_).count() / binWidth_.count()) + 1);
    bins_.back().add(activity);
}

bool Outline::mayHave(Incident incident, Epoch epoch) const {
    const auto bin = static_cast<std::size_t>((epoch - first_).count() / binWidth_.count());
    return epoch < first_ || bin >= bins_.size() || bins_[bin].incidents[incident] > 0;
}

OutlineView Outline::view(Epoch from, Epoch to, Time now) const {
    const auto binOf = [this](Epoch epoch) {
        return static_cast<std::size_t>((std::max(epoch, first_) - first_).count() / binWidth_.count());
    };
    const std::size_t merged = (binOf(to) - binOf(from)) / mostShown + 1;
    const std::size_t firstBin = binOf(from) / merged * merged;
    OutlineView view{first_ + binWidth_ * static_cast<std::int64_t>(firstBin),
                     binWidth_ * static_cast<std::int64_t>(merged)};
    for (std::size_t bin = firstBin; bin < std::min(bins_.size(), binOf(to) + 1); ++bin) {
        view.bins.resize((bin - firstBin) / merged + 1);
        view.bins.back().add(bins_[bin]);
    }

    // Backwards from now, so that the first change met for a query is its latest.
    std::map<std::pair<Epoch, std::uint64_t>, WindowBar> bars;
    const auto latest = std::ranges::upper_bound(windows_, now, {}, &WindowChange::time);
    for (auto each = std::make_reverse_iterator(latest); each != windows_.rend(); ++each) {
        const event::WindowChanged& change = each->change;
        const std::pair key(change.trigger, change.number);
        if (const auto known = bars.find(key); known != bars.end())
            known->second.end = std::max(known->second.end, change.to);
        else if (change.trigger <= to && change.to >= from && bars.size() < mostShown)
            bars.emplace(key, WindowBar{change, change.to});
    }
    for (auto& [key, bar] : bars)
        view.windows.push_back(std::move(bar));
    return view;
}

} // namespace motelens
