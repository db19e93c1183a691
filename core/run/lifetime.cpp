#include "run/lifetime.h"

#include "model/input_limits.h"
#include "run/summary.h"
#include "strategies/snee/compiler/workload.h"

#include <fmt/format.h>
#include <set>
#include <utility>

namespace motelens {
namespace {

/// A stretch is the fewest whole cycles that take this long, which also covers a few of the tree's heartbeats.
constexpr Epochs shortestStretch{40};
/// Traffic that differs from one stretch to the next is averaged over this many.
constexpr std::int64_t stretchesInMean = 8;

/// The same set-up with as many epochs as can be had.
std::shared_ptr<const Setup> unending(const Setup& setup) {
    auto longer = std::make_shared<Setup>(setup);
    const std::shared_ptr<const Deployment>& deployment = setup.deployment;
    longer->scenario.epochs =
        deployment->trace()
            ? std::nullopt
            : std::optional(std::min(limits::epochs,
                                     Epochs(static_cast<std::int64_t>(limits::runLength / setup.scenario.period))));
    longer->deployment = std::make_shared<Deployment>(
        longer->scenario, std::shared_ptr<const Topology>(deployment, &deployment->topology()),
        std::shared_ptr<const Trace>(deployment, deployment->trace()));
    longer->stages.back().to = longer->deployment->lastEpoch();
    return longer;
}

/// Counts the rows that reach the sink. It keeps no audit, and forgets what is too old to be joined.
class RowCounter final : public Recipient {
public:
    explicit RowCounter(const Setup& setup) : setup_(setup) {
        for (const Stage& stage : setup.stages)
            answers_.emplace_back(stage.plan, false);
    }

    std::uint64_t rows() const {
        std::uint64_t total = 0;
        for (const Answer& answer : answers_)
            total += answer.rowCount();
        return total;
    }

    void beginEpoch(const World& world, const EpochReadings&) override {
        Answer& answer = answerOf(world.epoch());
        const Join* join = answer.plan().join();
        oldest_ = world.epoch() - setup_.scenario.query.deadline - setup_.scenario.tree.heartbeat * 10 -
                  (join ? join->window.reach() : Epochs(0));
        answer.expectNothingBefore(oldest_);
        arrived_.erase(arrived_.begin(), arrived_.lower_bound(oldest_));
    }
    void deliver(Time, RowView reading, Sides sides) override {
        const Epoch epoch = epochOf(reading);
        if (epoch < oldest_)
            return;
        const Nodes& nodes = setup_.topology().nodes;
        Sides& before = arrived_.try_emplace(epoch, nodes.size()).first->second[nodes.find(nodeOf(reading)).value()];
        answerOf(epoch).add(reading, {static_cast<std::uint8_t>(sides.bits & ~before.bits)}, {});
        before.add(sides);
    }
    void deliver(Time, Epoch epoch, RowView key, const Group& group) override {
        answerOf(epoch).merge(epoch, key, group);
    }
    void closeEpoch(Time, Epoch epoch) override { answerOf(epoch).close(epoch, {}); }

private:
    Answer& answerOf(Epoch epoch) { return answers_[setup_.stageAt(epoch)]; }

    const Setup& setup_;
    std::vector<Answer> answers_;
    Epoch oldest_;
    std::map<Epoch, PerNode<Sides>> arrived_;
};

/// Simulates until the traffic is seen to repeat, then counts it again for as long as nothing can happen.
class LifeRun {
public:
    /// `failures` are the ages, in rising order, at which a relay is to fail.
    LifeRun(const Setup& setup, std::vector<Epochs> failures)
        : setup_(unending(setup)), simulation_(setup_), rows_(*setup_), failures_(std::move(failures)) {
        const Topology& topology = setup.topology();
        const PerNode<Sides> sides = snee::sidesByNode(*setup.stages.back().plan, *setup.deployment);
        const PerNode<std::uint32_t> hops = Connectivity(topology.links).hopsFrom(topology.sink);
        for (const NodeIndex node : topology.nodes.indices()) {
            if (!sides[node].none() && hops[node] != noPath)
                sources_[node] = {node};
            else if (!sides[node].none())
                unreachable_ = node;
        }
        for (const auto& [sourceId, standInId] : setup.scenario.overlay.equipotent) {
            const auto source = sources_.find(topology.nodes.find(sourceId).value_or(noNode));
            const NodeIndex standIn = topology.nodes.find(standInId).value_or(noNode);
            if (source != sources_.end() && sources_.erase(standIn) > 0)
                source->second.push_back(standIn);
        }
        scriptEnds_ = std::max(setup.stages.back().from, setup.faults.empty() ? Epoch() : setup.faults.rbegin()->first);
        if (setup.scenario.faults.any())
            scriptEnds_ = std::max(scriptEnds_, setup.scenario.faults.until.value_or(setup_->deployment->lastEpoch()));
    }

