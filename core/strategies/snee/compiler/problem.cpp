#include "strategies/snee/compiler/problem.h"

#include "net/energy.h"

#include <fmt/format.h>

namespace motelens::snee {
namespace {

/// The 1,200 packets at which SNEE's own cost model takes a node's binary.
constexpr std::int64_t sneeCodeBytes = 33'600;
/// About what a node's route, neighbours, slots and query take beside any code.
constexpr double roleBytes = 64;
constexpr auto frameOverhead = static_cast<double>(frame::physicalBytes + frame::overheadBytes);
constexpr auto ackSize = static_cast<double>(frame::physicalBytes + frame::ackBytes);

} // namespace

Prices::Prices(const Scenario& scenario, std::size_t sensorsRead) {
    // The model is linear while a node is mostly asleep, so each price is the difference that one more thing makes.
    const EnergyModel model(scenario, sensorsRead);
    const NodeCounters asleep{.epochsAlive = static_cast<std::uint64_t>(Seconds(10) / scenario.period) + 1};
    const auto added = [&](auto count, auto amount) {
        NodeCounters busier = asleep;
        busier.*count += amount;
        return model.used(busier).total() - model.used(asleep).total();
    };
    idle = model.used(asleep).total() / (scenario.period * static_cast<double>(asleep.epochsAlive));
    listening = added(&NodeCounters::waiting, std::chrono::seconds(1)) / Seconds(1);
    reading = added(&NodeCounters::readings, 1U);
    frameSent = added(&NodeCounters::sent, 1U);
    frameReceived = added(&NodeCounters::received, 1U);
    byteSent = added(&NodeCounters::bytesSent, 1U);
    byteReceived = added(&NodeCounters::bytesReceived, 1U);
}

Joules Prices::sending(Load load, double tries) const {
    return (frameSent * load.frames + byteSent * (load.frames * frameOverhead + load.payloadBytes)) * tries +
           byteReceived * (load.frames * ackSize);
}

Joules Prices::receiving(Load load) const {
    return frameReceived * load.frames + byteReceived * (load.frames * frameOverhead + load.payloadBytes) +
           byteSent * (load.frames * ackSize);
}

Problem::Problem(const Scenario& scenario, const Plan& plan, const NodeQuery& query, const MoteConfig& motes,
                 const Deployment& deployment)
    : config(motes), graph(deployment.topology().links, deployment.topology().sink), workload(plan, query, deployment),
      prices(scenario, plan.sensedColumns().size()), timing(scenario.snee.timing),
      codeBytes(
          static_cast<std::size_t>(scenario.snee.codeBytes.value_or(timing == SlotTiming::Snee ? sneeCodeBytes : 0))),
      k(static_cast<std::size_t>(scenario.overlay.k)), mode(scenario.overlay.mode),
      longestCycle(scenario.query.deadline + Epochs(1)), retrying(1 / std::max(1 - scenario.radio.loss, 0.1)),
      random(Random(scenario.seed, Stream::Mote).fork(noNode)), standsInFor(graph.size(), noNode) {
    const Nodes& nodes = deployment.topology().nodes;
    constexpr double unlimited = std::numeric_limits<double>::infinity();
    for (const NodeIndex node : nodes.indices()) {
        batteries.push_back(batteryOf(nodes, node, scenario.mote.battery));
        memory.push_back(node == graph.sink() ? unlimited : std::fmin(memoryOf(nodes, node, scenario.mote), unlimited));
    }
    const std::string key = "overlay.equipotent";
    const NodePairs& pairs = scenario.overlay.equipotent;
    for (const auto& [sourceId, standInId] : pairs) {
        const NodeIndex source = namedNode(scenario, key, nodes, sourceId);
        const NodeIndex standIn = namedNode(scenario, key, nodes, standInId);
        if (source == graph.sink() || standIn == graph.sink())
            scenario.reject(key, "the sink has no spares and cannot be one; leave it out of these pairs");
        if (std::ranges::count(pairs, standInId, &NodePairs::value_type::first) > 0 ||
            std::ranges::count(pairs, standInId, &NodePairs::value_type::second) > 1)
            scenario.reject(key, fmt::format("node {} stands in for node {}, so it can be in no other pair and cannot "
                                             "be a source itself",
                                             raw(standInId), raw(sourceId)));
        if (k > 0 && !workload.sides[source].none() && workload.sides[source] == workload.sides[standIn])
            standsInFor[standIn] = source;
    }
    std::ranges::copy_if(nodes.indices(), std::back_inserter(sources),
                         [this](NodeIndex node) { return isSource(node); });
}

std::vector<NodeIndex> Problem::standIns() const {
    std::vector<NodeIndex> nodes;
    std::ranges::copy_if(nodeIndices(graph.size()), std::back_inserter(nodes),
                         [this](NodeIndex node) { return standsInFor[node] != noNode; });
    return nodes;
}

void Problem::promote(NodeIndex standIn) {
    standsInFor[standIn] = noNode;
    sources.insert(std::ranges::lower_bound(sources, standIn), standIn);
}

Load Problem::image() const {
    const double bytes = static_cast<double>(codeBytes) + roleBytes;
    const double frames = std::ceil(bytes / static_cast<double>(config.payload - frame::fragmentHeaderBytes));
    return {frames, bytes + frames * frame::fragmentHeaderBytes};
}

} // namespace motelens::snee
