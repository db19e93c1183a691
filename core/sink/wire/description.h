#pragma once

#include "run/setup.h"

namespace motelens::sink::wire {

/// What a network tells a host of itself: all that its motes were programmed with, and where they are.
struct Description {
    /// The header has two bytes for an address, and the highest is for broadcasts.
    static constexpr NodeId highestId{0xfffe};

    std::shared_ptr<const MoteConfig> config;
    /// Has no links.
    Topology topology;
    Epochs epochs;
    std::optional<double> memory;
    /// For a host that has none of its own.
    std::string query;
    TpsjSettings tpsj;

    static Description of(const Setup& setup);
    Bytes encode() const;
    /// Throws MalformedMessage.
    static Description decode(ByteView bytes);

    /// How the sink's own readings travel: whole.
    TupleFormat readingFormat() const;
};

} // namespace motelens::sink::wire
