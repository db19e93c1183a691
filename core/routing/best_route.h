#pragma once

#include "model/units.h"
#include "routing/branching.h"

namespace motelens {

/// Names one attempt of one node's search.
struct SearchId {
    NodeIndex initiator{};
    /// Tells it from that node's other attempts, now and in earlier rounds.
    std::uint8_t serial = 0;

    bool operator==(const SearchId&) const = default;
};

struct Search {
    SearchId id;
    /// Whether it keeps to the first tree.
    bool narrow = false;
    /// Which of its sender's sendings of this search it is.
    std::uint8_t sending = 0;
    std::vector<Lead> recipients;
    /// The initiator's static values.
    Bytes wanted;
    /// The nodes after the initiator, already written, since only a target reads them.
    Bytes trail;

    Bytes encode() const;
    static Search decode(ByteView bytes);
    /// From the initiator to the last sender.
    PathVector path() const;
};

/// Says that a recipient, and all that it passed the search on to, are done.
struct Echo {
    SearchId id;
    std::uint8_t sending = 0;
    std::uint64_t targets = 0;

    Bytes encode() const;
    static Echo decode(ByteView bytes);
};

/// One node's part in BestRoute. It finds every target whose summaries reach the root of the first tree, in any order
/// of delivery, and the initiator learns when it has.
class BestRoute {
public:
    struct Reaction {
        /// False for a message that it has had before.
        bool isNew = true;
        std::optional<Search> onward;
        /// With its addressee, which is `noNode` if this node began the search.
        std::optional<std::pair<NodeIndex, Echo>> echo;
    };

    struct Arrival {
        NodeIndex self{};
        /// `noNode` at the initiator.
        NodeIndex sender = noNode;
        Trees climbs;
        bool isTarget = false;
        /// Whether no other node can be one.
        bool isOnlyTarget = false;
        /// When the search can be forgotten.
        Time expires = never;
    };

    Reaction onSearch(std::span<const Branching> forest, Search search, const Probe& probe, const Arrival& arrival);
    Reaction onEcho(NodeIndex sender, const Echo& echo);
    void forgetBefore(Time now);
    std::size_t memory() const;

private:
    /// One arrival of a search, and who has yet to echo what was sent on from it.
    struct Sending {
        NodeIndex sender;
        std::uint8_t sendersSending;
        std::uint64_t targets;
        PathVector awaited;
        bool wentOn = false;
    };

    struct Visit {
        SearchId id;
        Time expires;
        VisitRule rule;
        boost::container::small_vector<Sending, 1> sendings;
    };

    std::vector<Visit> visits_;
};

} // namespace motelens
