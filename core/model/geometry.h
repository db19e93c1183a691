#pragma once

#include "model/ids.h"
#include "model/units.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace motelens {

/// In metres.
struct Position {
    double x = 0;
    double y = 0;
    double z = 0;

    bool operator==(const Position&) const = default;
};

/// Rounded to the nanometre, so that nodes two grid steps apart are exactly twice the spacing apart.
inline Metres distance(const Position& a, const Position& b) {
    const double dx = a.x - b.x;
    const double dy = a.y - b.y;
    const double dz = a.z - b.z;
    return Metres(std::rint(std::sqrt(dx * dx + dy * dy + dz * dz) * 1e9) / 1e9);
}

struct Extent {
    Position least;
    Position greatest;

    static Extent of(std::span<const Position> positions);
    Position centre() const { return {(least.x + greatest.x) / 2, (least.y + greatest.y) / 2}; }
    double width() const { return greatest.x - least.x; }
    double height() const { return greatest.y - least.y; }
};

/// Finds the nodes near a point without looking at the others.
class Vicinity {
public:
    /// Searches are quickest for a radius near `reach`.
    Vicinity(const PerNode<Position>& positions, Metres reach);

    /// Calls `visit(node, distance)` for each node within `radius`, in no set order.
    template <class Visit>
    void forEachWithin(const Position& centre, Metres radius, Visit visit) const {
        const double slack = radius.count() + 1e-9;
        const std::int64_t lastBand = bandOf(centre.y + slack);
        auto entry = entries_.begin();
        for (std::int64_t band = bandOf(centre.y - slack); band <= lastBand; ++band) {
            entry = std::lower_bound(entry, entries_.end(), Entry{band, {centre.x - slack}});
            if (entry == entries_.end())
                return;
            band = std::max(band, entry->band - 1);
            for (; entry != entries_.end() && entry->band == band && entry->at.x <= centre.x + slack; ++entry) {
                if (const Metres apart = distance(centre, entry->at); apart <= radius)
                    visit(entry->node, apart);
            }
        }
    }

private:
    struct Entry {
        std::int64_t band = 0;
        Position at;
        NodeIndex node{};

        bool operator<(const Entry& other) const { return band != other.band ? band < other.band : at.x < other.at.x; }
    };

    std::int64_t bandOf(double y) const { return static_cast<std::int64_t>(std::floor(y / bandHeight_)); }

    double bandHeight_;
    std::vector<Entry> entries_;
};

} // namespace motelens
