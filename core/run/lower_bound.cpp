#include "run/lower_bound.h"

#include "model/connectivity.h"
#include "query/join_index.h"

#include <map>
#include <ranges>
#include <utility>

namespace motelens {

namespace {

constexpr Epoch noEpoch{std::numeric_limits<std::int64_t>::max()};

/// The fewest epochs in which to send, so that each reading goes between its own epoch and the one it is due in.
class Departures {
public:
    /// In order of epoch.
    void add(Epoch epoch, Epoch due) {
        if (due == noEpoch)
            return;
        if (count_ == 0 || due_ < epoch) {
            ++count_;
            due_ = due;
        }
        due_ = std::min(due_, due);
    }

    std::uint64_t count() const { return count_; }

private:
    std::uint64_t count_ = 0;
    Epoch due_;
};

/// Tells which readings are in a row of a join, by running ahead of them with their possible partners.
class Foresight {
public:
    Foresight(const Deployment& deployment, const Stage& stage, const PerNode<std::uint32_t>& hops)
        : deployment_(deployment), stage_(stage), hops_(hops), sensed_(stage.plan->sensedColumns()), next_(stage.from),
          partners_{{JoinIndex(*stage.plan), JoinIndex(*stage.plan)}} {}

    void prepareFor(Epoch epoch) {
        const Epochs reach = stage_.plan->join()->window.reach();
        for (; next_ <= std::min(epoch + reach, stage_.to); next_ = next_.next()) {
            deployment_.read(next_, sensed_, ahead_);
            for (const NodeIndex node : nodeIndices(hops_.size())) {
                const Sides sides =
                    hops_[node] == noPath || ahead_[node].empty() ? Sides() : stage_.plan->sidesOf(ahead_[node]);
                for (const Side side : bothSides) {
                    if (sides.has(side))
                        partners_[other(side)].add(side, ahead_[node]);
                }
            }
        }
        for (JoinIndex& index : partners_)
            index.forgetBefore(epoch - reach);
    }

    /// The epoch in which the reading's first row on that side is complete.
    Epoch firstRow(Side side, RowView reading) {
        Epoch first = noEpoch;
        if (const auto handle = partners_[side].add(side, reading))
            partners_[side].forEachPair(*handle, [&](Epoch partner, RowPair) {
                first = std::max(partner, epochOf(reading));
                return false;
            });
        return first;
    }

private:
    const Deployment& deployment_;
    const Stage& stage_;
    const PerNode<std::uint32_t>& hops_;
    std::vector<ColumnIndex> sensed_;
    Epoch next_;
    EpochReadings ahead_;
    PerSide<JoinIndex> partners_;
};

/// The sensed columns that rows show, each with the sides that it is read from. Groups can merge, so they count none.
std::map<ColumnIndex, Sides> shownColumns(const Plan& plan) {
    std::map<ColumnIndex, Sides> shown;
    for (const Expr& value : plan.closesEpochs() ? std::span<const Expr>() : plan.project().values) {
        if (value.op == Op::Column && plan.schema()[value.column].kind == Column::Kind::Sensed &&
            plan.schema()[value.column].encoding.isFixedPoint())
            shown[value.column].add(Sides::only(value.side));
    }
    return shown;
}

/// A frame moves a reading one hop nearer the sink at best, so the nodes at each distance must pass on all that comes
/// from there or beyond.
class Rings {
public:
    explicit Rings(const PerNode<std::uint32_t>& hops) : hops_(hops), own_(hops.size()) {
        for (const std::uint32_t distance : hops)
            rings_.resize(std::max<std::size_t>(rings_.size(), distance == noPath ? 0 : distance + std::size_t{1}));
    }

    void add(NodeIndex node, Epoch epoch, Epoch due, double bits) {
        own_[node].add(epoch, due);
        Ring& ring = rings_[hops_[node]];
        ring.due = std::min(ring.due, due);
        ring.bits += bits;
    }