    std::optional<Life> run(const KeepGoing& keepGoing) {
        if (sources_.empty() && unreachable_ != noNode)
            return Life{.end = Life::End::SourceLost, .lostSource = unreachable_};
        simulation_.runEpoch(rows_);
        restartSample();
        while (!isOver()) {
            if (keepGoing && !keepGoing(shareDone()))
                return std::nullopt;
            runStretch();
            if (setup_->scenario.lifetime.skip)
                skipIfSteady();
        }
        life_.length = time(wholeUntil_);
        life_.cycles = static_cast<std::uint64_t>(wholeUntil_.count() / firstCycle_.count());
        life_.rows = rowsWhileWhole_;
        life_.simulated = age_ - skipped_;
        std::erase_if(life_.casualties, [this](const Casualty& casualty) { return casualty.time > life_.length; });
        for (Casualty& casualty : life_.casualties)
            casualty.rows = std::min(casualty.rows, life_.rows);
        return life_;
    }

private:
    const World& world() const { return simulation_.world(); }
    const Topology& topology() const { return setup_->topology(); }
    ProgramStatus sinkStatus() const { return world().program(topology().sink)->status(); }
    Seconds time(Epochs age) const { return setup_->scenario.period * static_cast<double>(age.count()); }
    std::uint64_t rows() const { return rows_.rows() + rowsSkipped_; }
    Joules used(const NetworkState& state, NodeIndex node) const {
        return world().energy().used(state.counters[node]).total();
    }

    double shareDone() const {
        double most = 0;
        for (const auto& [source, nodes] : sources_)
            most = std::max(most, source == topology().sink
                                      ? 0
                                      : used(world().network(), source).count() / world().battery(source).count());
        return std::min(most, 1.0);
    }

    /// Whether a node or link that is down now could come back.
    bool mayBeMended() const {
        const NetworkState& network = world().network();
        const auto recent = setup_->faults.lower_bound(world().epoch() - patience());
        const bool scripted =
            std::any_of(recent, setup_->faults.end(), [](const auto& due) { return !due.second.down; });
        const FaultSettings& random = setup_->scenario.faults;
        const bool anyEmpty = std::ranges::any_of(network.nodeOutages,
                                                  [](std::uint8_t each) { return (each & raw(Outage::Battery)) != 0; });
        return scripted ||
               (random.any() && random.downtime > Epochs(0) && !anyEmpty &&
                world().epoch() <= scriptEnds_ + patience()) ||
               world().epoch() <= setup_->stages.back().from + patience();
    }

    /// Ample for a spare to be woken, a tree to heal or a new plan to start.
    Epochs patience() const { return sinkStatus().cycle * 3 + setup_->scenario.tree.heartbeat * 3; }

    bool isOver() {
        if (age_ - wholeUntil_ > patience() && sinkStatus().steadyFor != Epochs(0) && !mayBeMended())
            life_.end = Life::End::SourceLost;
        else if (world().epoch() >= setup_->deployment->lastEpoch())
            life_.end = setup_->deployment->trace() ? Life::End::TraceEnded : Life::End::TimeLimit;
        else
            return time(age_) >= limits::runLength;
        return true;
    }

    /// Each live node's parent; `noNode` for the rest.
    PerNode<NodeIndex> parents() const {
        PerNode<NodeIndex> all(topology().size(), noNode);
        for (const NodeIndex node : topology().nodes.indices())
            all[node] = world().program(node) ? world().program(node)->status().parent : noNode;
        return all;
    }

    bool reachesSink(NodeIndex node) const {
        const Links& links = topology().links;
        for (std::size_t hops = 0; node != topology().sink; ++hops) {
            const NodeIndex parent = parents_[node];
            if (parent == noNode || hops == topology().size() ||
                world().network().isCut(links, *links.between(node, parent)))
                return false;
            node = parent;
        }
        return true;
    }

