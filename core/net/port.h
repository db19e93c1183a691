#pragma once

#include "model/random.h"
#include "model/scenario.h"
#include "net/events.h"
#include "net/sketch.h"
#include "query/groups.h"

#include <any>

namespace motelens {

/// How a node chooses among equally good parents: by lowest id, by the most children so far, or by the fewest.
enum class TreeShape : std::uint8_t { Plain, Gathered, Spread };

/// What every mote of a deployment is programmed with. Nothing here says where any node is or whom it hears.
struct MoteConfig {
    Schema schema;
    Calendar calendar;
    std::size_t nodeCount = 0;
    std::size_t payload = 0;
    bool merge = true;
    /// Whether frames contend for the channel, so that sending must be spread out and queues are bounded.
    bool contended = false;
    /// About how long a frame takes to cross a link.
    Duration hop{};
    TreeSettings tree;
    SubstrateSettings substrate;
    /// Time between the first query's dissemination and the first epoch, for its strategy's own set-up.
    Duration strategySetUp{};
    TreeShape shape = TreeShape::Plain;
    /// Bytes that the smallest mote has, if the scenario gives any a size.
    std::optional<std::size_t> memory;
};

/// Each part of a program has its own. Timers cannot be cancelled: a part ignores one that it no longer needs.
enum class Timer : std::uint8_t {
    Beacon,
    Report,
    Heartbeat,
    Ask,
    Relay,
    Flush,
    Query,
    Wave,
    Collected,
    Close,
    Task,
    SinkTask,
    Resume
};

/// All that a program can see of the world and do to it.
class Port {
public:
    virtual ~Port() = default;

    const MoteConfig& config() const { return *config_; }
    NodeIndex self() const { return self_; }
    Time now() const { return now_; }
    Epoch epoch() const { return epoch_; }
    /// False once the last epoch is over.
    bool sensing() const { return sensing_; }

    /// This epoch's reading with the node's id and static attributes, or nothing if the sensors gave none.
    virtual RowView sense() = 0;
    /// A row with its id, position and static attributes, which cost nothing to read.
    virtual RowView constants() const = 0;
    virtual Random& random() = 0;
    virtual void setTimer(Timer timer, Time at) = 0;
    /// False if the radio's queue is full.
    virtual bool send(const Envelope& envelope, ByteView payload) = 0;

    /// Keeps the radio on for so long, as through a slot of a schedule.
    virtual void listen(Duration) {}

    /// What `decode` makes of the bytes. Simulated motes that were sent the same bytes share one copy.
    virtual const std::any& decoded(ByteView bytes, std::any (*decode)(ByteView, const MoteConfig&)) = 0;

    // For the sink program: its output.
    virtual void deliver(RowView reading, Sides sides) = 0;
    virtual void deliver(Epoch epoch, RowView key, const Group& group) = 0;
    virtual void closeEpoch(Epoch epoch) = 0;

    // Instruments, which a program must not depend on.
    virtual void countDrop(DropCause cause, const Envelope& envelope, ByteView message, std::uint64_t count = 1) = 0;
    virtual void countMemory(std::size_t bytes) = 0;
    virtual std::string nameOf(NodeIndex node) const = 0;
    bool observed() const { return observer_ != nullptr; }
    bool observedInDetail() const { return observer_ && observer_->wantsDetail; }
    template <class What>
    void report(What what) {
        if (observer_)
            observer_->observe({now_, std::move(what)});
    }

protected:
    const MoteConfig* config_ = nullptr;
    Observer* observer_ = nullptr;
    Time now_;
    Epoch epoch_;
    NodeIndex self_{};
    bool sensing_ = false;
};

/// One of a program's tables, for the inspector.
struct StateTable {
    std::string title;
    std::vector<std::string> headings;
    std::vector<std::vector<std::string>> rows;
};

/// What the views and the simulator may read off a program.
struct ProgramStatus {
    NodeIndex parent = noNode;
    std::optional<std::uint32_t> depth;
    /// How many of the sink's queries and filters it has.
    std::uint64_t version = 0;
    /// Messages that it still has to send, and anything else that the answer waits for.
    std::size_t pending = 0;
    /// At the sink: how long it allows for an epoch's data to arrive.
    Duration roundTrip{};
    /// Whether it is off the tree because the plan has no work for it.
    bool resting = false;
    /// At the sink: the time after which the traffic repeats, and how long it is until the sink changes that.
    Epochs cycle{1};
    std::optional<Epochs> steadyFor;
};

using NamedCounts = std::map<std::string, std::uint64_t, std::less<>>;

/// The software of one mote. Its state must be plain, copyable data.
class Program {
public:
    virtual ~Program() = default;

    virtual void onBoot(Port& port) = 0;
    virtual void onEpoch(Port& port) = 0;
    virtual void onTimer(Port& port, Timer timer) = 0;
    virtual void onMessage(Port& port, const Incoming& message) = 0;
    virtual void onReturned(Port& port, const Returned& message) = 0;
    /// The radio's queue, which had been full, has emptied.
    virtual void onQueueFree(Port& port) = 0;
    /// Takes over what the program that ran until the node failed had written to flash.
    virtual void inherit(const Program&) {}
    /// At the sink: so many steady epochs are taken to have passed, though the clock has not moved.
    virtual void onSkip(Epochs) {}
    /// Whether it takes no reading in that epoch because another node senses in its place.
    virtual bool standsBy(Epoch) const { return false; }

    virtual ProgramStatus status() const = 0;
    /// An instrument: counts what is lost with the node.
    virtual void onFailure(Port& port) const = 0;
    virtual std::vector<StateTable> tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const = 0;
    /// Figures for the summary, by dotted name. It adds up all nodes'.
    virtual NamedCounts counts() const = 0;
    virtual void draw(Sketch&, NodeIndex /*self*/) const {}
};

} // namespace motelens
