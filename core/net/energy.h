#pragma once

#include "model/scenario.h"
#include "model/topology.h"
#include "net/ledger.h"

namespace motelens {

enum class EnergyUse : std::uint8_t { Transmit, Receive, Listen, Sense, Cpu, Sleep };
inline constexpr std::array<std::string_view, 6> energyUseNames{"transmit", "receive", "listen",
                                                                "sense",    "cpu",     "sleep"};

struct EnergyByUse {
    std::array<Joules, energyUseNames.size()> joules;

    Joules operator[](EnergyUse use) const { return joules[raw(use)]; }
    Joules total() const { return std::accumulate(joules.begin(), joules.end(), Joules()); }
};

/// A mote's currents in mA, at 3 V. docs/energy.md gives the sources.
struct PlatformProfile {
    double cpuActive;
    double cpuSleep;
    double transmit;
    double receive;
    double radioOff;
    double sensorBoard;
    double bitsPerSecond;
    std::size_t memoryBytes;
};

const PlatformProfile& profileOf(Platform platform);

/// The energy that a node starts with.
Joules batteryOf(const Nodes& nodes, NodeIndex node, Joules usual);
/// A node's memory in bytes; NULL where the scenario sets no limit.
Value memoryOf(const Nodes& nodes, NodeIndex node, const MoteSettings& mote);

/// Turns a node's counters into the energy that it has used.
class EnergyModel {
public:
    EnergyModel(const Scenario& scenario, std::size_t sensorsRead);

    EnergyByUse used(const NodeCounters& counters) const;
    /// Sending, receiving, and waiting for the channel or an acknowledgement.
    Seconds radioBusy(const NodeCounters& counters) const {
        return byteTime_ * static_cast<double>(counters.bytesSent + counters.bytesReceived) + counters.waiting;
    }

private:
    PlatformProfile profile_;
    MoteSettings mote_;
    Seconds period_;
    Seconds byteTime_;
    Seconds sensingTime_;
};

} // namespace motelens
