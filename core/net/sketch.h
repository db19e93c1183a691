#pragma once

#include "model/ids.h"

#include <string>
#include <string_view>

namespace motelens {

/// What programs ask to have drawn over the network, in named layers that the user can turn on and off.
struct Sketch {
    enum class Style : std::uint8_t {
        /// A line through the nodes, in order.
        Path,
        /// The same with dashes.
        DashedPath,
        /// A ring round each node.
        Ring,
        /// One outline round all the nodes.
        Outline,
        /// The text, beside the first node.
        Tag,
        /// The nodes themselves are drawn pale.
        Pale,
    };

    struct Layer {
        std::string_view name;
        /// Its place among the theme's series colours.
        std::uint8_t colour = 0;
        bool shownAtFirst = true;
    };

    struct Shape {
        /// Outlives the sketch.
        const Layer* layer;
        Style style;
        std::vector<NodeIndex> nodes;
        std::string text;
    };

    std::vector<Shape> shapes;
};

} // namespace motelens
