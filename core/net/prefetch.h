#pragma once

#include <cstddef>

namespace motelens {

/// Starts fetching memory that an event will soon need. A large network's nodes do not fit the cache, and without this
/// most of its run is spent waiting for them.
inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __GNUC__
    constexpr std::size_t cacheLine = 64;
    for (std::size_t offset = 0; offset < bytes; offset += cacheLine)
        __builtin_prefetch(static_cast<const char*>(start) + offset);
#endif
}

template <class Object>
void prefetch(const Object& object) {
    prefetch(&object, sizeof(Object));
}

} // namespace motelens
