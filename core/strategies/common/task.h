#pragma once

#include "model/topology.h"
#include "net/polymorphic.h"
#include "routing/collector.h"

namespace motelens {

class TreeProgram;

/// A strategy's part of a mote's program. Its state must be plain, copyable data.
class Task {
public:
    virtual ~Task() = default;

    /// The node has the query, and its first epoch has come or is the next.
    virtual void onStart(Port&, TreeProgram&) {}
    /// Another query takes its place.
    virtual void onStop(Port&, TreeProgram&) {}
    virtual void onEpoch(Port&, TreeProgram&) {}
    virtual void onReading(Port&, TreeProgram&, RowView) {}
    /// Returns the last epoch in which a node that missed the bulletin would still want it.
    virtual Epoch onBulletin(Port& port, TreeProgram&, ByteView) { return port.epoch(); }
    /// For kinds of message that are the strategy's own.
    virtual void onMessage(Port&, TreeProgram&, const Incoming&) {}
    virtual void onTimer(Port&, TreeProgram&) {}
    /// A message of such a kind that did not get through.
    virtual void onReturned(Port& port, TreeProgram&, const Returned& message) {
        port.countDrop(message.cause, message.envelope, message.payload);
    }
    virtual void onQueueFree(Port&, TreeProgram&) {}
    /// Counts what is lost with the node.
    virtual void onFailure(Port&) const {}
    // Only where the query has come with the beacons.
    /// What it adds to the node's report.
    virtual Bytes report(Port&, TreeProgram&) { return {}; }
    /// What a child's task has added to its own.
    virtual void onReport(Port&, ByteView) {}

    // At the sink only.
    /// Sees each reading that arrives, and says on which sides it enters the answer.
    virtual Sides admit(Port&, RowView, Sides sides) { return sides; }
    /// Sees each dense message before its readings are admitted.
    virtual void onBundle(Port&, TreeProgram&, const Bundle&, ByteView /*message*/) {}
    /// An epoch's wave is over.
    virtual void onCollected(Port&, TreeProgram&) {}

    /// Bytes that its tables would take on a mote.
    virtual std::size_t memory() const { return 0; }
    /// Whether the answer still waits for something that it will do.
    virtual bool busy() const { return false; }
    virtual void describe(std::vector<StateTable>&, const MoteConfig&, const PerNode<NodeId>&, Epoch) const {}
    virtual NamedCounts counts() const { return {}; }
    virtual void draw(Sketch&, NodeIndex /*self*/) const {}
};

/// How a run's first query is set up.
enum class Opening : std::uint8_t {
    /// Beacons, then a report from every node, and then the query.
    TreeFirst,
    /// The query goes with the beacons, and nodes report only if they are asked later.
    Lean,
    /// The query goes with the beacons, and its tasks add to the reports.
    Survey
};

/// The query as nodes get it. A strategy that tells its nodes more derives from this.
struct NodeQuery : Cargo {
    virtual ~NodeQuery() = default;

    /// The first epoch that it runs in.
    Epoch from;
    /// The selection of each side. With none, every reading is sent.
    std::vector<Expr> selections;
    /// Epochs from one wave to the next, at most.
    Epochs hold{1};
    /// The last epoch that it runs in. Nodes are told only if they hold data.
    Epoch until;
    /// Whether a dense message may take several frames, which then share its header.
    bool spansFrames = false;
    /// A strategy that changes it must tell its nodes.
    Opening opening = Opening::TreeFirst;

    Sides sidesOf(RowView reading) const;
    /// Reads one of this query's tuples into a row as wide as the schema, and says which selections it passed.
    Sides readTuple(ByteReader& in, Epoch now, std::span<Value> reading) const;
    /// The same for a reading of a bundle.
    Sides readTuple(const Bundle& bundle, std::size_t index, std::span<Value> reading) const;

    /// Time for a reading to go up, for what it calls for to come down, and for that to be resent if it is missed.
    Epochs roundTrip(const MoteConfig& config, Epochs lag) const {
        return hold + lag * 2 + config.tree.heartbeat * 2 + Epochs(1);
    }

    /// Has data wait for up to the deadline to fill frames, as far as buffers allow, and coded densely.
    void carryCheaply(const Scenario& scenario, const MoteConfig& config);
    /// Makes the format that `isDense` and `introducing` call for.
    void prepareBundles(const MoteConfig& config);
    /// Whether it selects nothing, as when the user's query is stopped, so that the sensors need not be read.
    bool isIdle() const { return selections.size() == 1 && selections[0].isConstant() && selections[0].value == 0; }
    /// One of the strategy's own bulletins, in words.
    virtual std::string describeBulletin(ByteView, const MoteConfig&) const { return {}; }
    /// One of its own kinds of message in a few words, such as "a search for node 3".
    virtual std::string describeMessage(MessageKind, ByteView, const Topology&) const { return {}; }
    /// The tuples in such a message.
    virtual Bytes tuplesIn(MessageKind, ByteView) const { return {}; }
    /// The densely coded part of a message, if it has one.
    virtual ByteView bundleIn(MessageKind kind, ByteView message) const {
        return kind == MessageKind::Dense ? message : ByteView();
    }
    /// Lines for the summary, from all nodes' counts at the end.
    virtual std::vector<std::pair<std::string, std::string>> remarksOn(const NamedCounts&) const { return {}; }

    void write(ByteWriter& out, const MoteConfig& config, std::uint32_t treeDepth) const;
    void read(ByteReader& in, const MoteConfig& config);
    virtual Polymorphic<Task> makeTask(const MoteConfig& config) const = 0;
    /// Tells it what the smallest mote has left beside the plan's `tableBytes`, if the scenario gives motes a size.
    virtual void setSpareMemory(std::size_t) {}

protected:
    virtual void writeOwn(ByteWriter&, const Schema&) const {}
    virtual void readOwn(ByteReader&, const Schema&) {}

private:
    Sides sidesOfTuple(Sides told, RowView reading) const;
};

/// How a strategy would answer a query.
struct NetworkPlan {
    std::shared_ptr<NodeQuery> query;
    /// Runs at the sink beside the task that every node has.
    Polymorphic<Task> sinkTask = Task();
    /// The most that a node's tables can take, where that could exceed a mote's memory.
    std::size_t tableBytes = 0;
    /// For `explain`.
    std::string description;
    /// The name of the part of each epoch in which data goes up.
    std::string waveName = "Collection";
    /// Whether the sink reports phase-two windows.
    bool hasWindows = false;
    /// What the planner worked out, for summary.json, by dotted name.
    std::map<std::string, double> figures;
    /// Lines for the summary, each with its label.
    std::vector<std::pair<std::string, std::string>> remarks;
    /// Time that it needs before the first epoch, beyond that for the tree and the query.
    Duration setUpTime{};
    /// The name of the phase in which the query goes down.
    std::string spreadName = "Query";
    TreeShape shape = TreeShape::Plain;
};

/// Has nodes apply the plan's selections, and send only what is read after them.
void pushSelections(NodeQuery& query, const Plan& plan);

} // namespace motelens
