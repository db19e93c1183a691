#include "run/simulation.h"

#include <utility>

namespace motelens {

Simulation::Simulation(std::shared_ptr<const Setup> setup)
    : setup_(std::move(setup)), world_(setup_->scenario, setup_->deployment, setup_->firmware),
      sensed_(sensedColumns(setup_->stages)) {}

Surroundings Simulation::surroundings(Recipient& recipient, Epoch epoch) {
    if (std::exchange(cache_.epoch, epoch) != epoch)
        setup_->deployment->read(epoch, sensed_, cache_.readings);
    return {cache_.readings, recipient, recipient.observer};
}

void Simulation::beginEpoch(Recipient& recipient) {
    const Epoch epoch = world_.epoch().next();
    const Surroundings around = surroundings(recipient, epoch);
    if (around.observer)
        around.observer->observe({nextEpochTime(), event::EpochBegan{epoch, epoch > setup_->deployment->lastEpoch()}});
    const FaultScript& script = setup_->faults;
    std::vector<Fault> faults;
    for (auto due = epoch == setup_->deployment->firstEpoch() ? script.begin() : script.lower_bound(epoch);
         due != script.end() && due->first <= epoch; ++due)
        faults.push_back(due->second);
    world_.enterEpoch(around, epoch, faults);
    recipient.beginEpoch(world_, around.readings);
    world_.wakePrograms(around);
    steps_ = 0;
}

void Simulation::step(Recipient& recipient) {
    if (finished_)
        return;
    if (atEndOfEpoch()) {
        beginEpoch(recipient);
    } else {
        const Surroundings around = surroundings(recipient, world_.epoch());
        std::exchange(booted_, true) ? world_.step(around) : world_.boot(around);
        ++steps_;
    }
    checkFinished();
}

void Simulation::runEpoch(Recipient& recipient) {
    if (!booted_ || atEndOfEpoch())
        step(recipient);
    if (atEndOfEpoch())
        return;
    world_.runUntil(surroundings(recipient, world_.epoch()), nextEpochTime());
    checkFinished();
}

Connectivity Simulation::connectivity() const {
    const Links& links = setup_->topology().links;
    const NetworkState& network = world_.network();
    return Connectivity(
        links, [&](NodeIndex from, const Link& link) { return network.alive(from) && !network.isCut(links, link); });
}

/// What the nodes that could still reach the sink have yet to send or to learn.
std::size_t Simulation::outstanding() const {
    const Topology& topology = setup_->topology();
    const std::uint64_t version = world_.program(topology.sink)->status().version;
    std::size_t total = world_.messagesUnderWay();
    PerNode<std::uint32_t> hops;
    for (const NodeIndex node : topology.nodes.indices()) {
        const ProgramStatus status =
            world_.program(node) ? world_.program(node)->status() : ProgramStatus{.version = version};
        const std::size_t own = status.pending + (status.version < version ? 1 : 0);
        if (own > 0 && hops.empty())
            hops = connectivity().hopsFrom(topology.sink);
        total += own > 0 && hops[node] != noPath ? own : 0;
    }
    return total;
}

void Simulation::checkFinished() {
    if (world_.epoch() < setup_->deployment->lastEpoch() || !atEndOfEpoch())
        return;
    const std::size_t left = outstanding();
    if (left < leastOutstanding_) {
        leastOutstanding_ = left;
        lastProgress_ = world_.epoch();
    }
    // Long enough for silent nodes to find a dead parent and catch up, and for a slow wave to arrive.
    const Duration slowest = world_.program(setup_->topology().sink)->status().roundTrip;
    const Epochs patience = setup_->scenario.tree.heartbeat * 3 + setup_->calendar().covering(2 * slowest);
    finished_ = left == 0 || world_.epoch() - lastProgress_ > patience;
}

} // namespace motelens
