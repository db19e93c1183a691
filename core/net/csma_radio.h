#pragma once

#include "net/channel.h"
#include "net/event_queue.h"
#include "net/message_pool.h"

namespace motelens {

/// Unslotted IEEE 802.15.4 CSMA/CA, with acknowledgements, retries and fragments.
class CsmaRadio final : public Radio {
public:
    /// A full frame, its acknowledgement and an average backoff.
    static Duration hopTime(std::size_t payload);

    CsmaRadio(const Scenario& scenario, std::size_t nodeCount);

    bool send(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, ByteView payload) override;
    void setPower(NodeIndex node, bool on, const std::function<void(const Envelope&, ByteView)>& lost) override;
    Time nextTime() const override { return events_.nextTime(); }
    void run(RadioHost& host, std::size_t most) override;
    std::size_t underWay() const override { return pool_.underWay(); }

private:
    /// At the same instant, frames end before others begin.
    enum class Step : std::uint8_t { FrameEnd, AckEnd, FrameStart, AckStart, Assess, AckTimeout };

    struct Pending {
        Time time;
        NodeIndex node;
        /// A step whose token is no longer its node's has been called off.
        std::uint16_t token;
        Step step;

        bool before(const Pending& rhs) const {
            return time != rhs.time ? time < rhs.time
                                    : std::tie(step, node, token) < std::tie(rhs.step, rhs.node, rhs.token);
        }
    };

    /// The progress of a message. What its receivers would remember, to reassemble it and to suppress duplicates, is
    /// kept here too: the outcome is the same, and it needs no table for each link.
    struct Progress {
        /// For a broadcast: the nodes that have every fragment so far.
        std::vector<NodeIndex> following;
    };

    enum class State : std::uint8_t { Idle, Contending, Sending, AwaitingAck };

    struct Station {
        MessagePool<Progress>::Queue queue;
        std::uint32_t fragment = 0;
        /// The end of the gap after its last frame.
        Time readyAt = Time::min();
        /// The links that its current frame and acknowledgement travel on, in the shared topology.
        const Link* frameLink = nullptr;
        const Link* ackLink = nullptr;
        NodeIndex ackTo{};
        std::uint16_t token = 0;
        std::uint16_t attempts = 0;
        State state = State::Idle;
        std::uint8_t backoffs = 0;
        std::uint8_t busyRounds = 0;
        std::uint8_t sequence = 0;
        /// The addressee has this fragment, so a retry is a duplicate.
        bool arrived = false;
        bool refused = false;
    };

    frame::Fragment currentFragment(const Station& station) const;
    void schedule(Time time, NodeIndex node, Step step) { events_.push({time, node, stations_[node].token, step}); }

    void prefetchAround(const RadioHost& host, NodeIndex node) const;
    void startFragment(Time now, NodeIndex node, std::uint32_t index);
    void contend(Time from, NodeIndex node);
    void backOff(Time from, NodeIndex node);
    void assess(RadioHost& host, Time now, NodeIndex node);
    void startFrame(RadioHost& host, Time now, NodeIndex node);
    void endFrame(RadioHost& host, Time now, NodeIndex node);
    void abandonFrame(RadioHost& host, Time now, NodeIndex node);
    void spread(RadioHost& host, Time now, NodeIndex node);
    void startAck(RadioHost& host, Time now, NodeIndex node);
    void endAck(RadioHost& host, Time now, NodeIndex node);
    void missAck(RadioHost& host, Time now, NodeIndex node);
    void finishFragment(RadioHost& host, Time now, NodeIndex node);
    void giveUp(RadioHost& host, Time now, NodeIndex node, DropCause cause);
    void takeNext(RadioHost& host, Time now, NodeIndex node);
    Duration pause(int round);

    std::size_t payload_;
    int tries_;
    std::size_t queueLimit_;
    Random random_;
    Channel channel_;
    PerNode<Station> stations_;
    MessagePool<Progress> pool_;
    EventQueue<Pending> events_;
    /// Scratch: the links on which the frame that just ended arrived.
    std::vector<const Link*> reached_;
};

} // namespace motelens
