#pragma once

#include "net/event_queue.h"
#include "query/answer.h"
#include "sink/answer_listener.h"
#include "sink/report.h"
#include "sink/wire/description.h"
#include "sink/wire/message.h"

#include <set>

namespace motelens::sink::wire {

/// Runs the simulator's TPSJ sink program on a network behind a BaseStation. It has no clock: the network's keeper
/// tells it the time. So all that it does follows from the bytes that it hears, and a recording replays exactly.
class Host final : private Port {
public:
    struct Outlets {
        std::function<void(Bytes packet)> send;
        std::function<void(Epoch, const Report&)> reading;
        AnswerListener answer;
        Observer* observer = nullptr;
    };

    /// With no query, it runs the one that the network suggests.
    Host(std::string query, Outlets outlets) : query_(std::move(query)), outlets_(std::move(outlets)) {}

    /// Returns what the packet was, in words. Throws QueryError if the query does not suit the network.
    std::string take(const ActiveMessage& packet);

    const std::optional<Description>& description() const { return description_; }
    /// Once there is a description.
    const Stage& stage() const { return stages_.front(); }
    EpochPoint clock() const;
    bool ended() const { return ended_; }

private:
    struct PendingTimer {
        Time time;
        Timer timer;

        bool before(const PendingTimer& rhs) const { return std::tie(time, timer) < std::tie(rhs.time, rhs.timer); }
    };

    void obey(const Message& message);
    void begin(Description description);
    void tick(Time time);
    Time nextTime() const;
    void step();
    void hand(const Message& message);
    void signal(Signal signal, Bytes body = {});
    void post(const Message& message);

    RowView sense() override;
    RowView constants() const override { return ownReading_; }
    Random& random() override { return random_; }
    void setTimer(Timer timer, Time at) override { timers_.push({std::max(at, now_), timer}); }
    bool send(const Envelope& envelope, ByteView payload) override;
    const std::any& decoded(ByteView bytes, std::any (*decode)(ByteView, const MoteConfig&)) override;
    void deliver(RowView reading, Sides sides) override;
    void deliver(Epoch epoch, RowView key, const Group& group) override { answer_->merge(epoch, key, group); }
    void closeEpoch(Epoch epoch) override { answer_->close(epoch, clock()); }
    void countDrop(DropCause cause, const Envelope& envelope, ByteView message, std::uint64_t count) override;
    void countMemory(std::size_t) override {}
    std::string nameOf(NodeIndex node) const override { return description_->topology.nameOf(node); }

    std::string query_;
    Outlets outlets_;
    Cutter cutter_;
    Joiner joiner_;
    std::optional<Description> description_;
    std::vector<Stage> stages_;
    Polymorphic<Program> program_;
    std::optional<Answer> answer_;
    EventQueue<PendingTimer> timers_;
    /// What has come since the last tick.
    std::vector<Message> inbox_;
    std::vector<Value> ownReading_;
    std::set<std::pair<Epoch, NodeId>> arrived_;
    /// The nodes that the sink hears from directly.
    std::set<NodeId> children_;
    Random random_;
    std::any decoded_;
    bool ticked_ = false;
    bool ended_ = false;
};

} // namespace motelens::sink::wire
