#include "sink/sensors.h"

#include <algorithm>

namespace motelens::sink {
namespace {

const std::vector<SensorProfile>& profiles() {
    static const std::vector<SensorProfile> all{
        {"telosb-voltage", "voltage", [](Value raw) { return 3 * raw / 4096; }},
        {"contiki-voltage", "voltage", [](Value raw) { return 5 * raw / 4096; }},
        {"mica-voltage", "voltage", [](Value raw) { return raw == 0 ? null : 1.223 * 1024 / raw; }},
        {"msp430-temperature", "temperature", [](Value raw) { return (1.5 * raw / 4096 - 0.986) / 0.00355; }},
        {"sht11-temperature", "temperature", [](Value raw) { return (raw - 3960) / 100; }},
        {"sht11-humidity", "humidity", [](Value raw) { return std::min((405 * raw - 40'000) / 10'000, 100.0); }},
        {"s1087-light", "light", [](Value raw) { return 2289 * raw / 1000; }},
        {"s1087-01-light", "light", [](Value raw) { return 2816 * raw / 10'000; }}};
    return all;
}

} // namespace

Names sensorProfileNames() {
    Names names;
    std::ranges::transform(profiles(), std::back_inserter(names), &SensorProfile::name);
    return names;
}

const SensorProfile& sensorProfile(std::string_view name) {
    const auto found = std::ranges::find(profiles(), lowered(name), &SensorProfile::name);
    if (found == profiles().end())
        throw InputError({}, "unknown sensor " + inQuotes(name) + suggestion(name, sensorProfileNames()));
    return *found;
}

} // namespace motelens::sink
