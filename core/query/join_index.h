#pragma once

#include "query/join_key.h"
#include "query/plan.h"

#include <map>

namespace motelens {

/// The join operator. It keeps the answer as its two sides, each indexed by epoch and key, so that it can count a
/// reading's pairs without listing them and list them again at any later time.
class JoinIndex {
public:
    /// Names a stored reading.
    struct Handle {
        Epoch epoch;
        std::uint32_t row = 0;
        Side side = Side::First;
    };

    explicit JoinIndex(const Plan& plan);

    /// Makes an expression over readings read stored rows, which begin with `id` as readings do.
    void relocate(Expr& column) const;

    /// Nothing for a reading that can have no partner.
    std::optional<Handle> add(Side side, RowView reading);

    /// Counts the partners of the reading that was added last, some of one epoch at a time.
    void countPairs(Handle reading, const std::function<void(Epoch partners, std::uint64_t count)>& visit);
    /// The reading's pairs with those stored before it, always in the same order, until `visit` returns false.
    void forEachPair(Handle reading, const std::function<bool(Epoch partners, RowPair)>& visit);

    void forgetBefore(Epoch epoch);

private:
    struct Entry {
        Value key;
        std::uint32_t row;
        /// The key's second value, which rules most of a run out without a look at its row.
        float across;
    };

    /// One side's readings of one epoch.
    struct Bucket {
        /// Each row's last value is its number in order of arrival.
        std::vector<Value> rows;
        std::vector<Entry> entries;
        /// Later entries have not been sorted in yet.
        std::size_t sorted = 0;

        void sort();
    };

    std::size_t stride(Side side) const { return columns_[side].size() + 1; }
    const Value* rowOf(const Bucket& bucket, Side side, std::uint32_t row) const;
    /// A quick test that every partner of the reading passes.
    auto nearbyTest(Side side, const Value* own) const;
    template <class Visit>
    void forEachRun(Handle reading, bool inOrder, Visit visit);

    TimeWindow window_;
    PerSide<std::vector<ColumnIndex>> columns_;
    PerSide<Expr> keys_;
    std::optional<PerSide<Expr>> across_;
    Value acrossReach_ = 0;
    /// Where a partner's key minus the reading's may lie, by the reading's side.
    PerSide<std::vector<JoinKey::Range>> offsets_;
    std::optional<Expr> residual_;
    PerSide<std::map<Epoch, Bucket>> buckets_;
    Value arrivals_ = 0;
};

} // namespace motelens
