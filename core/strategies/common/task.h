#pragma once

#include "net/polymorphic.h"
#include "routing/collector.h"

namespace motelens {

class TreeProgram;

/// A strategy's part of a mote's program. Its state must be plain, copyable data.
class Task {
public:
    virtual ~Task() = default;

    virtual void onEpoch(Port&, TreeProgram&) {}
    virtual void onReading(Port&, TreeProgram&, RowView) {}
    /// Returns the last epoch in which a node that missed the bulletin would still want it.
    virtual Epoch onBulletin(Port& port, TreeProgram&, ByteView) { return port.epoch(); }
    /// For kinds of message that are the strategy's own.
    virtual void onMessage(Port&, TreeProgram&, const Incoming&) {}
    virtual void onTimer(Port&, TreeProgram&) {}

    // At the sink only.
    /// Sees each reading that arrives, and says on which sides it enters the answer.
    virtual Sides admit(Port&, RowView, Sides sides) { return sides; }
    /// An epoch's wave is over.
    virtual void onCollected(Port&, TreeProgram&) {}

    /// Bytes that its tables would take on a mote.
    virtual std::size_t memory() const { return 0; }
    /// Whether the answer still waits for something that it will do.
    virtual bool busy() const { return false; }
    virtual void describe(std::vector<StateTable>&, const MoteConfig&, Epoch) const {}
    virtual NamedCounts counts() const { return {}; }
};

/// The query as nodes get it. A strategy that tells its nodes more derives from this.
struct NodeQuery : Cargo {
    virtual ~NodeQuery() = default;

    /// The first epoch that it runs in.
    Epoch from;
    /// The selection of each side. With none, every reading is sent.
    std::vector<Expr> selections;
    /// Whether the sink, or other nodes, send something down or across between waves.
    bool twoWay = false;

    Sides sidesOf(RowView reading) const;
    /// Reads one of this query's tuples into a row as wide as the schema, and says which selections it passed.
    Sides readTuple(ByteReader& in, Epoch now, std::span<Value> reading) const;
    /// Whether it selects nothing, as when the user's query is stopped, so that the sensors need not be read.
    bool isIdle() const { return selections.size() == 1 && selections[0].isConstant() && selections[0].value == 0; }
    /// One of the strategy's own bulletins, in words.
    virtual std::string describeBulletin(ByteView, const MoteConfig&) const { return {}; }

    void write(ByteWriter& out, const MoteConfig& config, std::uint32_t treeDepth) const;
    void read(ByteReader& in, const MoteConfig& config);
    virtual Polymorphic<Task> makeTask(const MoteConfig& config) const = 0;

protected:
    virtual void writeOwn(ByteWriter&, const Schema&) const {}
    virtual void readOwn(ByteReader&, const Schema&) {}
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
};

/// Has nodes apply the plan's selections, and send only what is read after them.
void pushSelections(NodeQuery& query, const Plan& plan);

} // namespace motelens
