#pragma once

#include "model/deployment.h"
#include "net/energy.h"
#include "net/event_queue.h"
#include "net/faults.h"
#include "net/polymorphic.h"
#include "net/port.h"

namespace motelens {

/// Where the sink program's results go.
class SinkOutput {
public:
    virtual ~SinkOutput() = default;
    virtual void deliver(Time now, RowView reading, Sides sides) = 0;
    virtual void deliver(Time now, Epoch epoch, RowView key, const Group& group) = 0;
    virtual void closeEpoch(Time now, Epoch epoch) = 0;
};

/// What a world touches that is not part of it.
struct Surroundings {
    const EpochReadings& readings;
    SinkOutput& output;
    Observer* observer = nullptr;
};

/// What is put on the motes.
struct Firmware {
    std::shared_ptr<const MoteConfig> config;
    Polymorphic<Program> node;
    Polymorphic<Program> sink;
    /// How long before the first epoch the motes are switched on.
    Duration setUpTime{};
    std::size_t sensorsRead = 0;
};

std::shared_ptr<const MoteConfig> configureMotes(const Scenario& scenario, const Deployment& deployment);

/// The simulated network at one moment. A copy runs on exactly as the original does.
class World {
public:
    World(const Scenario& scenario, std::shared_ptr<const Deployment> deployment,
          std::shared_ptr<const Firmware> firmware);

    Time now() const { return now_; }
    Epoch epoch() const { return epoch_; }
    const NetworkState& network() const { return network_; }
    const Program* program(NodeIndex node) const { return network_.alive(node) ? &*motes_[node].program : nullptr; }
    const EnergyModel& energy() const { return energy_; }
    Joules battery(NodeIndex node) const;
    std::vector<StateTable> tablesOf(NodeIndex node) const;
    /// How long the node's battery lasts if it goes on as it has since the first epoch.
    std::optional<Seconds> projectedLife(NodeIndex node) const;
    /// Roughly how many bytes a copy takes.
    std::size_t footprint() const;
    /// Messages that the answer may depend on, queued or on the air.
    std::size_t messagesUnderWay() const { return radio_->underWay(); }

    void boot(const Surroundings& around);
    /// Moves to the start of the epoch, where batteries run out and faults take effect.
    void enterEpoch(const Surroundings& around, Epoch epoch, std::span<const Fault> scripted);
    /// Tells each live program that the epoch has begun.
    void wakePrograms(const Surroundings& around);

    /// Counts `skipped` more epochs like the `sampled` ones since `before`. The clock stays where it is.
    void repeatSince(const NetworkState& before, Epochs sampled, Epochs skipped);

    Time nextTime() const { return std::min(timers_.nextTime(), radio_->nextTime()); }
    /// Handles the next event.
    void step(const Surroundings& around);
    /// Handles every event before that time.
    void runUntil(const Surroundings& around, Time time);

private:
    class Host;

    struct Mote {
        Polymorphic<Program> program;
        Random random;
        /// Counts its boots, so that timers from an earlier life are ignored.
        std::uint16_t life = 0;
        Joules usedInSetUp;
    };

    struct PendingTimer {
        Time time;
        NodeIndex node;
        std::uint16_t life;
        Timer timer;

        bool before(const PendingTimer& rhs) const {
            return time != rhs.time ? time < rhs.time
                                    : std::tie(node, timer, life) < std::tie(rhs.node, rhs.timer, rhs.life);
        }
    };

    void fireTimer(Host& host);
    void applyToNode(Host& host, const Fault& fault);
    void applyToLink(Host& host, const Fault& fault);

    std::shared_ptr<const Deployment> deployment_;
    std::shared_ptr<const Firmware> firmware_;
    EnergyModel energy_;
    Joules usualBattery_;
    Time now_;
    Epoch epoch_;
    NetworkState network_;
    PerNode<Mote> motes_;
    EventQueue<PendingTimer> timers_;
    Polymorphic<Radio> radio_;
    RandomFaults randomFaults_;
    /// The bytes that a program last asked to have decoded, and the result.
    std::pair<Bytes, std::any> lastDecoded_;
};

} // namespace motelens
