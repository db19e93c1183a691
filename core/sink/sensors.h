#pragma once

#include "model/scenario.h"

namespace motelens::sink {

/// What a raw `reading` means. The wire never says, so the user chooses.
struct SensorProfile {
    std::string name;
    /// The field that it becomes.
    std::string quantity;
    Value (*convert)(Value raw);
};

Names sensorProfileNames();
/// Throws InputError.
const SensorProfile& sensorProfile(std::string_view name);

} // namespace motelens::sink
