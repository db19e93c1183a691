#pragma once

#include "routing/gpsr.h"
#include "strategies/substrate/query.h"

namespace motelens::substrate {

/// What a node has agreed to do for one partner, or under a geographic hash for one home.
struct Pairing {
    enum class Role : std::uint8_t {
        /// Known of, with nothing agreed.
        Undecided,
        Sends,
        Joins,
    };

    NodeIndex partner{};
    /// This node's own side.
    Side side{};
    Role role = Role::Undecided;
    /// From this node to the partner.
    PathVector path;
    /// For a home, in place of a path.
    std::optional<Spot> spot;
    /// An instrument, at a target: the path vectors by which the partner's search came.
    std::vector<PathVector> found;
};

/// A node's pairs, and the sides on which it has some that are joined at the sink.
struct Pairs {
    /// More than a mote could keep. With more than this, the whole query is joined at the sink.
    static constexpr std::size_t mostPartners = 256;

    std::vector<Pairing> agreed;
    Sides shipped;
    /// Whether it is a pair with itself.
    bool joinsInPlace = false;
    /// For the summary: the pairs that this node's search found, and those that it had no room for.
    std::uint64_t begun = 0;
    std::uint64_t unfit = 0;
    /// The pairs that it joins as the home of their key.
    std::uint64_t homed = 0;

    Pairing* find(NodeIndex partner, Side side);
    Pairing& findOrAdd(NodeIndex partner, Side side);
    /// Takes the role if the node's memory allows.
    bool tryRole(const Query& query, Pairing& pairing, Pairing::Role role, PathVector path);
    /// Has the sink join the pairs for which `which` holds.
    void leaveToSink(const std::function<bool(const Pairing&)>& which);

    std::size_t memory() const;
};

/// A message that carries its whole path, from its writer to its addressee.
struct Letter {
    Topic topic{};
    std::uint8_t round = 0;
    PathVector path;
    Bytes body;

    Bytes encode() const;
    static Letter decode(Topic topic, ByteReader& in);
};

} // namespace motelens::substrate
