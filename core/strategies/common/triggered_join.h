#pragma once

#include "strategies/common/task.h"

namespace motelens {

/// A join seen as TPSJ and flooding see it: readings that pass one side's selection are triggers, and only a reading
/// that matches a trigger is worth sending.
struct TriggeredJoin {
    Side trigger = Side::First;
    /// Where a match lies, relative to its trigger.
    TimeWindow window;
    /// With the trigger's columns on the first side, whichever it had in the query.
    std::vector<Expr> predicates;

    static TriggeredJoin triggeredBy(const Join& join, Side side);
    /// The join, or why there is none to be had.
    static std::variant<TriggeredJoin, std::string> of(const Plan& plan);
};

/// The part of a node's query that both strategies share.
struct TriggeredQuery : NodeQuery {
    Side trigger = Side::First;
    TimeWindow window;
    bool once = false;
    /// The Reading table's length; 0 for the usual.
    Epochs table;

    void prepare(const Plan& plan, const TriggeredJoin& join, const TpsjSettings& settings);
    /// The window and a round trip.
    Epochs tableLength(const MoteConfig& config, Epochs lag) const;
    std::size_t readingTableBytes(const MoteConfig& config) const;

protected:
    void writeOwn(ByteWriter& out, const Schema& schema) const override;
    void readOwn(ByteReader& in, const Schema& schema) override;
};

/// The sink's task at its simplest: in one-window mode, only the first epoch that has triggers may have any.
class TriggerGate : public Task {
public:
    TriggerGate(Side trigger, bool once) : trigger_(trigger), once_(once) {}

    Sides admit(Port& port, RowView reading, Sides sides) override;

protected:
    Side trigger() const { return trigger_; }

private:
    Side trigger_;
    bool once_;
    std::optional<Epoch> first_;
};

} // namespace motelens
