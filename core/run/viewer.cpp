#include "run/viewer.h"

#include "run/narration.h"
#include "run/route_study.h"
#include "run/sketches.h"
#include "run/summary.h"

#include <fmt/format.h>
#include <set>

namespace motelens {
namespace {

constexpr std::size_t mostDrawn = 2000;

std::optional<MarkView> markFor(const Event& event) {
    using Kind = MarkView::Kind;
    if (const auto* miss = event.as<event::FrameMissed>(); miss && !miss->ack && !miss->broadcast)
        return MarkView{miss->cause == MissCause::Collision ? Kind::Collision : Kind::Loss, miss->to, miss->from};
    if (const auto* drop = event.as<event::Dropped>())
        return MarkView{Kind::Drop, drop->node};
    if (incidentOf(event) == Incident::NewParent)
        return MarkView{Kind::NewParent, event.as<event::ParentChanged>()->node,
                        event.as<event::ParentChanged>()->after};
    using Decided = event::Decision::Kind;
    for (const auto& [decided, kind] : {std::pair(Decided::Reading, Kind::Chosen),
                                        {Decided::Congestion, Kind::Congestion},
                                        {Decided::Repair, Kind::Repair},
                                        {Decided::Activation, Kind::Activation}}) {
        if (const auto* decision = event.as<event::Decision>(); decision && decision->kind == decided)
            return MarkView{kind, decision->node};
    }
    return std::nullopt;
}

/// Newest first, and one for each sender and addressee, so that a busy stretch stays readable.
void addTraffic(NetworkView& view, const Focus& focus) {
    const bool moving = focus.flightTime > Duration();
    std::set<std::tuple<NodeIndex, NodeIndex, int>> drawn;
    for (std::size_t line = focus.last; line > (moving ? 0 : focus.first) && drawn.size() < mostDrawn; --line) {
        const Event& event = focus.script->lines[line - 1].event;
        const double age =
            moving ? Seconds(focus.clock - event.time) / Seconds(focus.flightTime) : PacketView().progress;
        if (age > 3)
            break;
        if (const auto* frame = event.as<event::FrameSent>(); frame && age <= 1) {
            if (drawn.emplace(frame->from, frame->envelope.to, -1 - raw(frame->envelope.traffic)).second)
                view.packets.push_back(
                    {frame->from, frame->envelope.to, frame->envelope.traffic, static_cast<float>(age), line - 1});
        } else if (const auto mark = markFor(event);
                   mark && drawn.emplace(mark->node, mark->other, raw(mark->kind)).second) {
            view.marks.push_back(*mark);
        }
    }
}

} // namespace

const std::vector<NodeIndex>& Viewer::criticalNodes(const Simulation& simulation) {
    const NetworkState& network = simulation.world().network();
    if (nodeOutages_ != network.nodeOutages || linkOutages_ != network.linkOutages) {
        nodeOutages_ = network.nodeOutages;
        linkOutages_ = network.linkOutages;
        critical_ = simulation.connectivity().singlePointsOfFailure(simulation.setup().topology().sink);
    }
    return critical_;
}

NetworkView Viewer::view(History& history, const ViewChoice& choice, const Focus& focus) {
    const Simulation& simulation = history.simulation();
    const World& world = simulation.world();
    const Setup& setup = history.setup();
    const Topology& topology = setup.topology();
    NetworkView view{simulation.sharedSetup(), setup.mainStage().asked->name};
    view.sketch = sketchOf(world);
    view.parents.resize(topology.size(), noNode);
    view.states.resize(topology.size(), NodeState::Down);
    for (const NodeIndex node : topology.nodes.indices()) {
        if (const Program* program = world.program(node)) {
            const ProgramStatus status = program->status();
            view.parents[node] = status.parent;
            view.states[node] =
                status.depth || status.resting || node == topology.sink ? NodeState::OnTree : NodeState::OffTree;
        }
        if (node != topology.sink)
            view.energy += world.energy().used(world.network().counters[node]).total();
    }
    for (std::uint32_t index = 0; index < world.network().linkOutages.size(); ++index) {
        if (world.network().linkOutages[index] != 0)
            view.cutLinks.emplace_back(topology.links.at(LinkIndex{index}).from,
                                       topology.links.at(LinkIndex{index}).link.to);
    }
    addShortestPath(view.sketch, topology);
    if (choice.critical)
        view.critical = criticalNodes(simulation);
    view.heat = meter_.measure(history, choice.heat);
    view.progress = history.progress();
    view.totals = world.network().totals;
    view.sentence =
        focus.script ? narrate(*focus.script, focus.first, focus.last, setup) : epochName(world.epoch(), setup) + '.';
    // Every node speaks during set-up, so all of it at once would hide the tree.
    const bool wholeSetUp =
        focus.first == 0 && simulation.moment() == Moment{setup.calendar().first.previous(), Moment::end};
    if (focus.script && !wholeSetUp)
        addTraffic(view, focus);
    return view;
}

std::vector<StateTable> Viewer::inspect(const Simulation& simulation, NodeIndex node) {
    const Topology& topology = simulation.setup().topology();
    const Nodes& nodes = topology.nodes;
    const auto [alive, status, counters, energy, batteryLeft] = reportOn(simulation.world(), node);
    const bool isSink = node == topology.sink;
    StateTable facts{fmt::format("Node {}{}", raw(nodes.ids[node]), isSink ? " (the sink)" : "")};
    if (!nodes.labels.empty() && !nodes.labels[node].empty())
        facts.rows.push_back({"Label", nodes.labels[node]});
    if (!isSink) {
        facts.rows.push_back(
            {"State", !alive         ? "down"
                      : status.depth ? fmt::format("depth {}, under {}", *status.depth, topology.nameOf(status.parent))
                                     : "cannot reach the sink"});
    }
    facts.rows.push_back(
        {"Position", fmt::format("{}, {} m", valueText(nodes.positions[node].x), valueText(nodes.positions[node].y))});
    facts.rows.push_back(
        {"Frames", fmt::format("{} sent, {} received", grouped(counters.sent), grouped(counters.received))});
    if (counters.missed + counters.dropped > 0)
        facts.rows.push_back(
            {"Lost", fmt::format("{} missed, {} dropped", grouped(counters.missed), grouped(counters.dropped))});
    if (!isSink) {
        facts.rows.push_back(
            {"Energy", fmt::format("{:.4g} J used, {:.5g} J left", energy.total().count(), batteryLeft.count())});
        const Value size = memoryOf(nodes, node, simulation.setup().scenario.mote);
        facts.rows.push_back(
            {"Memory", counted(counters.peakMemory, "byte") + " at most, of " +
                           (isNull(size) ? "a MicaZ's " + std::to_string(profileOf(Platform::MicaZ).memoryBytes)
                                         : "its " + valueText(size))});
    }
    for (const StaticAttribute& attribute : nodes.attributes)
        facts.rows.push_back({attribute.name, valueText(attribute.values[node])});
    std::vector<StateTable> tables = simulation.world().tablesOf(node);
    tables.insert(tables.begin(), std::move(facts));
    return tables;
}

} // namespace motelens
