#pragma once

#include <cstddef>
#include <cstdint>

/// Queries beyond these are refused. docs/queries.md lists them for users.
namespace motelens::limits {

inline constexpr std::size_t subqueries = 16;
inline constexpr std::int64_t windowRows = 1'000'000;
inline constexpr std::int64_t renewalsPerEpoch = 1000;
/// Of a SELECT that the sink evaluates.
inline constexpr std::size_t rowsPerEpoch = 1'000'000;
/// Of such a query's answer, where it is kept.
inline constexpr std::size_t answerBytes = std::size_t{1} << 30;

} // namespace motelens::limits
