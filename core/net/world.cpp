#include "net/world.h"

#include "model/connectivity.h"
#include "net/csma_radio.h"
#include "net/ideal_radio.h"

namespace motelens {
namespace {

/// An ideal frame is quick enough to cross the network many times in an epoch, so that all traffic settles.
Duration idealHop(const Topology& topology, Duration period) {
    std::uint32_t depth = 0;
    for (const std::uint32_t hops : Connectivity(topology.links).hopsFrom(topology.sink))
        depth = hops == noPath ? depth : std::max(depth, hops);
    return std::clamp<Duration>(period / (128 * (std::int64_t{depth} + 1)), Duration(1), std::chrono::milliseconds(5));
}

/// A script has the last word, so its recovery also mends a random fault.
std::uint8_t withFault(std::uint8_t outages, const Fault& fault) {
    if (fault.down)
        return outages | raw(fault.reason);
    return outages & (fault.reason == Outage::Scripted ? raw(Outage::Battery) : ~raw(fault.reason));
}

} // namespace

std::shared_ptr<const MoteConfig> configureMotes(const Scenario& scenario, const Deployment& deployment) {
    const auto payload = static_cast<std::size_t>(scenario.radio.payload);
    const bool csma = scenario.radio.model == RadioModel::Csma;
    const Duration hop =
        csma ? CsmaRadio::hopTime(payload) : idealHop(deployment.topology(), deployment.calendar().period);
    return std::make_shared<MoteConfig>(MoteConfig{deployment.schema(), deployment.calendar(),
                                                   deployment.topology().size(), payload, scenario.radio.merge, csma,
                                                   hop, scenario.tree, scenario.substrate});
}

/// Joins the programs, the radio and the surroundings for the length of one call.
class World::Host final : public Port, public RadioHost {
public:
    Host(World& world, const Surroundings& around)
        : RadioHost(world.deployment_->topology().links, world.network_, around.observer), world_(world),
          around_(around) {
        config_ = world.firmware_->config.get();
        observer_ = around.observer;
        now_ = world.now_;
        epoch_ = world.epoch_;
        sensing_ = epoch_ <= world.deployment_->lastEpoch();
    }

    Program& enter(NodeIndex node, Time now) {
        self_ = node;
        now_ = now;
        return *world_.motes_[node].program;
    }

    void receive(NodeIndex node, Time now, const Incoming& message) override {
        if (state.alive(node))
            enter(node, now).onMessage(*this, message);
    }
    void giveBack(NodeIndex node, Time now, const Returned& message) override {
        if (state.alive(node))
            enter(node, now).onReturned(*this, message);
    }
    void expect(NodeIndex node) const override {
        world_.motes_[node].program.prefetchObject();
        prefetch(state.counters[node]);
    }
    void queueFreed(NodeIndex node, Time now) override { enter(node, now).onQueueFree(*this); }

    RowView sense() override {
        const RowView reading = around_.readings[self_];
        state.counters[self_].readings += reading.empty() ? 0 : 1;
        return reading;
    }
    RowView constants() const override { return around_.readings.constants(self_); }
    Random& random() override { return world_.motes_[self_].random; }
    void setTimer(Timer timer, Time at) override {
        at = std::max(at, now_);
        world_.timers_.push({at, self_, world_.motes_[self_].life, timer});
        horizon = std::min(horizon, at);
    }
    bool send(const Envelope& envelope, ByteView payload) override {
        return world_.radio_->send(*this, now_, self_, envelope, payload);
    }
    void listen(Duration span) override { state.counters[self_].waiting += span; }
    const std::any& decoded(ByteView bytes, std::any (*decode)(ByteView, const MoteConfig&)) override {
        auto& [lastBytes, result] = world_.lastDecoded_;
        if (!std::ranges::equal(bytes, lastBytes)) {
            lastBytes.assign(bytes.begin(), bytes.end());
            result = decode(bytes, config());
        }
        return result;
    }

