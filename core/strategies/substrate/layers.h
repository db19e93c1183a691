#pragma once

#include "net/sketch.h"

#include <array>

namespace motelens::substrate::layers {

inline constexpr std::array<Sketch::Layer, 4> treeLayers{
    {{"tree 2", 1, false}, {"tree 3", 2, false}, {"tree 4", 3, false}, {"tree 5", 5, false}}};
inline constexpr Sketch::Layer roots{"roots", 6};
inline constexpr Sketch::Layer joinPaths{"join path", 4};
inline constexpr Sketch::Layer joinPoints{"join point", 3};
inline constexpr Sketch::Layer searchPaths{"before shortcutting", 1, false};
inline constexpr Sketch::Layer shortestPaths{"shortest", 2};
inline constexpr Sketch::Layer mendedPaths{"mended path", 5};
inline constexpr Sketch::Layer homeLines{"to its home", 7};

} // namespace motelens::substrate::layers
