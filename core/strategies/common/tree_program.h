#pragma once

#include "routing/bulletins.h"
#include "strategies/common/task.h"

namespace motelens {

/// A bulletin's first byte is this for a query, and otherwise the number of the query whose task it is for.
inline constexpr std::uint8_t queryBulletin = 0xff;

/// Makes a shared_ptr<const NodeQuery> of the rest of a query's bulletin.
using QueryDecoder = std::any (*)(ByteView, const MoteConfig&);

/// The program of a node that answers queries over a routing tree. The query that it is sent gives it a strategy's
/// task.
class TreeProgram : public Program {
public:
    explicit TreeProgram(QueryDecoder decoder, bool isSink = false) : tree_(isSink), decoder_(decoder) {}

    bool isSink() const { return tree_.isSink(); }
    bool hasQuery() const { return query_ != nullptr; }
    const NodeQuery& query() const { return *query_; }
    const Tree& tree() const { return tree_; }
    Tree& tree() { return tree_; }
    const Bulletins& bulletins() const { return bulletins_; }
    /// Sends a reading to the sink.
    virtual void submit(Port& port, RowView reading, Sides sides);
    virtual void reportFault(Port& port, NodeIndex suspect) { collector_.reportFault(port, tree_, suspect); }
    void reportOutflow(Port& port, Outflow outflow) { collector_.reportOutflow(port, tree_, outflow); }
    /// Sends a bulletin to every node's task, this one's included. For the sink.
    void publish(Port& port, ByteView body) { publishAs(port, query_->number, body); }

    void onBoot(Port& port) override;
    void onEpoch(Port& port) override;
    void onTimer(Port& port, Timer timer) override;
    void onMessage(Port& port, const Incoming& message) override;
    void onReturned(Port& port, const Returned& message) override;
    void onQueueFree(Port& port) override;

    ProgramStatus status() const override;
    void onFailure(Port& port) const override;
    std::vector<StateTable> tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const override;
    NamedCounts counts() const override { return task_ ? task_->counts() : NamedCounts(); }
    void draw(Sketch& sketch, NodeIndex self) const override;

protected:
    void publishAs(Port& port, std::uint8_t firstByte, ByteView body);
    /// Switches to the query that this epoch belongs to. False if it already runs that one.
    bool startDueQuery(Port& port);
    /// Tuples or partial aggregates from a child.
    virtual void onData(Port& port, const Incoming& message);
    /// What a child's task has added to its report.
    virtual void onRider(Port& port, ByteView rider) { task_->onReport(port, rider); }

private:
    Epoch apply(Port& port, ByteView bulletin);
    Bulletins::Apply applier(Port& port);
    void sample(Port& port);
    void settle(Port& port);
    void onTreeTimer(Port& port, Timer timer);
    void onBeacon(Port& port, const Incoming& message);

    Tree tree_;
    Collector collector_;
    Bulletins bulletins_;
    std::shared_ptr<const NodeQuery> query_;
    Polymorphic<Task> task_;
    std::vector<std::shared_ptr<const NodeQuery>> upcoming_;
    QueryDecoder decoder_;
};

} // namespace motelens
