#include "model/placement.h"

#include "model/connectivity.h"
#include "model/input_limits.h"
#include "model/random.h"

#include <fmt/format.h>
#include <numbers>

namespace motelens {
namespace {

PerNode<Position> grid(std::int64_t rows, std::int64_t columns, Metres spacing) {
    const auto along = [&](std::int64_t steps) {
        return roundedTo(static_cast<double>(steps) * spacing.count(), 1e-6);
    };
    PerNode<Position> positions;
    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t across = 0; across < columns; ++across)
            positions.push_back({along(across), along(row)});
    }
    return positions;
}

/// Scatters nodes in the unit square and scales it so that the radio's range gives the mean degree. Redrawing the whole
/// network until it is connected would never end for a large one, so only the nodes that are cut off are drawn again.
class Scatter {
public:
    Scatter(const Scenario& scenario, bool clustered)
        : scenario_(scenario), random_(scenario.seed, Stream::Layout),
          points_(static_cast<std::size_t>(scenario.topology.nodes)) {
        const std::size_t count = points_.size();
        const auto wanted =
            static_cast<std::size_t>(std::lround(scenario.topology.degree * static_cast<double>(count) / 2));
        pairs_ = std::min(wanted, count * (count - 1) / 2);
        if (2 * pairs_ > limits::links)
            scenario.reject("topology.degree", fmt::format("the network would have over {} links", limits::links));
        for (std::int64_t cluster = 0; clustered && cluster < scenario.topology.clusters; ++cluster)
            centres_.push_back({random_.unit(), random_.unit()});
        std::ranges::generate(points_, [this] { return draw(); });
        radius_ = Metres(std::sqrt(scenario.topology.degree / (std::numbers::pi * static_cast<double>(count))));
    }

    PerNode<Position> connected() {
        constexpr int mostRounds = 200;
        for (int round = 0; round < mostRounds; ++round) {
            if (points_.size() == 1 || !moveStrays(linkNearestPairs()))
                return inMetres();
        }
        scenario_.reject("topology.degree", fmt::format("found no connected network of mean degree {}; raise it",
                                                        scenario_.topology.degree));
    }

private:
    struct Pair {
        Metres apart;
        NodeIndex a;
        NodeIndex b;
    };

    Position draw() {
        constexpr double shareBetweenClusters = 0.3;
        if (centres_.empty() || random_.chance(shareBetweenClusters))
            return {random_.unit(), random_.unit()};
        const Position& centre = centres_[random_.below(static_cast<std::uint32_t>(centres_.size()))];
        const double spread = 0.2 / std::sqrt(static_cast<double>(centres_.size()));
        return {centre.x + spread * random_.normal(), centre.y + spread * random_.normal()};
    }

    /// Also sets the radius half-way between the longest pair that is linked and the shortest that is not.
    Links linkNearestPairs() {
        std::vector<Pair> pairs;
        const std::size_t enough = std::min(pairs_ + 1, points_.size() * (points_.size() - 1) / 2);
        for (Metres reach = radius_ * 1.05; pairs.size() < enough; reach = reach * 1.3) {
            pairs.clear();
            const Vicinity vicinity(points_, reach);
            for (const NodeIndex a : nodeIndices(points_.size())) {
                vicinity.forEachWithin(points_[a], reach, [&](NodeIndex b, Metres apart) {
                    if (a < b)
                        pairs.push_back({apart, a, b});
                });
            }
        }
        const auto last = pairs.begin() + static_cast<std::ptrdiff_t>(pairs_ - 1);
        std::ranges::nth_element(pairs, last, {}, &Pair::apart);
        const auto next = std::ranges::min_element(last + 1, pairs.end(), {}, &Pair::apart);
        radius_ = next == pairs.end() ? last->apart * 1.01 : (last->apart + next->apart) * 0.5;
        std::vector<DirectedLink> links;
        for (auto pair = pairs.begin(); pair <= last; ++pair)
            links.push_back({pair->a, {pair->b}});
        return {points_.size(), links};
    }

    /// Draws the nodes outside the largest component again, each within range of it. False if there were none.
    bool moveStrays(const Links& links) {
        const PerNode<std::uint32_t> component = Connectivity::ignoringDirection(links).components();
        std::vector<std::size_t> sizes(points_.size());
        for (const std::uint32_t each : component)
            ++sizes[each];
        const auto largest = static_cast<std::uint32_t>(std::ranges::max_element(sizes) - sizes.begin());
        const Vicinity vicinity(points_, radius_);
        for (const NodeIndex node : nodeIndices(points_.size())) {
            constexpr int mostDraws = 8;
            bool joined = component[node] == largest;
            for (int attempt = 0; attempt < mostDraws && !joined; ++attempt) {
                points_[node] = draw();
                vicinity.forEachWithin(points_[node], radius_,
                                       [&](NodeIndex other, Metres) { joined |= component[other] == largest; });
            }
        }
        return sizes[largest] < points_.size();
    }

    /// Positions are whole centimetres, and so narrow on the air, unless only finer ones keep the network connected.
    PerNode<Position> inMetres() const {
        const Metres range = scenario_.radio.range;
        const double factor = range.count() / radius_.count();
        const Position origin = Extent::of(points_).least;
        for (double resolution : {1e-2, 1e-3, 1e-4, 1e-6}) {
            PerNode<Position> positions;
            for (const Position& point : points_)
                positions.push_back({roundedTo((point.x - origin.x) * factor, resolution),
                                     roundedTo((point.y - origin.y) * factor, resolution)});
            if (resolution < 1e-5 || (resolution * 100 <= range.count() && isConnected(positions, range)))
                return positions;
        }
        return {};
    }

    static bool isConnected(const PerNode<Position>& positions, Metres range) {
        std::vector<DirectedLink> links;
        const Vicinity vicinity(positions, range);
        for (const NodeIndex a : nodeIndices(positions.size())) {
            vicinity.forEachWithin(positions[a], range, [&](NodeIndex b, Metres) {
                if (a < b)
                    links.push_back({a, {b}});
            });
        }
        const auto hops = Connectivity::ignoringDirection({positions.size(), links}).hopsFrom(NodeIndex{0});
        return std::ranges::count(hops, noPath) == 0;
    }

    const Scenario& scenario_;
    Random random_;
    PerNode<Position> points_;
    std::vector<Position> centres_;
    std::size_t pairs_ = 0;
    Metres radius_;
};

} // namespace

Nodes placeNodes(const Scenario& scenario, TopologyKind kind) {
    const TopologySettings& settings = scenario.topology;
    Nodes nodes;
    if (kind == TopologyKind::Grid) {
        if (static_cast<std::size_t>(settings.rows * settings.columns) > limits::nodes)
            scenario.reject("topology.rows", fmt::format("a grid of {} by {} is over the limit of {} nodes",
                                                         settings.rows, settings.columns, limits::nodes));
        nodes.positions = grid(settings.rows, settings.columns, settings.spacing);
    } else if (kind == TopologyKind::Line) {
        nodes.positions = grid(1, settings.nodes, settings.spacing);
    } else {
        nodes.positions = Scatter(scenario, kind == TopologyKind::Clusters).connected();
    }
    for (const NodeIndex node : nodeIndices(nodes.positions.size()))
        nodes.ids.push_back(NodeId{raw(node)});
    return nodes;
}

} // namespace motelens
