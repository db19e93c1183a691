#pragma once

#include "experiments/findings.h"
#include "run/simulation.h"

#include <QJsonObject>

namespace motelens {

class Loader;

/// Runs a scenario, and gives all that an experiment could ask of it: its summary and its busiest nodes, or why it
/// failed. Nothing if it was stopped.
std::optional<QJsonObject> reportRun(const Scenario& scenario, Loader& loader, const KeepGoing& keepGoing);

/// The part of a report that this experiment wants.
RunOutcome outcomeOf(const QJsonObject& report, const Experiment& experiment);

/// The measures that are known before a run. A strategy may add more as it goes.
Names measuresOf(const std::shared_ptr<const Setup>& setup);

} // namespace motelens
