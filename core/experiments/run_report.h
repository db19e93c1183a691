#pragma once

#include "experiments/findings.h"
#include "run/simulation.h"

#include <QJsonObject>

namespace motelens {

class Loader;

/// Runs a scenario, and gives every figure of its summary and those of its nodes that the experiment charts, or why it
/// failed. Nothing if it was stopped.
std::optional<QJsonObject> reportRun(const Scenario& scenario, const Experiment& experiment, Loader& loader,
                                     const KeepGoing& keepGoing);

/// The part of a report that this experiment wants.
RunOutcome outcomeOf(const QJsonObject& report, const Experiment& experiment);

/// The measures that a run will give. A strategy names its own counts only once the nodes have its query, so those are
/// included only `withCounts`, which simulates that far.
Names measuresOf(const std::shared_ptr<const Setup>& setup, Study study, bool withCounts);

} // namespace motelens
