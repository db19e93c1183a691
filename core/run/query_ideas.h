#pragma once

#include "model/deployment.h"

namespace motelens {

/// Queries to start from, written for the attributes and the values that a network has.
enum class QueryIdea : std::uint8_t { HighReadings, Average, Rise };
inline constexpr std::array<std::string_view, 3> queryIdeaTitles{"Its highest readings", "Its range in each epoch",
                                                                 "A high reading, then a higher one (a join for TPSJ)"};

/// "High" is the top 2% of a sample of the run's readings.
std::string queryFor(QueryIdea idea, const Deployment& deployment, ColumnIndex attribute);

} // namespace motelens
