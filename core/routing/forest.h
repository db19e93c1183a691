#pragma once

#include "routing/branching.h"
#include "routing/neighbourhood.h"
#include "routing/tree.h"

namespace motelens {

/// One node's part in building the substrate's trees, and in keeping their summaries true.
///
/// The first tree is the one that carries the answer. Each further root is the node that is furthest from the roots so
/// far. A node is *certified* once the sink has told it, by way of its ancestors, that the summaries up there cover it.
class Forest {
public:
    /// `blank` is an empty summary.
    void begin(const Round& round, std::size_t trees, const SubtreeSummary& blank);
    /// The node's own share of each summary.
    void setOwn(const Post& post, const Round& round, SubtreeSummary own);
    /// Keeps the first tree as the node's routing tree is.
    void follow(const Post& post, const Round& round, const Tree& tree);

    Time nextTime() const { return next_; }
    void onTime(const Post& post, const Round& round, const Tree& tree);
    void onMessage(const Post& post, const Round& round, const Neighbourhood& neighbours, NodeIndex sender, Topic topic,
                   ByteReader& in);
    void onSummary(const Post& post, const Round& round, NodeIndex sender, ByteView message);
    /// The neighbour has stopped answering.
    void drop(const Post& post, const Round& round, NodeIndex node);

    std::span<const Branching> trees() const { return trees_; }
    bool isCertified() const { return certified_; }
    /// For a planar summary: the rectangle round all of the network's targets, once it is certified.
    const Box& wholeBox() const { return wholeBox_; }
    std::size_t memory() const { return memory_; }

private:
    /// The deepest node of a subtree, by the sum of its depths.
    struct Score {
        std::uint64_t depths = 0;
        NodeIndex node = noNode;

        bool beats(const Score& other) const { return std::pair(depths, other.node) > std::pair(other.depths, node); }
    };

    struct Offer {
        NodeIndex node;
        std::uint32_t depth;
        /// As far as their beacons have been overheard.
        std::uint32_t children = 0;
    };

    /// What goes with a child's summary.
    struct Report {
        NodeIndex child;
        Score score;
        std::uint8_t version;
        /// The first of this node's own summaries that covers it.
        std::uint8_t coveredFrom;
    };

    struct Growth {
        std::vector<Offer> offers;
        std::vector<Report> reports;
        std::optional<SubtreeSummary> told;
        std::uint8_t version = 0;
        std::uint8_t beaconsSent = 0;
        Time beaconAt = never;
        Time summaryAt = never;
        Time crownAt = never;
    };

    void plan(Time& timer, Time at) { next_ = std::min(next_, timer = at); }
    const Offer* bestOffer(std::size_t tree) const;
    void sendBeacon(const Post& post, const Round& round, std::size_t tree);
    void noteChange(const Post& post, const Round& round, std::size_t tree);
    void sendSummary(const Post& post, const Round& round, std::size_t tree);
    void setParent(const Post& post, const Round& round, std::size_t tree, NodeIndex parent);
    void removeChild(std::size_t tree, NodeIndex child);
    SubtreeSummary summaryOf(std::size_t tree) const;
    Score scoreOf(NodeIndex self, std::size_t tree) const;
    void crown(const Post& post, const Round& round, std::size_t tree);
    void certify(const Post& post, const Round& round, std::uint8_t version);

    std::vector<Branching> trees_;
    std::vector<Growth> growth_;
    SubtreeSummary blank_;
    SubtreeSummary own_;
    Time joinAt_ = never;
    /// No timer of any tree is sooner.
    Time next_ = never;
    bool certified_ = false;
    Box wholeBox_;
    std::size_t memory_ = 0;
};

} // namespace motelens
