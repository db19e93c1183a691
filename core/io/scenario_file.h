#pragma once

#include "model/scenario.h"

namespace motelens {

/// A scenario, which may have been edited since, and the file that it came from.
struct ScenarioFile {
    Scenario scenario;
    /// Empty for a new one.
    std::string text;
    std::string bytes;

    static ScenarioFile open(const std::string& path);

    /// Whether another program has written to the file since it was read.
    bool changedOnDisk() const;
    /// Writes it, byte for byte if it is unedited, and returns it as it now is.
    ScenarioFile saveAs(const std::string& path) const;
};

/// After an edit, the lines of the file no longer say what the changed settings do. Errors name their keys instead.
void forgetChangedPlaces(const Scenario& before, Scenario& after);

} // namespace motelens
