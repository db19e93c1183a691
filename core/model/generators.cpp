#include "model/generators.h"

#include "model/random.h"

#include <Eigen/Core>
#include <fmt/format.h>
#include <numbers>

namespace motelens {
namespace {

using Fill = decltype(GeneratedAttribute::fill);
constexpr std::size_t generatedWidth = 2;
constexpr double mostSteps = 65'534;
constexpr double tau = 2 * std::numbers::pi;

Random streamFor(const Scenario& scenario, std::string_view attribute) {
    Random random(scenario.seed, Stream::Readings);
    for (const char c : lowered(attribute))
        random = random.fork(static_cast<unsigned char>(c));
    return random;
}

/// `value(draws, position, epoch)` is given a stream that is the node's own for that epoch.
template <class Compute>
Fill eachNode(Random random, Compute value) {
    return [=](Epoch epoch, const Nodes& nodes, PerNode<Value>& values) {
        const Random now = random.fork(epoch.number());
        for (const NodeIndex node : nodes.indices())
            values[node] = value(now.fork(nodes.ids[node]), nodes.positions[node], epoch);
    };
}

/// Lévy's construction of Brownian motion, which gives any step without the ones before it.
double brownian(Random path, std::uint64_t step) {
    constexpr int levels = 27;
    double sum = path.fork(0).normal() * static_cast<double>(step) / std::sqrt(double{1 << levels});
    for (int level = 1; level <= levels; ++level) {
        const std::uint64_t width = std::uint64_t{1} << level;
        const std::uint64_t into = step % width;
        if (into != 0)
            sum += path.fork(step / width * 32 + static_cast<std::uint64_t>(level)).normal() *
                   static_cast<double>(std::min(into, width - into)) / std::sqrt(static_cast<double>(width));
    }
    return sum;
}

Fill walk(const AttributeSettings& settings, Random random, double mean, double deviation, Epoch first) {
    const double least = settings.least;
    const double range = settings.greatest - least;
    return [=](Epoch epoch, const Nodes& nodes, PerNode<Value>& values) {
        for (const NodeIndex node : nodes.indices()) {
            const auto step = static_cast<std::uint64_t>((epoch - first).count());
            const double free = mean + deviation * brownian(random.fork(nodes.ids[node]), step);
            // It bounces off both bounds.
            values[node] = range == 0 ? least : least + std::abs(std::remainder(free - least, 2 * range));
        }
    };
}

/// A Gaussian field with squared-exponential correlation, as a sum of random plane waves whose weights drift.
Fill field(const AttributeSettings& settings, Random random, double mean, double deviation, const Nodes& nodes) {
    constexpr Eigen::Index waves = 32;
    auto basis = std::make_shared<Eigen::MatrixXf>(static_cast<Eigen::Index>(nodes.size()), 2 * waves);
    Random directions = random.fork(-1);
    for (Eigen::Index wave = 0; wave < waves; ++wave) {
        const double alongX = directions.normal() / settings.length.count();
        const double alongY = directions.normal() / settings.length.count();
        for (const NodeIndex node : nodes.indices()) {
            const double phase = alongX * nodes.positions[node].x + alongY * nodes.positions[node].y;
            (*basis)(raw(node), 2 * wave) = static_cast<float>(std::cos(phase));
            (*basis)(raw(node), 2 * wave + 1) = static_cast<float>(std::sin(phase));
        }
    }
    const auto persistence = static_cast<double>(settings.persistence.count());
    return [=](Epoch epoch, const Nodes&, PerNode<Value>& values) {
        const double age = static_cast<double>(epoch.number()) / persistence;
        const auto keyframe = static_cast<std::int64_t>(std::floor(age));
        const double turn = (age - std::floor(age)) * tau / 4;
        Random before = random.fork(-2).fork(keyframe);
        Random after = random.fork(-2).fork(keyframe + 1);
        Eigen::VectorXf weights(2 * waves);
        for (float& weight : weights)
            weight = static_cast<float>(std::cos(turn) * before.normal() + std::sin(turn) * after.normal());
        Eigen::Map<Eigen::VectorXd>(values.data(), basis->rows()) =
            (*basis * weights).cast<double>().array() * (deviation / std::sqrt(waves)) + mean;
    };
}

/// Falls exponentially from `max` at the middle of the network to `min` at the node furthest from it.
Fill centred(const Scenario& scenario, const AttributeSettings& settings, const Nodes& nodes) {
    if (settings.least <= 0)
        scenario.reject("attributes." + settings.name + ".min", "a centred attribute needs a min above 0");
    const Position middle = Extent::of(nodes.positions).centre();
    Metres furthest(1e-9);
    for (const Position& at : nodes.positions)
        furthest = std::max(furthest, distance(middle, at));
    return eachNode({}, [=](Random, const Position& at, Epoch) {
        return settings.greatest *
               std::pow(settings.least / settings.greatest, distance(middle, at).count() / furthest.count());
    });
}

Encoding encodingFor(const Scenario& scenario, const AttributeSettings& settings) {
    const std::string key = "attributes." + settings.name;
    const double range = settings.greatest - settings.least;
    if (range < 0)
        scenario.reject(key + ".min", fmt::format("min ({}) is above max ({})", settings.least, settings.greatest));
    for (const auto& [name, pair] : {std::pair(".centre", &settings.centre), {".velocity", &settings.velocity}}) {
        if (!pair->empty() && pair->size() != 2)
            scenario.reject(key + name, fmt::format("{}{} needs two numbers, x and y", key, name));
    }
    double fitting = 0.01;
    while (range / fitting > mostSteps)
        fitting *= 10;
    const Encoding encoding =
        Encoding::stepped(settings.least, settings.greatest, settings.resolution.value_or(fitting), generatedWidth);
    if (encoding.width() != generatedWidth)
        scenario.reject(key + ".resolution",
                        fmt::format("a generated attribute takes 2 bytes, too few for {} to {} in such steps; use a "
                                    "resolution of {} or narrow min and max",
                                    settings.least, settings.greatest, fitting));
    return encoding;
}

GeneratedAttribute generate(const Scenario& scenario, const AttributeSettings& settings, const Nodes& nodes,
                            Epoch first) {
    GeneratedAttribute attribute{{settings.name, settings.isStatic ? Column::Kind::Static : Column::Kind::Sensed,
                                  encodingFor(scenario, settings), settings.unit}};
    const Random random = streamFor(scenario, settings.name);
    const double range = settings.greatest - settings.least;
    const double mean = settings.mean.value_or(settings.least + range / 2);
    const double spread = settings.deviation.value_or(range / 6);
    const double noise = settings.deviation.value_or(range / 100);
    const double amplitude = settings.amplitude.value_or(range / 3);
    switch (settings.kind.value_or(Generator::Uniform)) {
    case Generator::Uniform:
        // Half a step beyond each bound, so that the bounds are as likely as the values between.
        attribute.fill = eachNode(random, [=, step = attribute.column.encoding.resolution()](Random draws, auto&&...) {
            return settings.least - step / 2 + draws.unit() * (range + step);
        });
        break;
    case Generator::Normal:
        attribute.fill = eachNode(random, [=](Random draws, auto&&...) { return mean + spread * draws.normal(); });
        break;
    case Generator::Walk:
        attribute.fill = walk(settings, random, mean, noise, first);
        break;
    case Generator::Daily:
        attribute.fill =
            eachNode(random, [=, share = scenario.period / settings.day](Random draws, auto&, Epoch epoch) {
                return mean - amplitude * std::cos(tau * share * static_cast<double>(epoch.number())) +
                       noise * draws.normal();
            });
        break;
    case Generator::Field:
        attribute.fill = field(settings, random, mean, spread, nodes);
        break;
    case Generator::Centred:
        attribute.fill = centred(scenario, settings, nodes);
        break;
    case Generator::Event:
        const Position origin = settings.centre.empty() ? Extent::of(nodes.positions).centre()
                                                        : Position{settings.centre[0], settings.centre[1]};
        attribute.fill = eachNode(random, [=](Random draws, const Position& at, Epoch epoch) {
            return mean + amplitude * eventShare(settings, origin, at, epoch) + noise * draws.normal();
        });
    }
    return attribute;
}

/// A is below 10 at the nodes that an event selects. Their B is set so that a chosen share of all other B exceeds it.
void addWorkload(std::vector<GeneratedAttribute>& attributes, const Scenario& scenario, Epoch first) {
    const WorkloadSettings& workload = scenario.workload;
    if (workload.join.empty() || workload.join.size() > 2)
        scenario.reject("workload.join", "workload.join needs one share, or the least and the greatest");
    const Random random = streamFor(scenario, "workload");
    for (const bool isSelection : {true, false}) {
        const Fill fill = [=](Epoch epoch, const Nodes& nodes, PerNode<Value>& values) {
            Random now = random.fork(epoch.number());
            const bool event = now.chance(workload.arrival) || epoch == first;
            const double threshold = 100 * (1 - std::lerp(workload.join.front(), workload.join.back(), now.unit()));
            for (const NodeIndex node : nodes.indices()) {
                Random draws = now.fork(nodes.ids[node]);
                const bool selected = draws.chance(workload.selection.value_or(0)) && event;
                const double a = selected ? draws.below(10) : 10 + draws.below(90);
                const double b = selected ? threshold + draws.below(static_cast<std::uint32_t>(workload.spread + 1))
                                          : 1 + draws.below(100);
                values[node] = isSelection ? a : b;
            }
        };
        attributes.push_back(
            {{isSelection ? "A" : "B", Column::Kind::Sensed, Encoding::stepped(0, 100, 1, generatedWidth)}, fill});
    }
}

} // namespace

std::vector<AttributeSettings> usualAttributes() {
    const auto usual = [](const char* name, Generator kind, const char* unit, double least, double greatest,
                          double mean, double deviation) {
        return AttributeSettings{name, kind, unit, std::nullopt, least, greatest, mean, deviation};
    };
    return {usual("temperature", Generator::Field, "°C", -40, 125, 22, 4),
            usual("humidity", Generator::Field, "%", 0, 100, 45, 12),
            usual("light", Generator::Daily, "lx", 0, 1200, 500, 40),
            usual("pressure", Generator::Normal, "hPa", 800, 1200, 1013, 5),
            usual("voltage", Generator::Normal, "V", 2, 3.3, 2.9, 0.03)};
}

double eventShare(const AttributeSettings& event, const Position& origin, const Position& at, Epoch epoch) {
    std::int64_t age = (epoch - event.start).count();
    if (age >= 0 && event.repeat > Epochs(0))
        age %= event.repeat.count();
    if (age < 0 || age >= event.duration.count())
        return 0;
    const auto elapsed = static_cast<double>(age);
    const double dx = at.x - origin.x - (event.velocity.empty() ? 0 : event.velocity[0] * elapsed);
    const double dy = at.y - origin.y - (event.velocity.empty() ? 0 : event.velocity[1] * elapsed);
    const double radius = (event.radius + event.growth * elapsed).count();
    const double strength = std::sin(tau / 2 * (elapsed + 0.5) / static_cast<double>(event.duration.count()));
    return strength * std::exp2(-(dx * dx + dy * dy) / (radius * radius));
}

std::vector<GeneratedAttribute> generatedAttributes(const Scenario& scenario, const Nodes& nodes, Epoch first) {
    std::vector<GeneratedAttribute> attributes;
    if (scenario.workload.selection)
        addWorkload(attributes, scenario, first);
    for (const AttributeSettings& settings : scenario.attributes) {
        if (settings.kind)
            attributes.push_back(generate(scenario, settings, nodes, first));
    }
    const auto isSensed = [](const GeneratedAttribute& each) { return each.column.kind == Column::Kind::Sensed; };
    if (std::ranges::none_of(attributes, isSensed) && !scenario.data.hasTrace()) {
        for (const AttributeSettings& settings : usualAttributes()) {
            if (std::ranges::none_of(attributes, [&](const GeneratedAttribute& each) {
                    return sameName(each.column.name, settings.name);
                }))
                attributes.push_back(generate(scenario, settings, nodes, first));
        }
    }
    return attributes;
}

} // namespace motelens
