#pragma once

#include "strategies/auto/dimension.h"

#include <memory>

namespace motelens::adaptive {

/// A reading that has reached the sink.
struct Seen {
    NodeId id{};
    Sides sides;
    Epoch epoch;
    PerSide<Point> points{};
};

/// What one wave brought.
struct Haul {
    Epoch last;
    Epochs epochs;
    std::vector<Seen> readings;
};

/// The latest waves in which nodes sent all that can join, oldest first. A haul never changes, so checkpoints share it.
struct Sample : std::vector<std::shared_ptr<const Haul>> {
    Epochs epochs() const { return empty() ? Epochs() : back()->last - front()->last + front()->epochs; }
};

} // namespace motelens::adaptive