    void survey() {
        const PerNode<NodeIndex> now = parents();
        steady_ &= now == parents_;
        parents_ = now;
        const auto lost = std::ranges::find_if(sources_, [this](const auto& source) {
            return std::ranges::none_of(source.second, [this](NodeIndex node) { return reachesSink(node); });
        });
        if (lost == sources_.end())
            life_.lostSource = noNode;
        else if (life_.lostSource == noNode)
            life_.lostSource = lost->first;
    }

    /// The relay where most meets, as the paper chooses. A spare that has taken over is the last choice.
    void failRelay() {
        PerNode<int> children(topology().size());
        for (const NodeIndex parent : parents_) {
            if (parent != noNode)
                ++children[parent];
        }
        std::vector<NodeIndex> relays;
        std::ranges::copy_if(topology().nodes.indices(), std::back_inserter(relays), [&](NodeIndex node) {
            return children[node] > 0 && parents_[node] != noNode && !sources_.contains(node);
        });
        if (relays.empty())
            return;
        if (firstRelays_.empty())
            firstRelays_ = {relays.begin(), relays.end()};
        const NodeIndex victim = std::ranges::max(relays, {}, [&](NodeIndex node) {
            return std::tuple(firstRelays_.contains(node), children[node] > 1, world().network().counters[node].sent);
        });
        auto next = std::make_shared<Setup>(simulation_.setup());
        next->faults.emplace(world().epoch().next(), Fault{victim});
        simulation_.adopt(next);
    }

    void runStretch() {
        const Epochs cycle = sinkStatus().cycle;
        firstCycle_ = age_ == Epochs(0) ? cycle : firstCycle_;
        const Epochs length = cycle * ((shortestStretch + cycle - Epochs(1)).count() / cycle.count());
        const NetworkCounters before = world().network().totals;
        steady_ = length == stretch_ && sinkStatus().steadyFor.value_or(length * 2) > length;
        stretch_ = length;
        if (parents_.empty())
            survey();
        for (Epochs done; done < length && world().epoch() < setup_->deployment->lastEpoch(); done += Epochs(1)) {
            for (; !failures_.empty() && failures_.front() <= age_; failures_.erase(failures_.begin()))
                failRelay();
            const PerNode<std::uint8_t> outages = world().network().nodeOutages;
            const std::uint64_t rowsBefore = rows();
            simulation_.runEpoch(rows_);
            if (outages != world().network().nodeOutages)
                noteCasualties(outages, rowsBefore);
            if (outages != world().network().nodeOutages || done + Epochs(1) == length || life_.lostSource != noNode ||
                world().epoch() <= scriptEnds_)
                survey();
            age_ += Epochs(1);
            if (life_.lostSource == noNode) {
                wholeUntil_ = age_;
                rowsWhileWhole_ = rows();
            }
        }
        const std::uint64_t frames = world().network().totals.frames.total() - before.frames.total();
        repeats_ = std::exchange(lastFrames_, frames) == frames;
        ++stretches_;
        if (!steady_ || life_.lostSource != noNode || world().epoch() <= scriptEnds_ ||
            sinkStatus().steadyFor == Epochs(0))
            restartSample();
    }

    void noteCasualties(const PerNode<std::uint8_t>& outages, std::uint64_t rowsBefore) {
        steady_ = false;
        for (const NodeIndex node : topology().nodes.indices()) {
            const std::uint8_t now = world().network().nodeOutages[node];
            if (outages[node] == 0 && now != 0 && parents_[node] != noNode)
                life_.casualties.push_back({time(age_), node, (now & raw(Outage::Battery)) != 0, rowsBefore});
        }
    }

    void restartSample() {
        sampleStart_ = world().network();
        rowsAtSampleStart_ = rows();
        stretches_ = 0;
    }

    /// Taken far ahead, since the model charges no sleep until a node has lived as long as its set-up kept it busy.
    Joules usedInSample(NodeIndex node) const {
        const auto after = [&](double samples) {
            NodeCounters counters = world().network().counters[node];
            counters.repeatSince(sampleStart_.counters[node], samples);
            return world().energy().used(counters).total();
        };
        constexpr double farAhead = 10'000;
        return after(farAhead + 1) - after(farAhead);
    }

