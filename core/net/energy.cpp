#include "net/energy.h"

namespace motelens {
namespace {

constexpr double volts = 3;
/// Assumed, for every platform: the time to read one sensor, and to process one frame or reading.
constexpr Seconds sensorTime{0.01};
constexpr Seconds processingTime{0.001};

Joules drawn(double milliamps, Seconds time) {
    return Joules(volts / 1000 * milliamps * time.count());
}

} // namespace

const PlatformProfile& profileOf(Platform platform) {
    static constexpr std::array<PlatformProfile, 3> profiles{{{7.5667, 0.1237, 11.34, 9.6, 0.0002, 0.7, 19'200, 4096},
                                                              {7.5667, 0.1237, 17.4, 18.8, 0.02, 0.7, 250'000, 4096},
                                                              {1.8, 0.0051, 17.4, 19.7, 0.02, 0.7, 250'000, 10'240}}};
    return profiles.at(static_cast<std::size_t>(platform));
}

EnergyModel::EnergyModel(const Scenario& scenario, std::size_t sensorsRead)
    : profile_(profileOf(scenario.mote.platform.value_or(Platform::MicaZ))), dutyCycle_(scenario.mote.dutyCycle),
      period_(scenario.period), byteTime_(8 / profile_.bitsPerSecond),
      sensingTime_(sensorTime * static_cast<double>(sensorsRead)) {}

EnergyByUse EnergyModel::used(const NodeCounters& counters) const {
    const Seconds alive = period_ * counters.epochsAlive;
    const Seconds sending = byteTime_ * static_cast<double>(counters.bytesSent);
    const Seconds receiving = byteTime_ * static_cast<double>(counters.bytesReceived);
    const Seconds radioIdle = std::max<Seconds>(Seconds(), alive - sending - receiving - counters.waiting);
    const Seconds listening = radioIdle * dutyCycle_ + counters.waiting;
    const Seconds computing =
        sending + receiving +
        processingTime * static_cast<double>(counters.sent + counters.received + counters.readings);
    return {{drawn(profile_.transmit, sending), drawn(profile_.receive, receiving), drawn(profile_.receive, listening),
             drawn(profile_.sensorBoard, sensingTime_ * counters.readings), drawn(profile_.cpuActive, computing),
             drawn(profile_.cpuSleep, std::max(Seconds(), alive - computing)) +
                 drawn(profile_.radioOff, radioIdle * (1 - dutyCycle_))}};
}

} // namespace motelens
