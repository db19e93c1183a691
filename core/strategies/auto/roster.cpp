#include "strategies/auto/roster.h"

#include <map>

namespace motelens::adaptive {

namespace {

/// Every node reads the whole of a roll.
constexpr std::size_t mostEdges = 256;

} // namespace

bool Roster::isNews(NodeId node, std::uint64_t statics) {
    const auto [known, isNew] = statics_.try_emplace(node, statics);
    hasSeenChange_ |= known->second != statics;
    return isNew;
}

void Roster::enrol(const Seen& reading) {
    for (const Side side : bothSides) {
        if (sides_.has(side) && reading.sides.has(side))
            entries_[side].push_back({reading.id, reading.points[side]});
    }
}

void Roster::hear(const Introduction& word) {
    suspects_.erase(word.node);
    if (word.fault && word.fault != word.node)
        suspects_.insert(*word.fault);
}

bool Roster::canReach(NodeIndex node, const CostModel& model) const {
    if (!model.depthOf(node))
        return false;
    while (node != model.sink() && !suspects_.contains(node))
        node = model.parentOf(node);
    return node == model.sink();
}

std::optional<Roll> Roster::rollOf(Side side, const Roll& earlier, Epoch now, const CostModel& model) const {
    if (hasSeenChange_)
        return std::nullopt;
    std::vector<bool> isOn(nodeCount_);
    for (const Entry& entry : entries_[side]) {
        if (const NodeIndex node = model.nodeWith(entry.id); node != noNode)
            isOn[raw(node)] = earlier.has(node) || canReach(node, model);
    }
    Roll roll{now};
    for (const NodeIndex node : nodeIndices(nodeCount_)) {
        // The sink is never quiet, so it may fall in either kind of run.
        if (node != model.sink() && isOn[raw(node)] != (roll.edges.size() % 2 == 1))
            roll.edges.push_back(node);
    }
    return roll.edges.size() <= mostEdges ? std::optional(roll) : std::nullopt;
}

void Roster::addRolls(Silence& silence, Epoch now, const CostModel& model) const {
    for (const Side side : bothSides) {
        if (sides_.has(side) && silence.quiet[side])
            silence.rolls[side] = rollOf(side, {}, now, model);
    }
}

void Roster::renewRolls(Silence& silence, Epoch now, const CostModel& model) const {
    for (const Side side : bothSides) {
        if (silence.rolls[side])
            silence.rolls[side] = rollOf(side, *silence.rolls[side], now, model);
    }
}

std::optional<Fanout> Roster::waysOf(const Call& call, const Roll& roll, const CostModel& model,
                                     double mostHops) const {
    Box nodes = call.box;
    for (std::size_t index = 0; index < space_->dimensions(call.side).size(); ++index) {
        if (!space_->isStatic(call.side, index))
            nodes[index] = {0, std::numeric_limits<Cell>::max()};
    }
    FanoutBuilder ways(model.sink());
    for (const Entry& entry : entries_[call.side]) {
        const NodeIndex node = nodes.contains(entry.point) ? model.nodeWith(entry.id) : noNode;
        if (node == noNode || !roll.has(node))
            continue;
        if (!canReach(node, model) || static_cast<double>(ways.fanout().hops()) > mostHops)
            return std::nullopt;
        ways.add(node, std::bind_front(&CostModel::parentOf, &model));
    }
    return ways.fanout();
}

std::optional<std::vector<AimedCall>> Roster::aim(const Orders& orders, const Silence& silence, const Query& query,
                                                  const MoteConfig& config, const CostModel& model, Load& load) const {
    const auto hasRoll = [&](const Call& call) { return silence.rolls[call.side].has_value(); };
    if (orders.calls.empty() || !std::ranges::all_of(orders.calls, hasRoll))
        return std::nullopt;
    const std::size_t bytes = orders.encode(query.dimensions, config).size();
    const double flooding = model.bulletinFrames(bytes) * model.relays();
    // Beside each call go the stops still to come, and a message has the first epoch and the counts.
    const double callBytes = static_cast<double>(bytes - 1) / static_cast<double>(orders.calls.size()) + 0.5;
    const double stopBytes = (bitsFor(config.nodeCount - 1) + 2.5) / 8;
    constexpr double headerBytes = 2;

    std::vector<AimedCall> aimed;
    std::unordered_map<NodeIndex, double> arriving;
    double frames = 0;
    for (const Call& call : orders.calls) {
        std::optional<Fanout> ways = waysOf(call, *silence.rolls[call.side], model, flooding);
        if (!ways)
            return std::nullopt;
        std::vector<double> ahead(ways->stops.size(), 1);
        for (std::size_t place = ways->hops(); place > 0; --place) {
            ahead[ways->stops[place].before] += ahead[place];
            double& sum = arriving[ways->stops[place].node];
            frames -= sum > 0 ? model.framesOfMessage(sum) : 0;
            sum = std::max(sum, headerBytes) + callBytes + ahead[place] * stopBytes;
            frames += model.framesOfMessage(sum);
        }
        if (frames >= flooding)
            return std::nullopt;
        aimed.push_back({call, std::move(*ways)});
    }
    for (const auto& [node, sum] : std::map(arriving.begin(), arriving.end()))
        model.addMessage(model.parentOf(node), node, sum, load);
    load.aimedFrames += frames;
    return aimed;
}

void Roster::send(Port& port, const Query& query, std::span<const AimedCall> calls) {
    const Epoch oldest = port.epoch() - query.tableLength(port.config());
    std::erase_if(sent_, [&](const AimedCall& each) { return each.call.to < oldest; });
    sent_.insert(sent_.end(), calls.begin(), calls.end());
    passOn(port, query, calls);
}

std::vector<Call> Roster::takeCallsThrough(NodeIndex suspect) {
    const auto inDoubt = std::ranges::stable_partition(sent_, [&](const AimedCall& each) {
        return std::ranges::count(each.ways.stops, suspect, &Fanout::Stop::node) == 0;
    });
    std::vector<Call> calls;
    std::ranges::transform(inDoubt, std::back_inserter(calls), &AimedCall::call);
    sent_.erase(inDoubt.begin(), inDoubt.end());
    return calls;
}

} // namespace motelens::adaptive
