#pragma once

#include "model/generators.h"
#include "model/scenario.h"
#include "model/topology.h"
#include "model/trace.h"

namespace motelens {

/// Every node's reading of one epoch, as rows of the schema.
class EpochReadings {
public:
    /// Empty where the node took no reading.
    RowView operator[](NodeIndex node) const {
        return present_.empty() || !present_[node] ? RowView() : constants(node);
    }
    /// The node's row whether or not it took a reading, for its id, position and static attributes.
    RowView constants(NodeIndex node) const { return {&values_[raw(node) * width_], width_}; }

private:
    friend class Deployment;

    std::size_t width_ = 0;
    std::vector<Value> values_;
    PerNode<std::uint8_t> present_;
    PerNode<Value> scratch_;
};

/// A network and what its sensors read: immutable, and shared by every run on it.
class Deployment {
public:
    /// Checks what the scenario says of nodes and attributes against them.
    Deployment(const Scenario& scenario, std::shared_ptr<const Topology> topology, std::shared_ptr<const Trace> trace);

    const Topology& topology() const { return *topology_; }
    const Schema& schema() const { return schema_; }
    const Calendar& calendar() const { return calendar_; }
    Epoch firstEpoch() const { return calendar_.first; }
    Epoch lastEpoch() const { return calendar_.first + epochs_ - Epochs(1); }
    Epochs epochs() const { return epochs_; }

    const Trace* trace() const { return trace_.get(); }
    std::uint64_t valuesRounded() const { return valuesRounded_; }
    std::uint64_t rowsAfterEnd() const;
    /// Whether an event changes a static attribute.
    bool staticsChange() const { return !changes_.empty(); }

    /// Takes an epoch's readings. Of the sensed columns, only those asked for are filled in. Outside the run, no node
    /// takes one.
    void read(Epoch epoch, std::span<const ColumnIndex> sensed, EpochReadings& readings) const;

private:
    void setCalendar(const Scenario& scenario);
    void addNodeColumns();
    void addStaticColumns(const Scenario& scenario);
    void addDisturbances(const Scenario& scenario);
    double rise(std::string_view attribute, NodeIndex node, Epoch epoch) const;
    bool isDisturbed(std::string_view attribute, Epoch from, Epoch to) const;
    void addColumn(const Scenario& scenario, Column column);
    void addTraceColumns(const Scenario& scenario);
    void addTables(const Scenario& scenario);
    void prepare(EpochReadings& readings) const;

    std::shared_ptr<const Topology> topology_;
    std::shared_ptr<const Trace> trace_;
    Calendar calendar_;
    Epochs epochs_;
    Schema schema_;
    /// Those of the node table, then the generated ones, as they are at first.
    std::vector<PerNode<Value>> statics_;
    struct Change {
        ColumnIndex column;
        NodeIndex node;
        Value value;
    };
    std::multimap<Epoch, Change> changes_;
    /// The trace's attributes come first among the sensed columns, then the generated ones.
    std::size_t firstSensed_ = 0;
    std::vector<std::shared_ptr<const std::vector<Value>>> recorded_;
    std::vector<GeneratedAttribute> generated_;
    /// The scenario's events that raise an attribute.
    std::vector<AttributeSettings> disturbances_;
    std::uint64_t valuesRounded_ = 0;
};

/// The node that a scenario's key names, or an error at that key.
NodeIndex namedNode(const Scenario& scenario, std::string_view key, const Nodes& nodes, NodeId id);

} // namespace motelens
