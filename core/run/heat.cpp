#include "run/heat.h"

#include "run/sketches.h"
#include "run/summary.h"
#include "strategies/substrate/layers.h"

#include <Eigen/Core>
#include <fmt/format.h>

namespace motelens {
namespace {

constexpr float noValue = std::numeric_limits<float>::quiet_NaN();

double totalOf(Measure measure, const World& world, NodeIndex node) {
    const NodeCounters& counters = world.network().counters[node];
    switch (measure) {
    case Measure::Sent:
        return static_cast<double>(counters.sent);
    case Measure::Received:
        return static_cast<double>(counters.received);
    case Measure::Dropped:
        return static_cast<double>(counters.dropped);
    case Measure::Missed:
        return static_cast<double>(counters.missed);
    case Measure::Energy:
        return world.energy().used(counters).total().count();
    case Measure::Battery:
        return 100 * reportOn(world, node).batteryLeft.count() / world.battery(node).count();
    default:
        const auto depth = world.program(node) ? world.program(node)->status().depth : std::nullopt;
        return depth ? *depth : null;
    }
}

void countPaths(const World& world, PerNode<Value>& values) {
    const Sketch sketch = sketchOf(world);
    for (const Sketch::Shape& shape : sketch.shapes) {
        for (const NodeIndex node :
             std::span(shape.nodes).first(shape.layer == &substrate::layers::joinPaths ? shape.nodes.size() : 0))
            ++values[node];
    }
}

/// Blurs along one axis of a grid.
Eigen::MatrixXf gaussian(int size, double widthInCells) {
    return Eigen::MatrixXf::NullaryExpr(size, size, [=](Eigen::Index a, Eigen::Index b) {
        const double apart = static_cast<double>(a - b) / widthInCells;
        return std::abs(apart) > 6 ? 0.0F : static_cast<float>(std::exp(-apart * apart / 2));
    });
}

} // namespace

std::string heatTitle(Measure measure) {
    if (measure == Measure::Paths)
        return "Join paths through the node";
    const char* unit = measure == Measure::Energy    ? " (J)"
                       : measure == Measure::Battery ? " (%)"
                       : measure == Measure::Depth   ? " (hops)"
                                                     : "";
    return std::string(measureTitles.at(raw(measure))) + unit;
}

PerNode<Value> heatOfNodes(Measure measure, const Simulation& now, const Simulation* before) {
    const Topology& topology = now.setup().topology();
    PerNode<Value> values(topology.size());
    if (measure == Measure::Paths) {
        countPaths(now.world(), values);
        return values;
    }
    for (const NodeIndex node : topology.nodes.indices()) {
        const double earlier = before ? totalOf(measure, before->world(), node) : 0;
        values[node] = std::max(totalOf(measure, now.world(), node) - earlier, 0.0);
    }
    if (measure == Measure::Energy || measure == Measure::Battery)
        values[topology.sink] = null;
    return values;
}

const Simulation* HeatMeter::simulationBefore(History& history, Epoch epoch) {
    constexpr Epochs worthRunningOn{50};
    const Moment target{epoch.previous(), Moment::end};
    if (!trailing_ || trailing_->moment() > target || target.epoch - trailing_->world().epoch() > worthRunningOn ||
        &trailing_->setup() != &history.setup())
        trailing_ = history.copyAt(target.epoch);
    for (Recipient nobody; trailing_->moment() < target;)
        trailing_->runEpoch(nobody);
    return &*trailing_;
}

void HeatMeter::averageSensor(const Deployment& deployment, ColumnIndex column, Epoch from, Epoch to,
                              PerNode<float>& values) {
    const Epoch end = to.next();
    const auto apart = [](Epoch a, Epoch b) { return std::abs((a - b).count()); };
    if (!sensor_ || sensor_->column != column ||
        apart(from, sensor_->from) + apart(end, sensor_->end) >= apart(from, end))
        sensor_ = SensorSums{column, from, from, PerNode<double>(values.size()), PerNode<std::int64_t>(values.size())};
    SensorSums& sums = *sensor_;
    const auto moveEdge = [&](Epoch& edge, Epoch target, int signForwards) {
        const int sign = target > edge ? signForwards : -signForwards;
        for (Epoch epoch = std::min(edge, target); epoch < std::max(edge, target); epoch = epoch.next()) {
            deployment.read(epoch, {&column, 1}, sums.readings);
            for (const NodeIndex node : nodeIndices(values.size())) {
                if (const RowView reading = sums.readings[node]; !reading.empty() && !isNull(reading[raw(column)])) {
                    sums.sums[node] += sign * reading[raw(column)];
                    sums.counts[node] += sign;
                }
            }
        }
        edge = target;
    };
    moveEdge(sums.end, end, 1);
    moveEdge(sums.from, from, -1);
    for (const NodeIndex node : nodeIndices(values.size()))
        values[node] = sums.counts[node] == 0
                           ? noValue
                           : static_cast<float>(sums.sums[node] / static_cast<double>(sums.counts[node]));
}

Heat HeatMeter::measure(History& history, const HeatChoice& choice) {
    const Deployment& deployment = *history.setup().deployment;
    const Topology& topology = deployment.topology();
    const World& world = history.simulation().world();
    const auto column = deployment.schema().find(choice.sensor);
    const bool isSensor = choice.measure == Measure::Sensor;
    if (choice.measure == Measure::None ||
        (isSensor && (!column || deployment.schema()[*column].kind != Column::Kind::Sensed)))
        return {};

    Heat heat{PerNode<float>(topology.size())};
    const Epoch now = std::clamp(world.epoch(), deployment.firstEpoch(),
                                 isSensor ? deployment.lastEpoch() : std::max(world.epoch(), deployment.firstEpoch()));
    const Epoch from =
        choice.last ? std::max(now.next() - *choice.last, deployment.firstEpoch()) : deployment.firstEpoch();
    const bool isTotal = choice.measure <= Measure::Energy;
    const std::string span = !choice.last                ? "so far"
                             : *choice.last == Epochs(1) ? "this epoch"
                                                         : fmt::format("last {} epochs", choice.last->count());
    if (isSensor) {
        const Column& sensor = deployment.schema()[*column];
        heat.title = fmt::format("{}{}, {}{}", sensor.name, sensor.unit.empty() ? "" : " (" + sensor.unit + ')',
                                 choice.last == Epochs(1) ? "" : "mean of ", span);
        averageSensor(deployment, *column, from, now, heat.values);
    } else {
        heat.title = heatTitle(choice.measure) + (isTotal ? ", " + span : "");
        const Simulation* before = isTotal && choice.last ? simulationBefore(history, from) : nullptr;
        std::ranges::transform(heatOfNodes(choice.measure, history.simulation(), before), heat.values.begin(),
                               [](Value value) { return static_cast<float>(value); });
    }
    setRange(heat, choice.measure < Measure::Energy);
    if (choice.surface)
        heat.surface = interpolate(topology.nodes, heat.values);
    return heat;
}

void setRange(Heat& heat, bool fromZero) {
    heat.least = heat.greatest = fromZero ? 0 : noValue;
    for (const float value : heat.values) {
        heat.least = value >= heat.least || std::isnan(value) ? heat.least : value;
        heat.greatest = value <= heat.greatest || std::isnan(value) ? heat.greatest : value;
    }
    if (std::isnan(heat.least))
        heat.least = heat.greatest = 0;
}

Heat difference(const Heat& a, const Heat& b, const Nodes& nodes) {
    if (a.values.empty())
        return {};
    Heat heat{.values = a.values, .title = a.title + ": difference", .diverging = true};
    std::ranges::transform(a.values, b.values, heat.values.begin(), std::minus());
    setRange(heat, true);
    heat.greatest = std::max(heat.greatest, -heat.least);
    heat.least = -heat.greatest;
    if (a.surface)
        heat.surface = interpolate(nodes, heat.values);
    return heat;
}

/// A Gaussian-weighted mean, as wide as the nodes are apart: values and weights are put on a grid and blurred alike.
Surface interpolate(const Nodes& nodes, const PerNode<float>& values) {
    constexpr double cellsAcross = 200;
    Extent extent = Extent::of(nodes.positions);
    const double longer = std::max({extent.width(), extent.height(), 1e-3});
    const auto count = static_cast<double>(nodes.size());
    const double spacing = std::max(std::sqrt(extent.width() * extent.height() / count), longer / count);
    const double cell = (longer + 3 * spacing) / cellsAcross;
    extent.least = {extent.least.x - 1.5 * spacing, extent.least.y - 1.5 * spacing};
    Surface surface{extent, static_cast<int>((extent.width() + 1.5 * spacing) / cell) + 1,
                    static_cast<int>((extent.height() + 1.5 * spacing) / cell) + 1};
    surface.extent.greatest = {extent.least.x + surface.columns * cell, extent.least.y + surface.rows * cell};

    Eigen::MatrixXf sums = Eigen::MatrixXf::Zero(surface.columns, surface.rows);
    Eigen::MatrixXf weights = sums;
    for (const NodeIndex node : nodes.indices()) {
        const auto column = static_cast<Eigen::Index>((nodes.positions[node].x - extent.least.x) / cell);
        const auto row = static_cast<Eigen::Index>((nodes.positions[node].y - extent.least.y) / cell);
        sums(column, row) += std::isnan(values[node]) ? 0 : values[node];
        weights(column, row) += std::isnan(values[node]) ? 0 : 1;
    }
    const double width = std::max(0.55 * spacing / cell, 0.7);
    const Eigen::MatrixXf across = gaussian(surface.columns, width);
    const Eigen::MatrixXf up = gaussian(surface.rows, width);
    const Eigen::ArrayXXf weight = across * weights * up;
    const Eigen::ArrayXXf mean = (weight > 0.04F).select((across * sums * up).array() / weight, noValue);
    surface.values.assign(mean.data(), mean.data() + mean.size());
    return surface;
}

} // namespace motelens
