#include "strategies/snee/base_station.h"

#include "strategies/snee/compiler/forecast.h"
#include "strategies/snee/compiler/overlay.h"

#include <fmt/format.h>
#include <utility>

namespace motelens::snee {
namespace {

constexpr Sketch::Layer logicalLayer{"Logical nodes", 2};
constexpr Sketch::Layer shortageLayer{"Short of spares", 3};
/// The share of a cycle's last epoch after which its groups are closed.
constexpr double closingTime = 0.98;
constexpr std::size_t codeBytesPerCycle = 100;

/// How long before it starts a layout has to be sent out.
Epochs noticeFor(const Problem& problem, const Layout& layout) {
    // An epoch more, so that there is time to plan round a node that turns out to be down.
    return problem.config.calendar.covering(programmingTime(problem, layout)) + Epochs(1);
}

} // namespace

BaseStation::BaseStation(std::vector<Assignment> assignments)
    : assignments_(std::make_shared<std::vector<Assignment>>(std::move(assignments))) {}

void BaseStation::onBoot(Port& port) {
    MoteProgram::onBoot(port);
    epoch_ = port.epoch();
    port.report(event::PhaseBegan{"Programming", "The sink sends each node of the plan, and each spare, its program."});
    planAhead(port);
    if (!coming_.empty() && coming_.front().from == port.config().calendar.first)
        running_ = coming_.front();
}

void BaseStation::publish(Port& port, Edition edition) {
    edition.serial = latest_ ? latest_->serial + 1 : 1;
    if (latest_ && latest_->assignment != edition.assignment)
        programmed_.clear();
    std::erase_if(coming_, [&](const Edition& other) { return other.from >= edition.from; });
    coming_.push_back(edition);
    latest_ = std::move(edition);
    // Those that the new layout leaves out are told to stop.
    std::set<NodeIndex> nodes = std::exchange(programmed_, {});
    for (const Site& site : latest_->reign().layout.sites)
        programmed_.insert(site.members.begin(), site.members.end());
    std::erase_if(nodes, [this](NodeIndex node) { return down_.contains(node); });
    nodes.insert(programmed_.begin(), programmed_.end());
    undelivered_.clear();
    resendPause_ = Epochs(1);
    sendPrograms(port, nodes);
}

void BaseStation::sendPrograms(Port& port, const std::set<NodeIndex>& nodes) {
    const Problem& problem = latest_->problem();
    const Layout& layout = latest_->reign().layout;
    PerNode<const Site*> siteOf(problem.graph.size());
    for (const Site& site : layout.sites) {
        for (const NodeIndex member : site.members)
            siteOf[member] = &site;
    }
    // Programs go down the plan's own tree, and leave it only to get round a node that is down.
    constexpr double offTree = 1e4, throughFailed = 1e9;
    const Parents ways = problem.graph
                             .pathsToSink([&](NodeIndex child, NodeIndex parent) {
                                 const bool planned = siteOf[child] && layout[siteOf[child]->parent].node() == parent;
                                 const bool spent =
                                     parent != port.self() && latest_->reign().batteries[parent] <= Joules();
                                 return (planned ? 1 : offTree) + (spent || down_.contains(parent) ? throughFailed : 0);
                             })
                             .parents;
    std::set<NodeIndex> served;
    for (const NodeIndex node : nodes) {
        if (served.contains(node))
            continue;
        Role role = siteOf[node] ? roleOf(problem, layout, *siteOf[node]) : Role();
        role.serial = latest_->serial;
        role.from = latest_->from;
        role.until = latest_->assignment->until;
        role.query = latest_->assignment->query;
        Parcel parcel{.type = Parcel::Type::Role, .codeBytes = siteOf[node] ? problem.codeBytes : 0};
        for (NodeIndex hop = node; hop != noNode; hop = ways[hop])
            parcel.route.push_back(hop);
        std::ranges::reverse(parcel.route);
        std::ranges::copy_if(role.members, std::back_inserter(parcel.alsoFor), [&](NodeIndex member) {
            return member != node && nodes.contains(member) && ways[member] == ways[node];
        });
        served.insert(parcel.alsoFor.begin(), parcel.alsoFor.end());
        ByteWriter out(parcel.role);
        role.write(out, port.config());
        dispatch(port, parcel, role.query->number);
    }
}

/// The first end of a cycle by which the layout can have been sent out.
Epoch BaseStation::nextStart(const Layout& layout) const {
    const std::int64_t cycle = running_->reign().layout.cycle.count();
    const std::int64_t earliest = (epoch_ + noticeFor(running_->problem(), layout) - running_->from).count();
    return running_->from + Epochs((earliest + cycle - 1) / cycle * cycle);
}

std::optional<Epochs> BaseStation::untilNextReign() const {
    if (!running_ || !coming_.empty() || !running_->reign().length)
        return std::nullopt;
    const Layout& next = running_->succession->reigns[running_->index + 1].layout;
    return running_->from + *running_->reign().length - running_->skipped - noticeFor(running_->problem(), next) -
           epoch_;
}

/// A source is never left out, since no other node can do its work and it may come back.
bool BaseStation::usesFailedNodes(const Layout& layout, bool evenAsSpares) const {
    const auto isDown = [this](NodeIndex node) { return down_.contains(node); };
    return std::ranges::any_of(layout.motes(), [&](const Site& site) {
        if (site.children.empty())
            return false;
        return evenAsSpares && !site.senses ? std::ranges::any_of(site.members, isDown)
                                            : std::ranges::all_of(site.members, isDown);
    });
}

void BaseStation::planAfresh(Port& port) {
    const Problem& problem = running_->problem();
    const Reign& reign = running_->reign();
    const Seconds inForce =
        Seconds(problem.config.calendar.period) * (epoch_ - running_->from + running_->skipped).count();
    const Seconds age = reign.start + inForce;
    Batteries left = afterRunning(problem, reign.layout, reign.batteries, inForce);
    for (const NodeIndex node : down_)
        left[node] = Joules();
    std::optional<Layout> layout = thriftyLayout(problem, reign.layout, left, plan()->bound - age);
    // With no way round, it keeps to the layout that it has, in case the node comes back.
    if (!layout) {
        Succession kept{{reign}};
        kept.reigns.front().length.reset();
        running_->succession = std::make_shared<Succession>(std::move(kept));
        running_->index = 0;
        return;
    }
    const Epoch start = nextStart(*layout);
    ++replans_;
    if (port.observed())
        port.report(event::Decision{
            port.self(), event::Decision::Kind::Notable,
            fmt::format("The sink plans round the nodes that are down, from epoch {}.", start.number())});
    publish(port, {running_->assignment,
                   std::make_shared<Succession>(planSuccession(problem, std::move(*layout), left, age, plan()->bound)),
                   0, start});
}

void BaseStation::planAhead(Port& port) {
    for (; assignmentsSent_ < assignments_->size(); ++assignmentsSent_) {
        const Assignment& next = (*assignments_)[assignmentsSent_];
        const CompiledPlan& compiled = *next.query->compiled;
        if (next.from - noticeFor(compiled.problem, compiled.layout()) > epoch_)
            break;
        publish(port, {&next, compiled.succession, 0, next.from});
    }
    if (!undelivered_.empty() && epoch_ >= resendAt_ && port.sensing()) {
        // A node may be gone for good, so the more code there is to send, the more rarely it is tried.
        const auto cycles = static_cast<std::int64_t>(1 + latest_->problem().codeBytes / codeBytesPerCycle);
        resendPause_ = std::min(resendPause_ * 2, latest_->reign().layout.cycle * cycles);
        resendAt_ = epoch_ + resendPause_;
        sendPrograms(port, std::exchange(undelivered_, {}));
    }
    const bool newsOfFailure = std::exchange(newsOfFailure_, false);
    if (!running_ || latest_->assignment != running_->assignment || running_->problem().mode != OverlayMode::Replan ||
        !port.sensing())
        return;
    if (newsOfFailure && usesFailedNodes(latest_->reign().layout, !coming_.empty()))
        return planAfresh(port);
    if (const auto wait = untilNextReign(); !wait || *wait > Epochs(0))
        return;
    const Layout& next = running_->succession->reigns[running_->index + 1].layout;
    if (usesFailedNodes(next, true))
        return planAfresh(port);
    const Epoch start = nextStart(next);
    ++replans_;
    if (port.observed())
        port.report(event::Decision{
            port.self(), event::Decision::Kind::Notable,
            fmt::format("The sink sends out a plan that moves the load to fuller batteries, from epoch {}.",
                        start.number())});
    publish(port, {running_->assignment, running_->succession, running_->index + 1, start});
}

void BaseStation::onEpoch(Port& port) {
    epoch_ = port.epoch();
    for (; !coming_.empty() && coming_.front().from <= epoch_; coming_.erase(coming_.begin()))
        running_ = coming_.front();
    if (running_ && running_->assignment->until && epoch_ > *running_->assignment->until)
        running_.reset();
    MoteProgram::onEpoch(port);
    planAhead(port);
    if (running_ && running_->assignment->closesEpochs && port.sensing())
        open_.push_back(epoch_);
    if (!endsCycle(port))
        return;
    if (port.observedInDetail())
        port.setTimer(Timer::Wave, port.now() + layout()->acquisition - Duration(1));
    if (!open_.empty())
        port.setTimer(Timer::Close, port.now() + scaled(port.config().calendar.period, closingTime));
}

void BaseStation::onTimer(Port& port, Timer timer) {
    if (timer == Timer::Wave) {
        port.report(event::PhaseBegan{"Agenda", "Each node sends in its slot, children before their parent."});
    } else if (timer == Timer::Close) {
        for (const Epoch epoch : std::exchange(open_, {}))
            port.closeEpoch(epoch);
    } else {
        MoteProgram::onTimer(port, timer);
    }
}

void BaseStation::onSkip(Epochs skipped) {
    if (running_)
        running_->skipped += skipped;
}

void BaseStation::onReading(Port& port, RowView reading, Sides sides) {
    port.deliver(reading, sides);
}

void BaseStation::onData(Port& port, const Incoming& message) {
    const Assignment& assignment = *std::ranges::find(*assignments_, message.envelope.query,
                                                      [](const Assignment& each) { return each.query->number; });
    const NodeQuery& query = *assignment.query;
    down_.erase(message.from);
    std::vector<Value> row(port.config().schema.columns.size(), null);
    Group group;
    for (ByteReader in(message.payload); !in.done();) {
        const ByteView rest = in.rest();
        if (!query.aggregator) {
            const Sides sides = query.readTuple(in, epoch_, row);
            port.deliver(row, sides);
        } else if (const Epoch epoch = query.partials->read(in, epoch_, row, group);
                   std::ranges::binary_search(open_, epoch)) {
            port.deliver(epoch, row, group);
        } else {
            port.countDrop(DropCause::TooOld, message.envelope, rest.first(rest.size() - in.rest().size()));
        }
    }
}

void BaseStation::onNews(Port&, const Signal& news) {
    if (news.type == Signal::Type::Down) {
        newsOfFailure_ |= down_.insert(news.subject).second;
        return;
    }
    down_.erase(news.subject);
    if (news.type == Signal::Type::Woken) {
        ++activations_;
    } else {
        undelivered_.insert(news.subject);
        resendAt_ = epoch_;
    }
}

void BaseStation::onUndelivered(Port& port, const Parcel& parcel) {
    onNews(port, {.type = Signal::Type::Down, .subject = parcel.route.at(parcel.blocked)});
    if (programmed_.contains(parcel.route.back()) || !down_.contains(parcel.route.back()))
        undelivered_.insert(parcel.route.back());
    undelivered_.insert(parcel.alsoFor.begin(), parcel.alsoFor.end());
}

ProgramStatus BaseStation::status() const {
    ProgramStatus status = MoteProgram::status();
    status.depth = 0;
    status.resting = false;
    status.pending += open_.size();
    status.steadyFor = !coming_.empty() || newsOfFailure_ ? std::optional(Epochs(0)) : untilNextReign();
    return status;
}

NamedCounts BaseStation::counts() const {
    return {{"overlay.activations", activations_}, {"overlay.replans", replans_}};
}

void BaseStation::draw(Sketch& sketch, NodeIndex self) const {
    MoteProgram::draw(sketch, self);
    if (!running_)
        return;
    for (const Site& site : layout()->motes()) {
        if (site.spares() > 0)
            sketch.shapes.push_back(
                {&logicalLayer, Sketch::Style::Outline, {site.members.begin(), site.members.end()}});
        if (shortfall(running_->problem(), site) > 0)
            sketch.shapes.push_back({&shortageLayer, Sketch::Style::Ring, {site.node()}});
    }
}

} // namespace motelens::snee
