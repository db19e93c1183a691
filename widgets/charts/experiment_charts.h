#pragma once

#include "experiments/findings.h"
#include "widgets/chart.h"

namespace motelens {

/// Of the runs so far. There is a series for each measure and each combination of the factors that are not along x.
ChartData chartOf(const Findings& findings, const ChartPlan& plan);

/// Writes each of the experiment's charts under the folder, as PDF, SVG, PNG and CSV.
void writeCharts(const Findings& findings, const std::string& folder, const PictureFormat& format);

} // namespace motelens
