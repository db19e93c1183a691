#include "strategies/auto/planner.h"
#include "strategies/auto/spread.h"

#include <utility>

namespace motelens::adaptive {

namespace {

/// A band rests on where the values lie now, so where they wander it must beat the other plans by this share of
/// collecting's cost.
constexpr double bandRisk = 0.15;

} // namespace

Candidate Planner::collecting() const {
    Load load = model.emptyLoad();
    std::vector<NodeIndex> origins;
    for (const auto& haul : sample) {
        origins.clear();
        for (const Seen& reading : haul->readings)
            origins.push_back(model.nodeWith(reading.id));
        model.addWave(origins, load);
    }
    load.epochs = static_cast<double>(sample.epochs().count());
    return {.rate = model.rateOf(load)};
}

Candidate Planner::replay(PlanKind kind, const Silence& silence, const Stakes& stakes, double rival) const {
    constexpr double leastEpochs = 4;
    constexpr double hopeless = 1.3;
    Caller caller(space, silence, sample.front()->last.next() - sample.front()->epochs);
    Load load = model.emptyLoad();
    double calls = 0;
    std::vector<const Seen*> kept;
    std::vector<NodeIndex> origins;
    for (const auto& haul : sample) {
        origins.clear();
        for (const Seen& reading : haul->readings) {
            caller.note(reading);
            if (caller.isLoud(reading) || caller.isCalled(reading))
                origins.push_back(model.nodeWith(reading.id));
            else
                kept.push_back(&reading);
        }
        model.addWave(origins, load);
        const Orders orders{{}, caller.issue(haul->last, haul->last + query.wave.span(), stakes)};
        calls += static_cast<double>(orders.calls.size());
        const Epoch oldest = haul->last - space.window().reach();
        origins.clear();
        std::erase_if(kept, [&](const Seen* reading) {
            const bool isCalled = std::ranges::any_of(orders.calls, [&](const Call& call) {
                return call.admits(reading->epoch, reading->sides, reading->points);
            });
            if (isCalled)
                origins.push_back(model.nodeWith(reading->id));
            return isCalled || reading->epoch <= oldest;
        });
        model.addWave(origins, load);
        if (!orders.empty() && !(roster && roster->aim(orders, silence, query, config, model, load)))
            model.addBulletin(orders.encode(query.dimensions, config).size(), load);
        caller.forgetBefore(oldest - query.wave.span());
        load.epochs += static_cast<double>(haul->epochs.count());
        if (load.epochs >= leastEpochs && model.rateOf(load).by(settings.objective) > hopeless * rival)
            break;
    }
    const Cost rate = model.rateOf(load);
    // A bulletin a wave is the most that calls can cost, but aimed ones cost more the more there turn out to be.
    const double error = load.aimedFrames > 0 ? 1 / std::sqrt(calls) : 0;
    return {kind, silence, rate, error * rate.by(settings.objective)};
}

/// The widest ranges round each side's usual value, within which no two readings can join. The side with more readings
/// gets more of the room, as it costs more when its values drift out.
std::optional<Silence> Planner::band(const PerSide<std::size_t>& dimensions) const {
    constexpr std::size_t recentReadings = 256;
    constexpr Cell steps = 1 << 16;
    PerSide<Value> usual{};
    PerSide<double> weights{};
    Value spread = 0;
    PerSide<Box> boxes;
    const auto scale = [&](Side side) -> const Dimension& { return space.dimensions(side)[dimensions[side]]; };
    for (const Side side : bothSides) {
        std::vector<Cell> cells;
        Epochs epochs;
        for (auto haul = sample.rbegin(); haul != sample.rend() && cells.size() < recentReadings; ++haul) {
            epochs += (*haul)->epochs;
            for (const Seen& reading : (*haul)->readings) {
                if (reading.sides.has(side))
                    cells.push_back(reading.points[side].at(dimensions[side]));
            }
        }
        if (cells.empty())
            return std::nullopt;
        weights[side] = std::sqrt(static_cast<double>(cells.size()) / static_cast<double>(epochs.count()));
        std::ranges::sort(cells);
        const Range seen = scale(side).rangeOf({cells.front(), cells.back()});
        const Range all = scale(side).rangeOf(scale(side).domain());
        usual[side] = scale(side).rangeOf({cells[cells.size() / 2], cells.back()}).least;
        spread = std::max(spread,
                          std::isfinite(all.most - all.least) ? all.most - all.least : 16 * (seen.most - seen.least));
        boxes[side] = domainOf(space.dimensions(side));
    }
    const auto widen = [&](Cell step) {
        for (const Side side : bothSides) {
            const Value reach = step == 0 ? 0 : spread * step / steps * weights[side] / std::ranges::max(weights);
            boxes[side][dimensions[side]] = {scale(side).cellOf(usual[side] - reach),
                                             scale(side).cellOf(usual[side] + reach)};
        }
        return !space.mayJoin(boxes);
    };
    if (!std::isfinite(spread) || !widen(0))
        return std::nullopt;
    widen(furthest(0, steps, widen));
    for (const Side side : bothSides) {
        Cells& cells = boxes[side][dimensions[side]];
        for (const auto& [end, limit] :
             {std::pair(&cells.first, scale(side).domain().first), {&cells.last, scale(side).domain().last}}) {
            *end = furthest(*end, limit, [&, moved = end](Cell cell) {
                *moved = cell;
                return !space.mayJoin(boxes);
            });
        }
    }
    return Silence{{{boxes[Side::First], boxes[Side::Second]}}};
}

/// From 0, where a node's value says nothing of its next, to 1, where it moves little from one reading to the next and
/// so has yet to show how far it will go.
double Planner::wandering(const PerSide<std::size_t>& dimensions) const {
    double most = 0;
    for (const Side side : bothSides) {
        std::unordered_map<NodeId, double> latest;
        Spread values;
        Spread steps;
        for (const auto& haul : sample) {
            for (const Seen& reading : haul->readings) {
                if (!reading.sides.has(side))
                    continue;
                const double cell = reading.points[side].at(dimensions[side]);
                values.add(cell);
                if (const auto [last, isFirst] = latest.try_emplace(reading.id, cell); !isFirst)
                    steps.add(cell - std::exchange(last->second, cell));
            }
        }
        const double spread = values.variance();
        most = std::max(most, spread > 0 ? 1 - steps.variance() / 2 / spread : 1);
    }
    return most;
}

std::vector<Candidate> Planner::alternatives(const Cost& collecting, const Stakes& stakes,
                                             const Overseer* points) const {
    std::vector<Candidate> found;
    const double whole = collecting.by(settings.objective);
    const auto consider = [&](PlanKind kind, Silence silence, double risk) {
        if (roster)
            roster->addRolls(silence, sample.back()->last, model);
        Candidate candidate = replay(kind, silence, stakes, whole);
        candidate.risk += risk;
        if (found.empty() || found.back().kind != kind)
            found.push_back(candidate);
        else if (candidate.rate.by(settings.objective) < found.back().rate.by(settings.objective))
            found.back() = candidate;
    };
    for (const Side side : {Side::Second, Side::First}) {
        Silence silence;
        silence.quiet[side] = domainOf(space.dimensions(side));
        if (settings.uses(Idea::Filter))
            consider(PlanKind::Filter, silence, 0);
    }
    for (const PerSide<std::size_t>& dimensions : space.compared()) {
        if (const std::optional<Silence> silence = settings.uses(Idea::Band) ? band(dimensions) : std::nullopt)
            consider(PlanKind::Band, *silence, bandRisk * whole * wandering(dimensions));
    }
    if (Placement placed = points ? points->place(sample, model) : Placement(); !placed.members.empty())
        found.push_back({PlanKind::Points,
                         {.members = std::move(placed.members)},
                         placed.rate,
                         placed.risk * placed.rate.by(settings.objective)});
    return found;
}

} // namespace motelens::adaptive
