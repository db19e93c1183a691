#pragma once

#include "net/dense_format.h"
#include "net/port.h"
#include "strategies/auto/fanout.h"

#include <set>
#include <unordered_map>

namespace motelens::adaptive {

/// What the radio takes to send, and to receive.
struct Prices {
    struct Price {
        Joules frame;
        Joules byte;

        Joules of(double frames, double bytes) const { return frame * frames + byte * bytes; }
    };

    Price sending;
    Price hearing;

    static Prices of(const Scenario& scenario);
};

/// For one epoch, unless it is said to be a sum.
struct Cost {
    double frames = 0;
    /// Of the node that sends most.
    double busiest = 0;
    Joules energy;
    /// Of the node that uses most.
    Joules drain;

    double by(Objective objective) const;
    void add(const Cost& rate, double times);
};

/// The traffic of some epochs, node by node.
struct Load {
    struct Share {
        double frames = 0;
        Joules energy;
    };

    Load() = default;
    explicit Load(std::size_t nodeCount, double length = 0) : nodes(nodeCount), epochs(length) {}
    void scale(double factor);
    void add(const Load& rate, double times);

    PerNode<Share> nodes;
    /// Each relay sends these.
    double bulletinFrames = 0;
    double bulletinBytes = 0;
    /// Of the nodes' frames, those of aimed calls.
    double aimedFrames = 0;
    double epochs = 0;
};

/// The network as far as its nodes have introduced themselves, and what traffic costs in it.
class CostModel {
public:
    CostModel(const MoteConfig& config, const Prices& prices);

    void learn(const Introduction& node);
    void link(NodeIndex a, NodeIndex b);
    /// From a dense message, how many readings fit one.
    void learnPacking(std::size_t readings, double bits);
    /// For tuples of a known size, and for dense ones until some have come. They share messages of up to `room` bytes.
    void assumePacking(double bitsEach, double headerBits, std::size_t room);
    /// `relays` counts the nodes that pass bulletins on.
    void setRoot(NodeIndex sink, double relays) {
        sink_ = sink;
        relays_ = relays;
    }
    NodeIndex sink() const { return sink_; }
    double relays() const { return relays_; }

    /// `noNode` for the sink and for those that it has not heard of.
    NodeIndex nodeWith(NodeId id) const;
    std::span<const NodeIndex> neighboursOf(NodeIndex node) const;
    NodeIndex parentOf(NodeIndex node) const { return parents_[node]; }
    /// Nothing for the sink, and where part of the way is unknown.
    std::optional<std::uint32_t> depthOf(NodeIndex node) const;
    Load emptyLoad() const { return Load(parents_.size()); }

    /// A reading from each of these, merged on the way up.
    void addWave(std::span<const NodeIndex> origins, Load& load);
    /// For an epoch, with a chance of `rate` that there is a reading and a wave every `hold` epochs.
    void addFanout(const Fanout& fanout, bool broadcasts, double rate, Epochs hold, Load& load) const;
    /// For one hop of the same.
    double parcelFrames(double rate, Epochs hold) const;
    /// What nodes that broadcast add to the load, so as never to be silent for longer than that.
    void addSigns(const std::set<NodeIndex>& broadcasters, Epochs longestSilence, Load& load) const;
    /// Each message may begin with `routeBytes`.
    double framesFor(std::size_t readings, std::size_t routeBytes = 0) const;
    double framesOfMessage(double bytes) const;
    void addMessage(NodeIndex from, NodeIndex to, double bytes, Load& load) const;
    /// For each relay.
    double bulletinFrames(std::size_t bytes) const;
    void addBulletin(std::size_t bytes, Load& load) const;
    Cost rateOf(const Load& load) const;

private:
    /// `to` may be everyone.
    void addFrames(NodeIndex from, NodeIndex to, double frames, double readings, Load& load) const;
    void charge(NodeIndex from, NodeIndex to, double frames, double bytes, Load& load) const;

    double readingBits() const { return packedBits_ / packedReadings_; }

    Prices prices_;
    std::size_t payload_;
    PerNode<NodeIndex> parents_;
    /// Only for nodes whose id is not their address.
    std::unordered_map<NodeId, NodeIndex> addresses_;
    std::vector<bool> idIsAddress_;
    std::unordered_map<NodeIndex, std::vector<NodeIndex>> links_;
    NodeIndex sink_ = noNode;
    double relays_ = 1;
    double packedBits_ = 1;
    double packedReadings_ = 1;
    double headerBits_ = 0;
    std::size_t room_ = 0;
    /// For `addWave`: one more than the readings that pass each node, or 0.
    PerNode<std::uint32_t> passing_;
};

} // namespace motelens::adaptive
