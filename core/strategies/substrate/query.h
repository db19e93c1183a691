#pragma once

#include "query/join_key.h"
#include "routing/round.h"
#include "routing/subtree_summary.h"
#include "strategies/common/task.h"

namespace motelens::substrate {

/// Where pairs are joined. With `Hashed` they are found by a geographic hash, and otherwise by BestRoute.
enum class Placement : std::uint8_t { Nearer, First, Second, Sink, Hashed };

/// A join whose predicates are split into those that never change, which decide the pairs, and the rest.
struct Query final : NodeQuery {
    TimeWindow window;
    Expr staticJoin;
    Expr dynamicJoin;
    Placement placement = Placement::Sink;
    /// Whether partners are so near that searches need only the first tree.
    bool narrow = false;
    /// What a node may use for its pairs; 0 for no limit.
    std::size_t pairBytes = 0;

    // Worked out from those, by `derive`.
    PerSide<Expr> staticSelections;
    /// The static predicate that the summaries index.
    struct Key {
        enum class Kind : std::uint8_t { None, Equality, Ranges, Distance };

        Kind kind = Kind::None;
        /// For a distance, x and then y.
        PerSide<std::vector<Expr>> values;
        std::vector<JoinKey::Range> differences;
        Value radius = 0;
    } key;
    /// The static columns that decide whether two nodes are a pair.
    std::vector<ColumnIndex> staticColumns;
    /// Those of them that the static join reads on its first side.
    std::vector<ColumnIndex> searchedColumns;

    void derive(const Schema& schema);
    bool keyIsId() const;
    /// Whether the pairs need paths of their own.
    bool usesPaths() const { return placement < Placement::Sink; }
    std::size_t trees(const MoteConfig& config) const {
        return usesPaths() ? static_cast<std::size_t>(config.substrate.trees) : 1;
    }
    /// How long a node keeps its own readings: for the window, and for word of a fault to reach it.
    Epochs retention(const MoteConfig& config) const { return window.reach() + roundTrip(config, wave.lag()); }

    bool mayBe(Side side, RowView constants) const { return holds(staticSelections[side], constants); }
    bool arePair(RowView first, RowView second) const;

    SubtreeSummary blankSummary(const MoteConfig& config) const;
    /// Adds the node to a summary, if it is a target.
    void summarise(RowView constants, SubtreeSummary& summary) const;
    /// Nothing if the initiator can have no partner.
    std::optional<Probe> probeFor(RowView initiator) const;

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;
    void setSpareMemory(std::size_t bytes) override { pairBytes = std::max<std::size_t>(bytes, 1); }
    std::string describeBulletin(ByteView bulletin, const MoteConfig& config) const override;
    std::string describeMessage(MessageKind kind, ByteView message, const Topology& topology) const override;
    Bytes tuplesIn(MessageKind kind, ByteView message) const override;
    std::vector<std::pair<std::string, std::string>> remarksOn(const NamedCounts& counts) const override;

private:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

void writeColumns(ByteWriter& out, std::span<const ColumnIndex> columns, RowView row, const Schema& schema);
void readColumns(ByteReader& in, std::span<const ColumnIndex> columns, std::span<Value> row, const Schema& schema);

} // namespace motelens::substrate
