#include "strategies/auto/source_group.h"

#include "strategies/auto/spread.h"

#include <numeric>

namespace motelens::adaptive {

namespace {

Epoch epochOf(const SourceGroup::Reading& reading) {
    return reading.seen->epoch;
}

bool hasMatchAt(const SourceGroup::Reading& reading, NodeId id) {
    return std::ranges::any_of(reading.matches,
                               [id](const SourceGroup::Reading* match) { return match->seen->id == id; });
}

} // namespace

void SourceGroup::add(NodeId id, Sides sides, const Partners& partners) {
    sources_.emplace(id, Source{model_.nodeWith(id), sides, &partners});
}

void SourceGroup::match(Reading& first, NodeId partner) {
    const Seen& own = *first.seen;
    const TimeWindow window = space_.window();
    std::vector<Reading>& theirs = sources_.at(partner).readings;
    for (auto second = std::ranges::lower_bound(theirs, own.epoch + window.least, {}, epochOf);
         second != theirs.end() && epochOf(*second) <= own.epoch + window.most; ++second) {
        if (!second->seen->sides.has(Side::Second) || (hasMatchAt(first, partner) && hasMatchAt(*second, own.id)) ||
            !space_.mayJoin({{Box::around(own.points[Side::First]), Box::around(second->seen->points[Side::Second])}}))
            continue;
        if (!hasMatchAt(first, partner))
            first.matches.push_back(&*second);
        if (!hasMatchAt(*second, own.id))
            second->matches.push_back(&first);
    }
}

void SourceGroup::findMatches() {
    for (auto& [id, source] : sources_)
        std::ranges::stable_sort(source.readings, {}, epochOf);
    for (auto& [id, source] : sources_) {
        for (Reading& reading : source.readings) {
            if (!reading.seen->sides.has(Side::First))
                continue;
            match(reading, id);
            for (const auto& [partner, sides] : *source.partners) {
                if (sides.has(Side::First))
                    match(reading, partner);
            }
        }
    }
}

/// A short sample makes like sources look unlike, so each rate is drawn towards their mean by the share of the spread
/// that chance explains.
std::map<NodeId, double> SourceGroup::ratesOn(Sides sides) const {
    const auto epochs = static_cast<double>(sample_.epochs().count());
    std::map<NodeId, double> rates;
    Spread seen;
    for (const auto& [id, source] : sources_) {
        if (!overlap(source.sides, sides))
            continue;
        const auto isOn = [sides](const Reading& reading) { return overlap(reading.seen->sides, sides); };
        rates[id] = static_cast<double>(std::ranges::count_if(source.readings, isOn)) / epochs;
        seen.add(rates[id]);
    }

    // A side with no reading in the sample will still have some.
    const double mean = std::max(seen.mean(), 0.5 / epochs / static_cast<double>(rates.size()));
    const double spread = seen.variance();
    const double kept = spread > 0 ? std::clamp(1 - mean * (1 - mean) / epochs / spread, 0.0, 1.0) : 0;
    for (auto& [id, rate] : rates)
        rate = std::min(mean + kept * (rate - mean), 1.0);
    return rates;
}

double SourceGroup::framesOfMatches() const {
    std::vector<std::size_t> inWave(sample_.size());
    for (const auto& [id, source] : sources_) {
        for (const Reading& reading : source.readings)
            inWave[reading.wave] += reading.matches.empty() ? 0 : 1;
    }
    return std::accumulate(inWave.begin(), inWave.end(), 0.0,
                           [this](double sum, std::size_t each) { return sum + model_.framesFor(each); }) /
           static_cast<double>(sample_.epochs().count());
}

void SourceGroup::addUplinks(std::span<const Member> members, Waves& waves) const {
    std::map<NodeId, const Member*> memberWith;
    for (const auto& [id, source] : sources_) {
        const auto member = std::ranges::find(members, source.node, &Member::node);
        memberWith[id] = member == members.end() ? nullptr : &*member;
    }
    for (const auto& [id, source] : sources_) {
        const Member* own = memberWith.at(id);
        for (const Reading& reading : source.readings) {
            if (!own || overlap(reading.seen->sides, own->toSink)) {
                waves[reading.wave].push_back(source.node);
                continue;
            }
            if (reading.matches.empty())
                continue;
            // Each join point sends it once, as soon as it has a match there.
            for (const Fanout::Stop& stop : own->fanout.stops) {
                if (!stop.joins || !own->joinsAt(stop.node, reading.seen->sides))
                    continue;
                std::size_t earliest = waves.size();
                for (const Reading* match : reading.matches) {
                    const Member* theirs = memberWith.at(match->seen->id);
                    if (theirs && (!own->meetsOnlyHosts || stop.node == own->node() || stop.node == theirs->node()) &&
                        theirs->joinsAt(stop.node, match->seen->sides))
                        earliest = std::min(earliest, std::max(reading.wave, match->wave));
                }
                if (earliest < waves.size())
                    waves[earliest].push_back(stop.node);
            }
        }
    }
}

} // namespace motelens::adaptive
