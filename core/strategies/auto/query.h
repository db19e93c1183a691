#pragma once

#include "strategies/auto/orders.h"
#include "strategies/common/task.h"

namespace motelens::adaptive {

inline constexpr std::array<std::string_view, 4> planNames{"collect", "filter", "band", "points"};
/// "collect for 6 epochs and band for 294", from a run's counts.
std::string plansUsed(const NamedCounts& counts);

/// auto's query as nodes get it. All else comes later, as orders.
struct Query final : NodeQuery {
    TimeWindow window;
    /// Given where the sink may ask for silence.
    PerSide<Dimensions> dimensions;
    /// The join's predicates, given where nodes may have to apply them.
    std::optional<Expr> match;
    /// Whether a reading can join only its own node's, so that each node joins its own and needs no orders.
    bool joinsInPlace = false;

    PerSide<Point> pointsOf(RowView reading, Sides sides) const;
    /// How long a node keeps a quiet reading.
    Epochs tableLength(const MoteConfig& config) const { return window.reach() + roundTrip(config, wave.lag()); }

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;
    std::string describeBulletin(ByteView bulletin, const MoteConfig& config) const override;
    std::string describeMessage(MessageKind, ByteView message, const Topology& topology) const override;
    ByteView bundleIn(MessageKind kind, ByteView message) const override;
    std::vector<std::pair<std::string, std::string>> remarksOn(const NamedCounts& counts) const override;

private:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

/// Readings on their way to a join point.
struct Parcel {
    /// The nodes after the one that it is sent to.
    std::vector<NodeIndex> onward;
    /// A dense message.
    ByteView readings;

    Bytes encode() const;
    static Parcel decode(ByteView message);
};

} // namespace motelens::adaptive
