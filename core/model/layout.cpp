#include "model/layout.h"

#include "model/connectivity.h"
#include "model/encoding.h"
#include "model/random.h"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>

namespace motelens {
namespace {

constexpr Eigen::Index mostPivots = 50;
constexpr int refinements = 60;

/// Measured tables list nearly every pair, however faint; each node's best links say more about who is near it.
Links strongest(const Links& links) {
    constexpr std::size_t perNode = 6;
    std::vector<DirectedLink> kept;
    for (const NodeIndex from : nodeIndices(links.nodeCount())) {
        std::vector<Link> own(links.from(from).begin(), links.from(from).end());
        const auto strength = [](const Link& link) { return std::pair(link.delivery, link.signal); };
        std::ranges::sort(own, std::greater(), strength);
        for (const Link& link : own) {
            if (strength(link) >= strength(own[std::min(perNode, own.size()) - 1]))
                kept.push_back({from, link});
        }
    }
    return {links.nodeCount(), kept};
}

struct Pivots {
    std::vector<Eigen::Index> nodes;
    /// Hops from each pivot (a column) to each node (a row).
    Eigen::MatrixXf hops;
};

/// Each pivot is the node farthest from those before it. Separate parts count as a little beyond the farthest node.
Pivots choosePivots(const Links& links) {
    const Connectivity graph = Connectivity::ignoringDirection(links);
    const auto count = static_cast<Eigen::Index>(links.nodeCount());
    Pivots pivots{{}, Eigen::MatrixXf(count, std::min(count, mostPivots))};
    Eigen::VectorXf nearest = Eigen::VectorXf::Constant(count, std::numeric_limits<float>::max());
    for (Eigen::Index column = 0; column < pivots.hops.cols(); ++column) {
        nearest.maxCoeff(&pivots.nodes.emplace_back());
        const auto hops = graph.hopsFrom(NodeIndex{static_cast<std::uint32_t>(pivots.nodes.back())});
        for (const NodeIndex node : nodeIndices(hops.size()))
            pivots.hops(raw(node), column) = hops[node] == noPath ? -1.0F : static_cast<float>(hops[node]);
        const float apart = pivots.hops.leftCols(column + 1).maxCoeff() * 0.7F + 2;
        pivots.hops.col(column) = (pivots.hops.col(column).array() < 0).select(apart, pivots.hops.col(column));
        nearest = nearest.cwiseMin(pivots.hops.col(column));
    }
    return pivots;
}

/// Brandes and Pich's pivot MDS.
Eigen::MatrixX2f project(const Eigen::MatrixXf& hops) {
    Eigen::MatrixXf centred = hops.array().square();
    centred.rowwise() -= centred.colwise().mean().eval();
    centred.colwise() -= centred.rowwise().mean().eval();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(centred.transpose() * centred);
    Eigen::MatrixX2f points = centred * solver.eigenvectors().rightCols(2).rowwise().reverse();
    return points * (hops.maxCoeff() / 2 / std::max(points.cwiseAbs().maxCoeff(), 1e-6F));
}

/// Stress majorisation against neighbours and pivots, which also parts nodes that the projection put together.
void refine(Eigen::MatrixX2f& points, const Links& links, const Pivots& pivots) {
    const float pivotWeight = std::sqrt(static_cast<float>(points.rows()) / static_cast<float>(pivots.nodes.size()));
    for (int round = 0; round < refinements; ++round) {
        Eigen::MatrixX2f pull = Eigen::MatrixX2f::Zero(points.rows(), 2);
        Eigen::VectorXf weights = Eigen::VectorXf::Zero(points.rows());
        const auto hold = [&](Eigen::Index node, Eigen::Index other, float length, float weight) {
            pull.row(node) +=
                weight * (points.row(other) + length * (points.row(node) - points.row(other)).normalized());
            weights(node) += weight;
        };
        for (const NodeIndex from : nodeIndices(links.nodeCount())) {
            for (const Link& link : links.from(from)) {
                if (link.usable()) {
                    hold(raw(from), raw(link.to), 1, 0.5F);
                    hold(raw(link.to), raw(from), 1, 0.5F);
                }
            }
            for (Eigen::Index column = 0; column < pivots.hops.cols(); ++column) {
                if (const float length = pivots.hops(raw(from), column); length > 0)
                    hold(raw(from), pivots.nodes[static_cast<std::size_t>(column)], length,
                         pivotWeight / (length * length));
            }
        }
        points = (points + (pull.array().colwise() / weights.array()).matrix()) / 2;
    }
}

} // namespace

PerNode<Position> layOut(const Links& links, Metres linkLength) {
    PerNode<Position> positions(links.nodeCount());
    if (positions.size() < 2)
        return positions;
    const Links near = strongest(links);
    const Pivots pivots = choosePivots(near);
    Eigen::MatrixX2f points = project(pivots.hops);
    Random random(0, Stream::Layout);
    for (float& coordinate : points.reshaped())
        coordinate += static_cast<float>(random.unit()) / 5;
    refine(points, near, pivots);
    points.rowwise() -= points.colwise().minCoeff().eval();
    for (const NodeIndex node : nodeIndices(positions.size()))
        positions[node] = {roundedTo(points(raw(node), 0) * linkLength.count(), 0.01),
                           roundedTo(points(raw(node), 1) * linkLength.count(), 0.01)};
    return positions;
}

} // namespace motelens
