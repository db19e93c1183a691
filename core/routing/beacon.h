#pragma once

#include "net/message.h"

#include <optional>

namespace motelens {

/// A way to the sink.
struct Route {
    std::uint32_t depth = 0;
    /// Expected transmissions, in sixteenths.
    std::uint64_t cost = 0;

    bool operator==(const Route&) const = default;
};

/// What a node says of itself: to build the tree, as a heartbeat, to ask for a parent or for queries that it missed.
struct Beacon {
    /// Nothing from a node that is looking for a parent.
    std::optional<Route> route;
    NodeIndex parent = noNode;
    /// How many of the sink's bulletins it has.
    std::uint64_t version = 0;
    /// The first bulletin, where that spreads with the tree.
    ByteView bulletin;

    Bytes encode() const {
        Bytes bytes;
        ByteWriter out(bytes);
        out.count(version);
        if (route) {
            out.count(route->depth);
            out.count(route->cost);
            out.count(raw(parent) + 1U);
            out.append(bulletin);
        }
        return bytes;
    }

    static Beacon decode(ByteView bytes) {
        ByteReader in(bytes);
        Beacon beacon{.version = in.count()};
        if (!in.done()) {
            beacon.route = Route{static_cast<std::uint32_t>(in.count()), in.count()};
            beacon.parent = NodeIndex{static_cast<std::uint32_t>(in.count() - 1)};
            beacon.bulletin = in.rest();
        }
        return beacon;
    }
};

} // namespace motelens
