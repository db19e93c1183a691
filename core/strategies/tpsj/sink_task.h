#pragma once

#include "strategies/tpsj/node_task.h"
#include "strategies/tpsj/scheduler.h"

namespace motelens::tpsj {

/// Gathers each epoch's triggers into R1, forms its phase-two query, and injects what the scheduler lets through.
class SinkTask final : public TriggerGate {
public:
    SinkTask(std::shared_ptr<const Query> query, TpsjRules rules);

    Sides admit(Port& port, RowView reading, Sides sides) override;
    void onEpoch(Port& port, TreeProgram& program) override;
    void onCollected(Port& port, TreeProgram& program) override;

    bool busy() const override { return !triggers_.empty(); }
    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                  Epoch now) const override;
    NamedCounts counts() const override;

private:
    void carryOut(Port& port, TreeProgram& program, const std::vector<Change>& changes);
    std::string sentence(const std::vector<Change>& changes, const Port& port) const;

    std::shared_ptr<const Query> query_;
    TpsjRules rules_;
    Scheduler scheduler_;
    /// R1, for each epoch whose query has not been formed yet.
    std::map<Epoch, std::vector<std::vector<Value>>> triggers_;
};

} // namespace motelens::tpsj
