#pragma once

#include "model/ids.h"
#include "model/units.h"

#include <boost/container/small_vector.hpp>

#include <optional>

namespace motelens {

/// A reading that a row was made from. With no node, it stands for all of that epoch's input to a group.
struct Origin {
    Epoch epoch;
    std::optional<NodeId> node;

    auto operator<=>(const Origin&) const = default;
};

using Origins = boost::container::small_vector<Origin, 2>;

} // namespace motelens
