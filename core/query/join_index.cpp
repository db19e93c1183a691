#include "query/join_index.h"

#include <algorithm>

namespace motelens {
namespace {

RowPair pairOf(Side side, const Value* own, const Value* partner) {
    return side == Side::First ? RowPair{own, partner} : RowPair{partner, own};
}

float narrowed(Value value) {
    constexpr Value most = std::numeric_limits<float>::max();
    return static_cast<float>(std::clamp(value, -most, most));
}

} // namespace

JoinIndex::JoinIndex(const Plan& plan) : window_(plan.join()->window) {
    for (const Side side : bothSides) {
        columns_[side] = plan.columnsAfterSelection(side);
        if (columns_[side].empty() || columns_[side].front() != column::id)
            columns_[side].insert(columns_[side].begin(), column::id);
    }
    const auto stored = [this](const Expr& expr) { return expr.withColumns([this](Expr& read) { relocate(read); }); };
    const JoinKey key = chooseJoinKey(plan.join()->predicates);
    for (const Side side : bothSides)
        keys_[side] = stored(key.values[side]);
    if (key.across)
        across_ = {{stored((*key.across)[Side::First]), stored((*key.across)[Side::Second])}};
    acrossReach_ = key.acrossReach;
    offsets_[Side::Second] = key.differences;
    for (const auto [least, most] : key.differences)
        offsets_[Side::First].push_back({-most, -least});
    if (!key.residual.empty())
        residual_ = stored(Expr::allOf(key.residual));
}

void JoinIndex::relocate(Expr& column) const {
    const std::vector<ColumnIndex>& kept = columns_[column.side];
    column.column = ColumnIndex{static_cast<std::uint16_t>(std::ranges::find(kept, column.column) - kept.begin())};
}

void JoinIndex::Bucket::sort() {
    const auto before = [](const Entry& a, const Entry& b) { return a.key != b.key ? a.key < b.key : a.row < b.row; };
    const auto tail = entries.begin() + static_cast<std::ptrdiff_t>(sorted);
    std::sort(tail, entries.end(), before);
    std::inplace_merge(entries.begin(), tail, entries.end(), before);
    sorted = entries.size();
}

const Value* JoinIndex::rowOf(const Bucket& bucket, Side side, std::uint32_t row) const {
    return &bucket.rows[row * stride(side)];
}

std::optional<JoinIndex::Handle> JoinIndex::add(Side side, RowView reading) {
    const Epoch epoch = epochOf(reading);
    auto& own = buckets_[side];
    Bucket& bucket = !own.empty() && own.rbegin()->first == epoch ? own.rbegin()->second : own[epoch];
    const auto row = static_cast<std::uint32_t>(bucket.entries.size());
    for (const ColumnIndex index : columns_[side])
        bucket.rows.push_back(reading[raw(index)]);
    bucket.rows.push_back(++arrivals_);
    const Value key = evaluate(keys_[side], RowView(rowOf(bucket, side, row), stride(side)));
    if (isNull(key) || window_.empty()) {
        bucket.rows.resize(row * stride(side));
        return std::nullopt;
    }
    bucket.entries.push_back(
        {key, row,
         across_ ? narrowed(evaluate((*across_)[side], RowView(rowOf(bucket, side, row), stride(side)))) : 0});
    return Handle{epoch, row, side};
}

/// Calls `visit(epoch, bucket, entries, own row)` for runs of partners whose keys are in range, while it returns true.
template <class Visit>
void JoinIndex::forEachRun(Handle reading, bool inOrder, Visit visit) {
    const Value* own = rowOf(buckets_[reading.side].at(reading.epoch), reading.side, reading.row);
    const Value key = evaluate(keys_[reading.side], RowPair{own, own});
    const TimeWindow window = window_.seenFrom(reading.side);
    auto& partners = buckets_[other(reading.side)];
    for (auto place = partners.lower_bound(reading.epoch + window.least);
         place != partners.end() && place->first <= reading.epoch + window.most; ++place) {
        Bucket& bucket = place->second;
        // An epoch's own readings are still coming in. Sorting each one in would be quadratic, so a few wait in a tail.
        const std::size_t waiting = bucket.entries.size() - bucket.sorted;
        if (waiting > 0 && (inOrder || place->first != reading.epoch || waiting * waiting > 16 + bucket.sorted))
            bucket.sort();
        const std::span<const Entry> all(bucket.entries);
        const auto sorted = all.first(bucket.sorted);
        for (const JoinKey::Range range : offsets_[reading.side]) {
            const auto below = [&](const Entry& entry) { return entry.key - key < range.least; };
            const auto notAbove = [&](const Entry& entry) { return entry.key - key <= range.most; };
            const auto from = std::isinf(range.least) ? sorted.begin() : std::ranges::partition_point(sorted, below);
            const auto to = std::isinf(range.most) ? sorted.end() : std::partition_point(from, sorted.end(), notAbove);
            if (from != to && !visit(place->first, bucket, std::span(from, to), own))
                return;
            for (const Entry& entry : all.subspan(bucket.sorted)) {
                if (!below(entry) && notAbove(entry) && !visit(place->first, bucket, std::span(&entry, 1), own))
                    return;
            }
        }
    }
}

auto JoinIndex::nearbyTest(Side side, const Value* own) const {
    const Value value = across_ ? narrowed(evaluate((*across_)[side], RowPair{own, own})) : 0;
    // A float is good to one part in ten million.
    const Value reach = acrossReach_ * (1 + 1e-6) + 1e-6 * std::abs(value) + std::numeric_limits<float>::min();
    return [value, reach](const Entry& entry) { return std::abs(entry.across - value) <= reach; };
}

void JoinIndex::countPairs(Handle reading, const std::function<void(Epoch, std::uint64_t)>& visit) {
    forEachRun(reading, false, [&](Epoch epoch, const Bucket& bucket, std::span<const Entry> run, const Value* own) {
        const auto isNearby = nearbyTest(reading.side, own);
        const auto passes = [&](const Entry& entry) {
            return isNearby(entry) &&
                   holds(*residual_, pairOf(reading.side, own, rowOf(bucket, other(reading.side), entry.row)));
        };
        if (const auto count = residual_ ? std::ranges::count_if(run, passes) : std::ssize(run); count > 0)
            visit(epoch, static_cast<std::uint64_t>(count));
        return true;
    });
}

void JoinIndex::forEachPair(Handle reading, const std::function<bool(Epoch, RowPair)>& visit) {
    const Side partnerSide = other(reading.side);
    forEachRun(reading, true, [&](Epoch epoch, const Bucket& bucket, std::span<const Entry> run, const Value* own) {
        const auto isNearby = nearbyTest(reading.side, own);
        return std::ranges::all_of(run, [&](const Entry& entry) {
            if (!isNearby(entry))
                return true;
            const Value* partner = rowOf(bucket, partnerSide, entry.row);
            const RowPair pair = pairOf(reading.side, own, partner);
            const bool earlier = partner[stride(partnerSide) - 1] < own[stride(reading.side) - 1];
            return !earlier || (residual_ && !holds(*residual_, pair)) || visit(epoch, pair);
        });
    });
}

void JoinIndex::forgetBefore(Epoch epoch) {
    for (auto& side : buckets_)
        side.erase(side.begin(), side.lower_bound(epoch));
}

} // namespace motelens
