#pragma once

#include "strategies/auto/orders.h"

#include "strategies/common/task.h"

namespace motelens::adaptive {

inline constexpr std::array<std::string_view, 4> planNames{"collect", "filter", "band", "points"};
/// "collect for 6 epochs and band for 294", from a run's counts.
std::string plansUsed(const NamedCounts& counts);

/// How often a reading is taken to pass a selection on what is sensed, until that has been seen.
inline constexpr double assumedChance = 0.25;

/// auto's query as nodes get it. All else comes later, as orders.
struct Query final : NodeQuery {
    TimeWindow window;
    /// Given where the sink may ask for silence.
    PerSide<Dimensions> dimensions;
    /// The join's predicates, given where nodes may have to apply them.
    std::optional<Expr> match;
    /// Whether a reading can join only its own node's, so that each node joins its own and needs no orders.
    bool joinsInPlace = false;
    /// A node that may pass one of these sides sends its first reading whatever that holds, so that the sink knows it.
    Sides announcing;
    /// For the sink, if it may yet order a survey: how many nodes the query names.
    std::optional<std::size_t> namedSources;

    PerSide<Point> pointsOf(RowView reading, Sides sides) const;
    /// The sides whose tests on static attributes the reading passes, so that its node's later ones may pass them
    /// whole. The sink must say what it takes for the outcome of a test whose columns are not sent.
    Sides sidesOpenTo(RowView reading, const Schema& schema, std::optional<bool> ifUnsent = {}) const;
    /// That the node has a reading to send in an epoch, as far as its static attributes tell.
    double chanceOf(RowView constants, const Schema& schema) const;
    /// A digest of the static attributes that are sent.
    std::uint64_t staticsOf(RowView reading, const Schema& schema) const;
    /// How long a node keeps a quiet reading.
    Epochs tableLength(const MoteConfig& config) const { return window.reach() + roundTrip(config, wave.lag()); }
    /// The longest that a node which broadcasts may be silent, so that what a neighbour missed is still in the tables
    /// when the sink calls for it.
    Epochs longestSilence(const MoteConfig& config) const { return config.tree.heartbeat * 2 - hold - Epochs(1); }

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;
    std::string describeBulletin(ByteView bulletin, const MoteConfig& config) const override;
    std::string describeMessage(MessageKind, ByteView message, const Topology& topology) const override;
    ByteView bundleIn(MessageKind kind, ByteView message) const override;
    std::vector<std::pair<std::string, std::string>> remarksOn(const NamedCounts& counts) const override;

private:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

/// Readings on their way to join points. Nodes have the ways from their orders.
struct Parcel {
    /// A stop's place among all those of the orders: of the one that it is sent to, or that broadcasts it.
    std::size_t stop = 0;
    /// Counts its sender's broadcasts from 1, and is 0 for a unicast.
    std::uint64_t number = 0;
    /// A dense message. A broadcast with none is a sign of life.
    ByteView readings;

    Bytes encode() const;
    static Parcel decode(ByteView message);
};

/// Readings an epoch.
inline double rateOf(const Outflow& outflow) {
    return static_cast<double>(outflow.readings) / static_cast<double>(std::max(outflow.epochs, Epochs(1)).count());
}

} // namespace motelens::adaptive
