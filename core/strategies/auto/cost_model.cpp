#include "strategies/auto/cost_model.h"

#include "net/energy.h"
#include <ranges>
#include <utility>

namespace motelens::adaptive {

namespace {

/// A bulletin's number, and its query's.
constexpr std::size_t bulletinHeaderBytes = 2;
/// About how many of a node's neighbours relay a bulletin.
constexpr double relaysHeard = 3;
/// Old frames count for half as much after this many readings more.
constexpr double packingMemory = 2000;
constexpr double meanPaddingBits = 3.5;
/// About what a parcel's own header takes.
constexpr std::size_t parcelBytes = 2;

} // namespace

Prices Prices::of(const Scenario& scenario) {
    const EnergyModel model(scenario, 0);
    const auto radio = [&](const NodeCounters& counters) {
        const EnergyByUse used = model.used(counters);
        return used[EnergyUse::Transmit] + used[EnergyUse::Receive];
    };
    constexpr std::uint64_t header = frame::physicalBytes + frame::overheadBytes;
    constexpr std::uint64_t ack = frame::physicalBytes + frame::ackBytes;
    return {{radio({.sent = 1, .bytesSent = header, .bytesReceived = ack}), radio({.bytesSent = 1})},
            {radio({.received = 1, .bytesSent = ack, .bytesReceived = header}), radio({.bytesReceived = 1})}};
}

double Cost::by(Objective objective) const {
    return objective == Objective::Frames ? frames : objective == Objective::Busiest ? busiest : drain.count();
}

void Cost::add(const Cost& rate, double times) {
    *this = {frames + rate.frames * times, busiest + rate.busiest * times, energy + rate.energy * times,
             drain + rate.drain * times};
}

void Load::scale(double factor) {
    add(*this, factor - 1);
}

void Load::add(const Load& rate, double times) {
    for (const NodeIndex node : nodeIndices(rate.nodes.size())) {
        nodes[node].frames += rate.nodes[node].frames * times;
        nodes[node].energy += rate.nodes[node].energy * times;
    }
    bulletinFrames += rate.bulletinFrames * times;
    bulletinBytes += rate.bulletinBytes * times;
    aimedFrames += rate.aimedFrames * times;
    epochs += rate.epochs * times;
}

CostModel::CostModel(const MoteConfig& config, const Prices& prices)
    : prices_(prices), payload_(config.payload), parents_(config.nodeCount, noNode), idIsAddress_(config.nodeCount),
      passing_(config.nodeCount) {}

void CostModel::link(NodeIndex a, NodeIndex b) {
    if (std::ranges::count(links_[a], b) == 0) {
        links_[a].push_back(b);
        links_[b].push_back(a);
    }
}

void CostModel::learn(const Introduction& node) {
    if (raw(node.id) != raw(node.node))
        addresses_[node.id] = node.node;
    idIsAddress_[raw(node.node)] = raw(node.id) == raw(node.node);
    if (node.parent != node.node)
        parents_[node.node] = node.parent;
    for (const NodeIndex neighbour : node.neighbours)
        link(node.node, neighbour);
}

void CostModel::learnPacking(std::size_t readings, double bits) {
    const double kept = packedReadings_ > packingMemory ? 0.5 : 1;
    packedBits_ = packedBits_ * kept + bits - headerBits_ - meanPaddingBits;
    packedReadings_ = packedReadings_ * kept + static_cast<double>(readings);
}

void CostModel::assumePacking(double bitsEach, double headerBits, std::size_t room) {
    packedBits_ = bitsEach;
    headerBits_ = headerBits;
    room_ = room;
}

NodeIndex CostModel::nodeWith(NodeId id) const {
    if (const auto found = addresses_.empty() ? addresses_.end() : addresses_.find(id); found != addresses_.end())
        return found->second;
    return raw(id) < idIsAddress_.size() && idIsAddress_[raw(id)] ? NodeIndex{raw(id)} : noNode;
}

std::span<const NodeIndex> CostModel::neighboursOf(NodeIndex node) const {
    const auto found = links_.find(node);
    return found == links_.end() ? std::span<const NodeIndex>() : found->second;
}

std::optional<std::uint32_t> CostModel::depthOf(NodeIndex node) const {
    std::uint32_t depth = 0;
    // Word of new parents comes late, so what the sink believes may hold a loop.
    for (; node != sink_ && node != noNode && depth < parents_.size(); node = parents_[node])
        ++depth;
    return node == sink_ && depth > 0 ? std::optional(depth) : std::nullopt;
}

double CostModel::framesOfMessage(double bytes) const {
    const std::size_t room = bytes > static_cast<double>(payload_) ? payload_ - frame::fragmentHeaderBytes : payload_;
    return std::ceil(bytes / static_cast<double>(room));
}

double CostModel::framesFor(std::size_t readings, std::size_t routeBytes) const {
    const double header = headerBits_ + 8 * static_cast<double>(routeBytes);
    const auto framesOf = [&](double count) {
        return count == 0 ? 0 : framesOfMessage((header + count * readingBits()) / 8 - 1e-9);
    };
    const double fit = std::max(std::floor((8 * static_cast<double>(room_) - header) / readingBits()), 1.0);
    const auto count = static_cast<double>(readings);
    const double full = std::floor(count / fit);
    return full * framesOf(fit) + framesOf(count - full * fit);
}

void CostModel::addFrames(NodeIndex from, NodeIndex to, double frames, double readings, Load& load) const {
    charge(from, to, frames, (frames * headerBits_ + readings * readingBits()) / 8, load);
}

void CostModel::addMessage(NodeIndex from, NodeIndex to, double bytes, Load& load) const {
    charge(from, to, framesOfMessage(bytes), bytes, load);
}

void CostModel::charge(NodeIndex from, NodeIndex to, double frames, double bytes, Load& load) const {
    load.nodes[from].frames += frames;
    if (from != sink_)
        load.nodes[from].energy += prices_.sending.of(frames, bytes);
    for (const NodeIndex hearer : to == everyone ? neighboursOf(from) : std::span<const NodeIndex>(&to, 1)) {
        if (hearer != sink_)
            load.nodes[hearer].energy += prices_.hearing.of(frames, bytes);
    }
}

void CostModel::addWave(std::span<const NodeIndex> origins, Load& load) {
    // Each path is followed until it meets an earlier one, and listed downwards, so parents come before children.
    std::vector<NodeIndex> senders;
    for (const NodeIndex origin : origins) {
        if (origin == noNode)
            continue;
        const auto known = std::ssize(senders);
        for (NodeIndex node = origin; parents_[node] != noNode && passing_[node] == 0; node = parents_[node]) {
            passing_[node] = 1;
            senders.push_back(node);
        }
        std::reverse(senders.begin() + known, senders.end());
        passing_[origin] += passing_[origin] > 0 ? 1 : 0;
    }
    for (const NodeIndex node : std::views::reverse(senders)) {
        const std::uint32_t readings = std::exchange(passing_[node], 0) - 1;
        const NodeIndex parent = parents_[node];
        passing_[parent] += passing_[parent] > 0 ? readings : 0;
        addFrames(node, parent, framesFor(readings), readings, load);
    }
}

double CostModel::parcelFrames(double rate, Epochs hold) const {
    const auto epochs = static_cast<double>(hold.count());
    const double chance = 1 - std::pow(1 - std::min(rate, 1.0), epochs);
    return chance > 0 ? chance / epochs *
                            framesFor(static_cast<std::size_t>(std::llround(rate * epochs / chance)), parcelBytes)
                      : 0;
}

void CostModel::addFanout(const Fanout& fanout, bool broadcasts, double rate, Epochs hold, Load& load) const {
    const double frames = parcelFrames(rate, hold);
    const std::vector<bool> sends = fanout.senders();
    for (std::size_t place = 0; place < fanout.stops.size(); ++place) {
        const Fanout::Stop& stop = fanout.stops[place];
        if (broadcasts && sends[place])
            addFrames(stop.node, everyone, frames, rate, load);
        else if (!broadcasts && place > 0)
            addFrames(fanout.stops[stop.before].node, stop.node, frames, rate, load);
    }
}

void CostModel::addSigns(const std::set<NodeIndex>& broadcasters, Epochs longestSilence, Load& load) const {
    const auto gap = static_cast<double>(longestSilence.count());
    for (const NodeIndex node : broadcasters) {
        // Each broadcast starts a wait, which ends in a sign if it lasts out.
        const double chance = std::clamp(load.nodes[node].frames / load.epochs, 1e-6, 1.0);
        const double lastsOut = std::pow(1 - chance, gap);
        addFrames(node, everyone, load.epochs * chance * lastsOut / (1 - lastsOut), 0, load);
    }
}

double CostModel::bulletinFrames(std::size_t bytes) const {
    return framesOfMessage(static_cast<double>(bytes + bulletinHeaderBytes));
}

void CostModel::addBulletin(std::size_t bytes, Load& load) const {
    load.bulletinFrames += bulletinFrames(bytes);
    load.bulletinBytes += static_cast<double>(bytes + bulletinHeaderBytes);
}

Cost CostModel::rateOf(const Load& load) const {
    Cost sum;
    for (const Load::Share& node : load.nodes)
        sum = {sum.frames + node.frames, std::max(sum.busiest, node.frames), sum.energy + node.energy,
               std::max(sum.drain, node.energy)};
    const Joules relaying = prices_.sending.of(load.bulletinFrames, load.bulletinBytes);
    const Joules hearing = prices_.hearing.of(load.bulletinFrames, load.bulletinBytes) * relaysHeard;
    const double each = load.epochs > 0 ? 1 / load.epochs : 0;
    return {(sum.frames + load.bulletinFrames * relays_) * each, (sum.busiest + load.bulletinFrames) * each,
            (sum.energy + relaying * relays_ + hearing * static_cast<double>(parents_.size())) * each,
            (sum.drain + relaying + hearing) * each};
}

} // namespace motelens::adaptive
