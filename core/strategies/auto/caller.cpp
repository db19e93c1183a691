#include "strategies/auto/caller.h"
#include <utility>

namespace motelens::adaptive {

namespace {

/// How fast the share of turns that need a bulletin follows the latest.
constexpr double busynessWeight = 0.1;
constexpr Epochs longestExtension{128};

double lengthOf(const Call& call) {
    return static_cast<double>((call.to.next() - call.from).count());
}

Call hullOf(const Call& a, const Call& b) {
    return {a.side, a.box.hullWith(b.box), std::min(a.from, b.from), std::max(a.to, b.to)};
}

/// Whether one more call goes free, in a frame that is sent anyway.
bool hasRoom(std::size_t calls, const Stakes& stakes) {
    return static_cast<double>(calls + 2) * stakes.callShare <= 1 && calls < stakes.mostCalls;
}

Cell beyond(Cell far, Cell near) {
    return far > near ? far - near : 0;
}

} // namespace

Caller::Caller(const JoinSpace& space, Silence silence, Epoch from)
    : space_(&space), silence_(std::move(silence)), from_(from) {}

bool Caller::isLoud(const Seen& reading) const {
    return std::ranges::any_of(
        bothSides, [&](Side side) { return reading.sides.has(side) && !silence_.isQuiet(side, reading.points[side]); });
}

bool Caller::isCalled(const Seen& reading) const {
    return std::ranges::any_of(
        standing_, [&](const Call& call) { return call.admits(reading.epoch, reading.sides, reading.points); });
}

void Caller::note(const Seen& reading) {
    for (const Side side : bothSides) {
        if (!reading.sides.has(side) || !silence_.quiet[other(side)] || silence_.isQuiet(side, reading.points[side]))
            continue;
        const TimeWindow window = space_->window().seenFrom(side);
        const Epoch last = reading.epoch + window.most;
        if (const News news{side, reading.points[side], std::max(reading.epoch + window.least, from_),
                            std::min(last, end_.value_or(last))};
            news.from <= news.to)
            news_.push_back(news);
    }
}

std::optional<Box> Caller::partnersOf(const News& news) {
    const Box any = space_->anyReadingOf(news.side, news.point);
    const auto [known, isNew] = reach_[news.side].try_emplace(any);
    if (isNew)
        known->second = space_->partnersOf(news.side, any, *silence_.quiet[other(news.side)], true);
    return known->second ? space_->partnersOf(news.side, Box::around(news.point), *known->second, false) : std::nullopt;
}

bool Caller::trim(Call& need) {
    while (need.from <= need.to) {
        const auto cover = std::find_if(standing_.rbegin(), standing_.rend(), [&](const Call& call) {
            return call.from <= need.from && need.from <= call.to && call.side == need.side &&
                   call.box.includes(need.box);
        });
        if (cover == standing_.rend())
            return true;
        ++cover->served;
        need.from = cover->to.next();
    }
    return false;
}

/// Past `mostWaiting`, one need for everything stands in for the rest.
void Caller::digestNews(std::size_t mostWaiting) {
    PerSide<std::optional<Call>> blankets;
    for (const News& news : std::exchange(news_, {})) {
        Call need{other(news.side), *silence_.quiet[other(news.side)], news.from, news.to};
        if (waiting_.size() >= mostWaiting) {
            blankets[need.side] = hullOf(need, blankets[need.side].value_or(need));
        } else if (const std::optional<Box> box = partnersOf(news)) {
            need.box = *box;
            if (trim(need))
                waiting_.push_back(need);
        }
    }
    for (std::optional<Call>& blanket : blankets) {
        if (!blanket)
            continue;
        for (const Call& need : waiting_)
            blanket = need.side == blanket->side ? hullOf(need, *blanket) : blanket;
        std::erase_if(waiting_, [&](const Call& need) { return need.side == blanket->side; });
        waiting_.push_back(*blanket);
    }
}

double Caller::shareOf(const Call& call) const {
    double share = 1;
    const Dimensions& dimensions = space_->dimensions(call.side);
    for (std::size_t index = 0; index < dimensions.size(); ++index)
        share *= call.box[index].size() / dimensions[index].domain().size();
    return share;
}

/// Widens a call that has not gone yet to take the need in, if the readings which that lets through cost less than a
/// call.
void Caller::merge(std::vector<Standing>& fresh, const Call& need, const Stakes& stakes) const {
    const auto bulk = [this](const Call& call) { return shareOf(call) * lengthOf(call); };
    Standing* best = nullptr;
    double leastWaste = std::numeric_limits<double>::max();
    for (Standing& call : fresh) {
        if (call.side != need.side)
            continue;
        const Call hull = hullOf(call, need);
        const bool isInside = hull.box == call.box && hull.from == call.from && hull.to == call.to;
        if (const double waste = isInside ? -1 : std::max(bulk(hull) - bulk(call) - bulk(need), 0.0);
            waste < leastWaste) {
            leastWaste = waste;
            best = &call;
        }
    }
    const bool pays = leastWaste < 0 ||
                      (stakes.loosens && leastWaste * stakes.collecting <=
                                             (hasRoom(fresh.size(), stakes) ? 0 : stakes.bulletin * stakes.callShare));
    if (best && (pays || fresh.size() >= stakes.mostCalls))
        *best = {hullOf(*best, need), best->served + 1};
    else
        fresh.push_back({need});
}

/// The latest call for the same nodes and much the same values, if that ended at most `gap` before.
const Caller::Standing* Caller::predecessorOf(const Call& call, Epochs gap) const {
    const auto found = std::find_if(standing_.rbegin(), standing_.rend(), [&](const Standing& old) {
        bool isAlike = old.side == call.side && old.to + gap >= call.from;
        for (std::size_t index = 0; isAlike && index < mostDimensions; ++index) {
            const Cells was = old.box[index];
            const Cells is = call.box[index];
            isAlike =
                space_->isStatic(call.side, index) ? was.includes(is) : is.first <= was.last && was.first <= is.last;
        }
        return isAlike;
    });
    return found == standing_.rend() ? nullptr : &*found;
}

/// A need that keeps coming back is likely to go on about as long again. Its call is made to last, and to reach further
/// the more its values have moved, until the readings that it lets through in vain would cost about as much as calling
/// again.
void Caller::loosen(Standing& call, Epochs gap, const Stakes& stakes) const {
    const Standing* old = predecessorOf(call, gap);
    call.served += old ? old->served : 0;
    const double rate = shareOf(call) * stakes.collecting;
    // Where bulletins go anyway, one more call costs only its bytes.
    const double price = stakes.bulletin * std::max(stakes.callShare, 1 - busyness_);
    const double extra = std::floor(std::min(call.served - 1, std::sqrt(2 * price * call.served / (rate + 1e-9))));
    call.to =
        call.to + Epochs(static_cast<std::int64_t>(std::min(extra, static_cast<double>(longestExtension.count()))));
    if (!old)
        return;
    const Box needed = call.box;
    const Box& quiet = *silence_.quiet[call.side];
    for (std::size_t index = 0; index < mostDimensions; ++index) {
        const std::uint64_t moved = std::max(beyond(old->box[index].first, needed[index].first),
                                             beyond(needed[index].last, old->box[index].last));
        const std::uint64_t margin = old->margins.at(index);
        call.margins.at(index) =
            static_cast<Cell>(std::min<std::uint64_t>(moved > 0 ? 2 * (margin + moved) : margin, quiet[index].last));
    }
    for (bool affordable = false; !affordable;) {
        for (std::size_t index = 0; index < mostDimensions; ++index)
            call.box[index] = {
                needed[index].first - std::min(call.margins.at(index), beyond(needed[index].first, quiet[index].first)),
                needed[index].last + std::min(call.margins.at(index), beyond(quiet[index].last, needed[index].last))};
        affordable = (shareOf(call) * stakes.collecting - rate) * lengthOf(call) <= price / 2;
        for (Cell& margin : call.margins)
            margin = affordable ? margin : margin / 4 * 3;
    }
}

std::vector<Call> Caller::issue(Epoch now, Epoch horizon, const Stakes& stakes) {
    constexpr std::size_t mostWaiting = 1024;
    digestNews(mostWaiting);
    std::erase_if(waiting_,
                  [&](Call& need) { return (end_ && need.from > *end_) || (need.from <= horizon && !trim(need)); });
    const bool anyDue = std::ranges::any_of(waiting_, [&](const Call& need) { return need.from <= horizon; });
    busyness_ += ((anyDue ? 1 : 0) - busyness_) * busynessWeight;
    if (!anyDue)
        return {};
    std::ranges::stable_sort(
        waiting_, {}, [this](const Call& need) { return std::tuple(need.from, -shareOf(need), -lengthOf(need)); });
    std::vector<Standing> fresh;
    for (Call& need : std::exchange(waiting_, {})) {
        for (const Call& call : fresh) {
            if (call.side == need.side && call.from <= need.from && need.from <= call.to && call.box.includes(need.box))
                need.from = call.to.next();
        }
        if (need.from > need.to)
            continue;
        if (need.from <= horizon || hasRoom(fresh.size(), stakes))
            merge(fresh, need, stakes);
        else
            waiting_.push_back(need);
    }
    for (Standing& call : fresh) {
        if (stakes.loosens && horizon > now && call.to >= now)
            loosen(call, horizon - now, stakes);
    }
    standing_.insert(standing_.end(), fresh.begin(), fresh.end());
    return {fresh.begin(), fresh.end()};
}

void Caller::forgetBefore(Epoch epoch) {
    std::erase_if(standing_, [&](const Call& call) { return call.to < epoch; });
}

std::vector<Call> Caller::widen(Silence silence, Epoch from) {
    silence_ = std::move(silence);
    std::vector<Call> calls;
    for (const Call& call : standing_) {
        if (call.to >= from)
            calls.push_back({call.side, call.box, std::max(call.from, from), call.to});
    }
    return calls;
}

} // namespace motelens::adaptive
