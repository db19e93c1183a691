#pragma once

#include "model/ids.h"
#include "net/bytes.h"

// GCC 12 wrongly sees an over-read where one of these is moved.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overread"
#endif
#include <boost/container/small_vector.hpp>
#include <utility>

namespace motelens {

/// A path vector: each node is a neighbour of the next.
using PathVector = boost::container::small_vector<NodeIndex, 6>;

inline void writeNode(ByteWriter& out, NodeIndex node) {
    out.count(raw(node));
}

inline NodeIndex readNode(ByteReader& in) {
    return NodeIndex{static_cast<std::uint32_t>(in.count())};
}

void writePath(ByteWriter& out, const PathVector& path);
PathVector readPath(ByteReader& in);

/// Paths that start alike have their common hops written once. They should be sorted.
void writePaths(ByteWriter& out, std::span<const PathVector> paths);
void readPaths(ByteReader& in, std::vector<PathVector>& paths);

PathVector withoutLoops(const PathVector& path);
PathVector reversed(PathVector path);

/// On a mote, an address takes two bytes.
inline constexpr std::size_t addressBytes = 2;

} // namespace motelens