    void skipIfSteady() {
        if (stretches_ < (repeats_ ? 1 : stretchesInMean))
            return;
        const auto sampled = static_cast<double>((stretch_ * stretches_).count());
        double room =
            (limits::runLength - time(age_)) / setup_->scenario.period + static_cast<double>(stretch_.count());
        if (const auto steadyFor = sinkStatus().steadyFor)
            room = std::min(room, static_cast<double>(steadyFor->count() - 1));
        if (!failures_.empty())
            room = std::min(room, static_cast<double>((failures_.front() - age_).count()));
        for (const NodeIndex node : topology().nodes.indices()) {
            const Joules spent = used(world().network(), node);
            const double rate = usedInSample(node).count() / sampled;
            // A node with no part in the traffic can run out unnoticed, and is switched off at the next epoch.
            const bool silent = world().network().counters[node].sent == sampleStart_.counters[node].sent;
            if (node != topology().sink && world().network().alive(node) && rate > 0 &&
                (!silent || parents_[node] != noNode))
                room = std::min(room, (world().battery(node) - spent).count() / rate);
        }
        const Epochs skipped = stretch_ * static_cast<std::int64_t>(room / static_cast<double>(stretch_.count()));
        if (skipped <= Epochs(0))
            return;
        rowsSkipped_ += static_cast<std::uint64_t>(std::llround(static_cast<double>(rows() - rowsAtSampleStart_) *
                                                                static_cast<double>(skipped.count()) / sampled));
        simulation_.repeatSince(sampleStart_, stretch_ * stretches_, skipped);
        skipped_ += skipped;
        wholeUntil_ = age_ += skipped;
        rowsWhileWhole_ = rows();
        restartSample();
    }

    std::shared_ptr<const Setup> setup_;
    Simulation simulation_;
    RowCounter rows_;
    std::vector<Epochs> failures_;
    /// Each source, and the nodes of which one must be able to deliver for it.
    std::map<NodeIndex, std::vector<NodeIndex>> sources_;
    /// A source that never could deliver, and so does not count while any other can.
    NodeIndex unreachable_ = noNode;
    std::set<NodeIndex> firstRelays_;
    /// Nothing is skipped until the scenario's own events are over, since they go by the clock.
    Epoch scriptEnds_;
    Life life_;
    Epochs firstCycle_{1};

    Epochs age_;
    Epochs skipped_;
    std::uint64_t rowsSkipped_ = 0;
    Epochs wholeUntil_;
    std::uint64_t rowsWhileWhole_ = 0;
    PerNode<NodeIndex> parents_;

    Epochs stretch_;
    bool steady_ = false;
    bool repeats_ = false;
    std::uint64_t lastFrames_ = 0;
    std::int64_t stretches_ = 0;
    NetworkState sampleStart_;
    std::uint64_t rowsAtSampleStart_ = 0;
};

} // namespace

std::optional<LifeStudy> studyLife(const Setup& setup, const KeepGoing& keepGoing) {
    const Scenario& scenario = setup.scenario;
    const bool hasSpares =
        setup.mainStage().used->compiler && (scenario.overlay.k > 0 || scenario.overlay.mode == OverlayMode::Replan);
    Scenario bare = scenario;
    bare.overlay.k = 0;
    bare.overlay.mode = OverlayMode::Paper;
    const std::shared_ptr<const Setup> plain = hasSpares ? prepare(std::move(bare), setup.deployment) : nullptr;

    std::vector<Epochs> failures;
    if (const std::int64_t count = scenario.lifetime.failures; count > 0) {
        const auto undisturbed = LifeRun(plain ? *plain : setup, {}).run(keepGoing);
        if (!undisturbed)
            return std::nullopt;
        const double apart = undisturbed->length / scenario.period / static_cast<double>(count + 1);
        while (std::ssize(failures) < count)
            failures.emplace_back(std::llround(apart * static_cast<double>(failures.size() + 1)));
    }
    const auto life = LifeRun(setup, failures).run(keepGoing);
    const auto without = life && plain ? LifeRun(*plain, failures).run(keepGoing) : std::nullopt;
    return life && (without || !plain) ? std::optional(LifeStudy{*life, without}) : std::nullopt;
}

std::string lifeText(const Life& life, const Topology& topology) {
    const std::string ending = life.end == Life::End::SourceLost
                                   ? "until " + topology.nameOf(life.lostSource) + " cannot deliver"
                               : life.end == Life::End::TraceEnded ? "and still alive when the trace ends"
                                                                   : "and still alive at the limit of a run";
    return fmt::format("{} ({}, {}), {}", spanText(life.length), counted(life.cycles, "cycle"),
                       counted(life.rows, "row"), ending);
}

} // namespace motelens
