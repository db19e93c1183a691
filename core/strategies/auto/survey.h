#pragma once

#include "net/bits.h"
#include "routing/tree.h"

#include <vector>

namespace motelens::adaptive {

/// What a node tells the sink of itself, for a trunk.
struct Site {
    NodeIndex node{};
    /// That it has a reading to send in an epoch. It is sent in eighths, rounded up.
    double chance = 0;
    /// Whether it has heard more neighbours than it may remember.
    bool isCrowded = false;
    /// Its parent, then its other neighbours nearer the sink, and those as near that have a lower address.
    std::vector<NodeIndex> links;

    bool operator==(const Site&) const = default;
};

/// The sites of a subtree.
struct Survey {
    std::vector<Site> sites;

    Bytes encode(std::size_t nodeCount) const;
    /// Adds another's sites. Throws MalformedMessage.
    void append(ByteView encoded, std::size_t nodeCount);
};

/// The node must have a parent.
Site siteOf(const Port& port, const Tree& tree, double chance);

} // namespace motelens::adaptive