    void deliver(RowView reading, Sides sides) override { around_.output.deliver(now_, reading, sides); }
    void deliver(Epoch epoch, RowView key, const Group& group) override {
        around_.output.deliver(now_, epoch, key, group);
    }
    void closeEpoch(Epoch epoch) override { around_.output.closeEpoch(now_, epoch); }

    void countDrop(DropCause cause, const Envelope& envelope, ByteView message, std::uint64_t count) override {
        state.counters[self_].dropped += count;
        state.totals.dropped[cause] += count;
        if (observed())
            report(event::Dropped{self_, cause, envelope, count, Bytes(message.begin(), message.end())});
    }
    void countMemory(std::size_t bytes) override {
        std::uint64_t& peak = state.counters[self_].peakMemory;
        peak = std::max<std::uint64_t>(peak, bytes);
    }
    std::string nameOf(NodeIndex node) const override { return world_.deployment_->topology().nameOf(node); }

private:
    World& world_;
    const Surroundings& around_;
};

World::World(const Scenario& scenario, std::shared_ptr<const Deployment> deployment,
             std::shared_ptr<const Firmware> firmware)
    : deployment_(std::move(deployment)), firmware_(std::move(firmware)), energy_(scenario, firmware_->sensorsRead),
      usualBattery_(scenario.mote.battery), now_(-firmware_->setUpTime), epoch_(deployment_->firstEpoch().previous()),
      randomFaults_(scenario) {
    const Topology& topology = deployment_->topology();
    network_.nodeOutages.resize(topology.size());
    network_.counters.resize(topology.size());
    motes_.reserve(topology.size());
    const Random random(scenario.seed, Stream::Mote);
    for (const NodeIndex node : topology.nodes.indices())
        motes_.push_back(
            {node == topology.sink ? firmware_->sink : firmware_->node, random.fork(topology.nodes.ids[node])});
    if (scenario.radio.model == RadioModel::Csma)
        radio_ = CsmaRadio(scenario, topology.size());
    else
        radio_ = IdealRadio(scenario, firmware_->config->hop);
}

Joules World::battery(NodeIndex node) const {
    return batteryOf(deployment_->topology().nodes, node, usualBattery_);
}

std::optional<Seconds> World::projectedLife(NodeIndex node) const {
    const NodeCounters& counters = network_.counters[node];
    const Seconds lived = Seconds(deployment_->calendar().period) * static_cast<double>(counters.epochsAlive);
    if ((network_.nodeOutages[node] & raw(Outage::Battery)) != 0)
        return lived;
    if (counters.epochsAlive == 0)
        return std::nullopt;
    const Joules setUp = motes_[node].usedInSetUp;
    return lived * ((battery(node) - setUp).count() / (energy_.used(counters).total() - setUp).count());
}

std::size_t World::footprint() const {
    constexpr std::size_t perNode = 1400;
    constexpr std::size_t perTableByte = 3;
    std::size_t bytes = network_.linkOutages.size() + timers_.size() * sizeof(PendingTimer);
    for (const NodeCounters& counters : network_.counters)
        bytes += perNode + perTableByte * counters.peakMemory;
    return bytes;
}

std::vector<StateTable> World::tablesOf(NodeIndex node) const {
    return program(node) ? program(node)->tables(*firmware_->config, deployment_->topology().nodes.ids, epoch_)
                         : std::vector<StateTable>();
}

void World::boot(const Surroundings& around) {
    Host host(*this, around);
    for (const NodeIndex node : nodeIndices(motes_.size()))
        host.enter(node, now_).onBoot(host);
}

void World::applyToNode(Host& host, const Fault& fault) {
    const NodeIndex node = fault.node;
    const bool wasAlive = network_.alive(node);
    network_.nodeOutages[node] = withFault(network_.nodeOutages[node], fault);
    if (network_.alive(node) == wasAlive)
        return;
    Program& program = host.enter(node, now_);
    host.report(event::PowerChanged{node, !wasAlive, fault.reason == Outage::Battery});
    radio_->setPower(node, !wasAlive, [&](const Envelope& envelope, ByteView message) {
        host.countDrop(DropCause::NodeFailed, envelope, message, 1);
    });
    if (wasAlive) {
        program.onFailure(host);
        Polymorphic<Program> restarted = firmware_->node;
        restarted->inherit(program);
        motes_[node].program = std::move(restarted);
        ++motes_[node].life;
    } else {
        program.onBoot(host);
    }
}

void World::applyToLink(Host& host, const Fault& fault) {
    const Links& links = deployment_->topology().links;
    network_.linkOutages.resize(links.size());
    std::optional<bool> nowCut;
    for (const Link* link : {links.between(fault.node, fault.other), links.between(fault.other, fault.node)}) {
        if (!link)
            continue;
        const bool wasCut = network_.isCut(links, *link);
        std::uint8_t& outages = network_.linkOutages[raw(links.indexOf(*link))];
        outages = withFault(outages, fault);
        if (wasCut != (outages != 0))
            nowCut = !wasCut;
    }
    if (nowCut)
        host.report(event::LinkChanged{fault.node, fault.other, *nowCut});
}

void World::enterEpoch(const Surroundings& around, Epoch epoch, std::span<const Fault> scripted) {
    epoch_ = epoch;
    now_ = deployment_->calendar().startOf(epoch);
    if (epoch > deployment_->lastEpoch())
        return;
    const Topology& topology = deployment_->topology();
    std::vector<Fault> faults = randomFaults_.draw(epoch, topology);
    faults.insert(faults.end(), scripted.begin(), scripted.end());
    for (const NodeIndex node : topology.nodes.indices()) {
        const Joules used = energy_.used(network_.counters[node]).total();
        if (epoch == deployment_->firstEpoch())
            motes_[node].usedInSetUp = used;
        if (node != topology.sink && network_.alive(node) && used >= battery(node))
            faults.push_back({node, noNode, true, Outage::Battery});
    }
    Host host(*this, around);
    for (const Fault& fault : faults)
        fault.other == noNode ? applyToNode(host, fault) : applyToLink(host, fault);
}

void World::wakePrograms(const Surroundings& around) {
    Host host(*this, around);
    for (const NodeIndex node : nodeIndices(motes_.size())) {
        if (network_.alive(node)) {
            network_.counters[node].epochsAlive += host.sensing() ? 1 : 0;
            host.enter(node, now_).onEpoch(host);
        }
    }
}

void World::repeatSince(const NetworkState& before, Epochs sampled, Epochs skipped) {
    const double times = static_cast<double>(skipped.count()) / static_cast<double>(sampled.count());
    for (const NodeIndex node : nodeIndices(motes_.size()))
        network_.counters[node].repeatSince(before.counters[node], times);
    network_.totals.repeatSince(before.totals, times);
    motes_[deployment_->topology().sink].program->onSkip(skipped);
}

void World::fireTimer(Host& host) {
    const PendingTimer due = timers_.pop();
    for (const PendingTimer& next : timers_.soonest())
        prefetch(motes_[next.node]);
    if (timers_.size() > 0)
        host.expect(timers_.soonest().front().node);
    if (due.life == motes_[due.node].life)
        host.enter(due.node, due.time).onTimer(host, due.timer);
}

void World::step(const Surroundings& around) {
    now_ = nextTime();
    Host host(*this, around);
    if (timers_.nextTime() == now_)
        fireTimer(host);
    else
        radio_->run(host, 1);
}

void World::runUntil(const Surroundings& around, Time time) {
    Host host(*this, around);
    while (true) {
        host.horizon = std::min(time, timers_.nextTime());
        radio_->run(host, std::numeric_limits<std::size_t>::max());
        if (timers_.nextTime() >= time)
            break;
        fireTimer(host);
    }
    now_ = std::max(now_, time);
}

} // namespace motelens
