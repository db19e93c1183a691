#pragma once

#include "strategies/common/tree_program.h"

namespace motelens {

/// A query as the sink knows it.
struct SinkQuery {
    /// The byte by which a node's decoder knows how to read the query.
    std::uint8_t strategy = 0;
    std::shared_ptr<const Plan> plan;
    NetworkPlan network;
};

/// The root of the tree. It sends queries out, senses like any node, and hands what arrives to the answer.
class SinkProgram final : public TreeProgram {
public:
    /// The queries follow each other, each until the next begins.
    SinkProgram(QueryDecoder decoder, std::vector<SinkQuery> queries);

    void submit(Port& port, RowView reading, Sides sides) override;
    void reportFault(Port& port, NodeIndex suspect) override;

    void onBoot(Port& port) override;
    void onEpoch(Port& port) override;
    void onTimer(Port& port, Timer timer) override;

    ProgramStatus status() const override;
    std::vector<StateTable> tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const override;
    NamedCounts counts() const override;

private:
    void onData(Port& port, const Incoming& message) override;
    void onRider(Port& port, ByteView rider) override;
    void sendNextQuery(Port& port);
    bool opensWithQuery() const { return queries_->front().network.query->opening != Opening::TreeFirst; }
    void onBundle(Port& port, const Incoming& message);
    /// False if the reading in `row_` is of no use.
    bool acceptSent(Port& port, std::size_t number, Sides sides);
    void accept(Port& port, std::size_t number, RowView reading, Sides sides);
    bool runsIn(std::size_t number, Epoch epoch) const;
    void closeDueEpochs(Port& port);
    NamedCounts ownCounts() const;

    std::shared_ptr<const std::vector<SinkQuery>> queries_;
    std::size_t queriesSent_ = 0;
    Polymorphic<Task> task_;
    /// Those of the tasks of earlier queries.
    NamedCounts earlierCounts_;
    /// The epochs whose groups are still open, and when each closes.
    std::map<Epoch, Time> open_;
    Duration patience_{};
    std::vector<Value> row_;
    Bundle bundle_;
};

} // namespace motelens
