#include "net/faults.h"

#include "model/deployment.h"

#include <fmt/format.h>

namespace motelens {
namespace {

std::vector<NodeIndex> nodesAround(const Topology& topology, const Position& centre, Metres radius) {
    std::vector<NodeIndex> nodes;
    for (const NodeIndex node : topology.nodes.indices()) {
        const Position& at = topology.nodes.positions[node];
        if (node != topology.sink && distance({centre.x, centre.y}, {at.x, at.y}) <= radius)
            nodes.push_back(node);
    }
    return nodes;
}

/// How many trials fail before one succeeds.
double trialsBefore(Random& random, double chance) {
    return chance >= 1 ? 0 : std::floor(std::log1p(-random.unit()) / std::log1p(-chance));
}

/// Visits each number below `count` with the given chance, without looking at the others.
template <class Visit>
void sample(Random random, std::size_t count, double chance, Visit visit) {
    for (double next = -1; chance > 0;) {
        next += 1 + trialsBefore(random, chance);
        if (next >= static_cast<double>(count))
            return;
        visit(static_cast<std::uint32_t>(next));
    }
}

class ScriptReader {
public:
    ScriptReader(const Scenario& scenario, const Topology& topology) : scenario_(scenario), topology_(topology) {}

    FaultScript read() {
        for (const ScriptedEvent& event : scenario_.events) {
            epoch_ = event.epoch;
            prefix_ = fmt::format("events.{}.", &event - scenario_.events.data());
            nodes("fail", event.fail, true);
            region("fail_region", event.failRegion, true);
            links("cut", event.cut, true);
            nodes("recover", event.recover, false);
            region("recover_region", event.recoverRegion, false);
            links("restore", event.restore, false);
        }
        return std::move(script_);
    }

private:
    NodeIndex named(const std::string& key, NodeId id) const {
        return namedNode(scenario_, prefix_ + key, topology_.nodes, id);
    }

    void nodes(const std::string& key, const NodeIds& ids, bool down) {
        for (const NodeId id : ids) {
            if (named(key, id) == topology_.sink)
                scenario_.reject(prefix_ + key,
                                 fmt::format("node {} is the sink, which cannot fail; cut its links instead", raw(id)));
            script_.emplace(epoch_, Fault{named(key, id), noNode, down});
        }
    }

    void region(const std::string& key, const Numbers& disk, bool down) {
        if (disk.empty())
            return;
        if (disk.size() != 3 || disk[2] < 0)
            scenario_.reject(prefix_ + key, key + " needs three numbers: x, y and a radius of 0 or more");
        for (const NodeIndex node : nodesAround(topology_, {disk[0], disk[1]}, Metres(disk[2])))
            script_.emplace(epoch_, Fault{node, noNode, down});
    }

    void links(const std::string& key, const NodePairs& pairs, bool down) {
        for (const auto& [first, second] : pairs) {
            const NodeIndex a = named(key, first);
            const NodeIndex b = named(key, second);
            if (!topology_.links.between(a, b) && !topology_.links.between(b, a))
                scenario_.reject(prefix_ + key,
                                 fmt::format("there is no link between nodes {} and {}", raw(first), raw(second)));
            script_.emplace(epoch_, Fault{a, b, down});
        }
    }

    const Scenario& scenario_;
    const Topology& topology_;
    FaultScript script_;
    Epoch epoch_;
    std::string prefix_;
};

} // namespace

FaultScript scriptedFaults(const Scenario& scenario, const Topology& topology) {
    return ScriptReader(scenario, topology).read();
}

RandomFaults::RandomFaults(const Scenario& scenario)
    : settings_(scenario.faults), random_(scenario.seed, Stream::Faults) {}

void RandomFaults::add(std::vector<Fault>& faults, Fault fault, Epoch mended) {
    if (open_.try_emplace({fault.node, fault.other}, mended).second)
        faults.push_back(fault);
}

std::vector<Fault> RandomFaults::draw(Epoch epoch, const Topology& topology) {
    std::vector<Fault> faults;
    const bool over = settings_.until && epoch >= *settings_.until;
    std::erase_if(open_, [&](const auto& open) {
        if (over || open.second <= epoch)
            faults.push_back({open.first.first, open.first.second, false, Outage::Random});
        return over || open.second <= epoch;
    });
    if (over || !settings_.any())
        return faults;

    Random now = random_.fork(epoch.number());
    const auto mended = [&] {
        const auto mean = static_cast<double>(settings_.downtime.count());
        return mean == 0 ? Epoch(std::numeric_limits<std::int64_t>::max())
                         : epoch + Epochs(1 + std::llround(trialsBefore(now, 1 / mean)));
    };
    sample(now.fork(1), topology.size(), settings_.nodeRate, [&](std::uint32_t index) {
        if (NodeIndex{index} != topology.sink)
            add(faults, {NodeIndex{index}, noNode, true, Outage::Random}, mended());
    });
    sample(now.fork(2), topology.links.size(), settings_.linkRate, [&](std::uint32_t index) {
        const auto [from, link] = topology.links.at(LinkIndex{index});
        if (link.usable() && (from < link.to || !topology.links.between(link.to, from)))
            add(faults, {from, link.to, true, Outage::Random}, mended());
    });
    if (now.chance(settings_.regionRate)) {
        const NodeIndex centre{now.below(static_cast<std::uint32_t>(topology.size()))};
        const Epoch together = mended();
        for (const NodeIndex node : nodesAround(topology, topology.nodes.positions[centre], settings_.regionRadius))
            add(faults, {node, noNode, true, Outage::Random}, together);
    }
    return faults;
}

} // namespace motelens
