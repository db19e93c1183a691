#pragma once

#include "strategies/snee/motes/role.h"
#include "strategies/snee/motes/semi_join.h"

namespace motelens::snee {

/// A node's fragments and the buffer that they fill, which it empties into its slot.
class Exchange {
public:
    void load(Port& port, const Role& role);
    void beginCycle(Epoch epoch);

    void add(RowView reading, Sides sides);
    void receive(Port& port, ByteView message);

    /// Sends all that it has, as far as the radio takes it and the parent answers.
    void flush(Port& port, NodeIndex parent);
    /// Goes on with that after a pause, on Timer::Relay, or once the radio has room.
    void resume(Port& port, NodeIndex parent);
    /// Keeps the message until the epoch ends, in case the parent is replaced by then.
    void onReturned(Port& port, const Returned& message);
    /// Gives up what the parent never took, since the next cycle needs the room.
    void dropRefused(Port& port);
    void dropAll(Port& port, DropCause cause);

    std::size_t pending() const { return outbox_.size() - sent_ + groups_.size() + (tuples_.empty() ? 0 : 1); }
    std::size_t memory() const;
    std::size_t joinRows() const { return join_ ? join_->size() : 0; }

private:
    Envelope envelope(NodeIndex parent) const;
    void buffer(RowView reading, Sides sides);
    void pack(const MoteConfig& config);
    void dropOutbox(Port& port, DropCause cause);

    std::shared_ptr<const NodeQuery> query_;
    std::optional<SemiJoin> join_;
    Bytes tuples_;
    std::map<Epoch, Groups> groups_;
    std::vector<Bytes> outbox_;
    /// So many of `outbox_` have gone to the radio.
    std::size_t sent_ = 0;
    std::size_t outboxBytes_ = 0;
    Time pausedUntil_ = Time::min();
    /// Attempts on this parent that have failed in this epoch.
    std::uint8_t refusals_ = 0;
    bool lastRefused_ = false;
    bool parentAnswers_ = false;
};

} // namespace motelens::snee
