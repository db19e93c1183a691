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

Joules batteryOf(const Nodes& nodes, NodeIndex node, Joules usual) {
    const Value own = nodes.attribute("battery", node);
    return isNull(own) ? usual : Joules(own);
}

Value memoryOf(const Nodes& nodes, NodeIndex node, const MoteSettings& mote) {
    if (const Value own = nodes.attribute("memory", node); !isNull(own))
        return own;
    if (mote.memory)
        return static_cast<Value>(*mote.memory);
    return mote.platform ? static_cast<Value>(profileOf(*mote.platform).memoryBytes) : null;
}

EnergyModel::EnergyModel(const Scenario& scenario, std::size_t sensorsRead)
    : profile_(profileOf(scenario.mote.platform.value_or(Platform::MicaZ))), mote_(scenario.mote),
      period_(scenario.period), byteTime_(8 / profile_.bitsPerSecond),
      sensingTime_(sensorTime * static_cast<double>(sensorsRead)) {
    if (mote_.sleepMilliamps) {
        profile_.cpuSleep = *mote_.sleepMilliamps;
        profile_.radioOff = 0;
    }
}

EnergyByUse EnergyModel::used(const NodeCounters& counters) const {
    const auto real = [](std::uint64_t count) { return static_cast<double>(count); };
    // A flat price for a frame or a reading covers all of its work, so that work takes no time here.
    const auto timed = [&](const std::optional<Joules>& price, std::uint64_t count) { return price ? 0 : real(count); };
    const auto priced = [&](const std::optional<Joules>& price, std::uint64_t count) {
        return price.value_or(Joules()) * real(count);
    };
    const Seconds alive = period_ * real(counters.epochsAlive);
    const Seconds sending = byteTime_ * timed(mote_.sendEnergy, counters.bytesSent);
    const Seconds receiving = byteTime_ * timed(mote_.receiveEnergy, counters.bytesReceived);
    const double readings = timed(mote_.sampleEnergy, counters.readings);
    const Seconds radioIdle = std::max<Seconds>(Seconds(), alive - sending - receiving - counters.waiting);
    const Seconds listening = radioIdle * mote_.dutyCycle + counters.waiting;
    const Seconds computing = sending + receiving +
                              processingTime * (timed(mote_.sendEnergy, counters.sent) +
                                                timed(mote_.receiveEnergy, counters.received) + readings);
    return {{drawn(profile_.transmit, sending) + priced(mote_.sendEnergy, counters.sent),
             drawn(profile_.receive, receiving) + priced(mote_.receiveEnergy, counters.received),
             drawn(profile_.receive, listening),
             drawn(profile_.sensorBoard, sensingTime_ * readings) + priced(mote_.sampleEnergy, counters.readings),
             drawn(profile_.cpuActive, computing),
             drawn(profile_.cpuSleep, std::max(Seconds(), alive - computing)) +
                 drawn(profile_.radioOff, radioIdle * (1 - mote_.dutyCycle))}};
}

} // namespace motelens
