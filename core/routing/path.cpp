#include "routing/path.h"

#include <algorithm>

namespace motelens {

void writePath(ByteWriter& out, const PathVector& path) {
    out.count(path.size());
    for (const NodeIndex node : path)
        writeNode(out, node);
}

PathVector readPath(ByteReader& in) {
    PathVector path;
    for (const std::uint64_t length = in.count(); path.size() < length;)
        path.push_back(readNode(in));
    return path;
}

void writePaths(ByteWriter& out, std::span<const PathVector> paths) {
    const PathVector* before = nullptr;
    for (const PathVector& path : paths) {
        const auto own = before ? std::ranges::mismatch(path, *before).in1 : path.begin();
        if (before)
            out.count(static_cast<std::uint64_t>(own - path.begin()));
        out.count(static_cast<std::uint64_t>(path.end() - own) * 2 + (&path == &paths.back() ? 0 : 1));
        std::for_each(own, path.end(), [&](NodeIndex node) { writeNode(out, node); });
        before = &path;
    }
}

void readPaths(ByteReader& in, std::vector<PathVector>& paths) {
    paths.clear();
    for (bool more = true; more;) {
        PathVector path = paths.empty() ? PathVector() : paths.back();
        path.resize(paths.empty() ? 0 : std::min<std::size_t>(in.count(), path.size()));
        const std::uint64_t code = in.count();
        for (std::uint64_t left = code / 2; left > 0; --left)
            path.push_back(readNode(in));
        more = code % 2 == 1;
        paths.push_back(std::move(path));
    }
}

PathVector withoutLoops(const PathVector& path) {
    PathVector plain;
    for (const NodeIndex node : path) {
        plain.erase(std::ranges::find(plain, node), plain.end());
        plain.push_back(node);
    }
    return plain;
}

PathVector reversed(PathVector path) {
    std::ranges::reverse(path);
    return path;
}

} // namespace motelens