    void endEpoch(Epoch epoch) {
        Epoch due = noEpoch;
        for (Ring& ring : std::views::reverse(rings_)) {
            due = std::min(due, std::exchange(ring.due, noEpoch));
            ring.departures.add(epoch, due);
        }
    }

    std::uint64_t frames(double bitsAFrame) const {
        std::vector<std::uint64_t> ofNodes(rings_.size());
        for (const NodeIndex node : nodeIndices(hops_.size())) {
            if (hops_[node] != noPath)
                ofNodes[hops_[node]] += own_[node].count();
        }
        std::uint64_t total = 0;
        double bits = 0;
        for (std::size_t distance = rings_.size() - 1; distance > 0; --distance) {
            bits += rings_[distance].bits;
            total += std::max({ofNodes[distance], rings_[distance].departures.count(),
                               static_cast<std::uint64_t>(std::ceil(bits / bitsAFrame))});
        }
        return total;
    }

private:
    struct Ring {
        /// The soonest of this epoch's readings.
        Epoch due = noEpoch;
        Departures departures;
        double bits = 0;
    };

    const PerNode<std::uint32_t>& hops_;
    PerNode<Departures> own_;
    std::vector<Ring> rings_;
};

/// Counts the bits in each node's changes.
class Changes {
public:
    Changes(const Plan& plan, std::size_t nodeCount)
        : schema_(plan.schema()), shown_(shownColumns(plan)), last_(nodeCount * shown_.size(), null) {}

    double bitsIn(NodeIndex node, RowView reading, Sides sides) {
        double product = 1;
        std::size_t place = raw(node) * shown_.size();
        for (const auto& [index, readFrom] : shown_) {
            Value& last = last_[place++];
            if (const Value value = reading[raw(index)]; (readFrom.bits & sides.bits) != 0 && !isNull(value)) {
                product *= 1 + (isNull(last) ? 0 : std::abs(value - last) / schema_[index].encoding.resolution());
                last = value;
            }
        }
        return std::log2(std::min(product, std::numeric_limits<double>::max()));
    }

private:
    const Schema& schema_;
    std::map<ColumnIndex, Sides> shown_;
    std::vector<Value> last_;
};

} // namespace

std::optional<std::uint64_t> lowerBound(const Setup& setup, const KeepGoing& keepGoing) {
    const Deployment& deployment = *setup.deployment;
    const PerNode<std::uint32_t> hops = Connectivity(setup.topology().links).hopsFrom(setup.topology().sink);
    Rings rings(hops);
    EpochReadings readings;
    for (const Stage& stage : setup.stages) {
        const Plan& plan = *stage.plan;
        const std::vector<ColumnIndex> sensed = plan.sensedColumns();
        Changes changes(plan, hops.size());
        auto foresight = plan.join() ? std::optional<Foresight>(std::in_place, deployment, stage, hops) : std::nullopt;
        for (Epoch epoch = stage.from; epoch <= stage.to; epoch = epoch.next()) {
            if (keepGoing && !keepGoing(static_cast<double>((epoch - deployment.firstEpoch()).count()) /
                                        static_cast<double>(deployment.epochs().count())))
                return std::nullopt;
            if (foresight)
                foresight->prepareFor(epoch);
            deployment.read(epoch, sensed, readings);
            for (const NodeIndex node : nodeIndices(hops.size())) {
                const RowView reading = readings[node];
                const Sides passed = hops[node] == noPath || reading.empty() ? Sides() : plan.sidesOf(reading);
                Sides needed;
                Epoch complete = noEpoch;
                for (const Side side : plan.sides()) {
                    const Epoch first = !passed.has(side) ? noEpoch
                                        : foresight       ? foresight->firstRow(side, reading)
                                                          : epoch;
                    needed.add(first == noEpoch ? Sides() : Sides::only(side));
                    complete = std::min(complete, first);
                }
                if (!needed.none())
                    rings.add(node, epoch, complete + setup.scenario.query.deadline,
                              changes.bitsIn(node, reading, needed));
            }
            rings.endEpoch(epoch);
        }
    }
    return rings.frames(8 * static_cast<double>(setup.scenario.radio.payload));
}

} // namespace motelens
