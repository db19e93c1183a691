#pragma once

#include "model/units.h"

#include <cstddef>

/// Input beyond these is refused. docs/limits.md lists them for users.
namespace motelens::limits {

inline constexpr std::size_t nodes = 1'000'000;
inline constexpr std::size_t links = 50'000'000;
inline constexpr std::size_t columns = 250;
inline constexpr std::int64_t epochNumber = 4'000'000'000;
inline constexpr Epochs epochs{100'000'000};
inline constexpr Seconds runLength{100 * 365.25 * 86'400};
/// `ts` takes 2 bytes on the air, so a window plus the time a reading is held must stay below 65,536 epochs.
inline constexpr Epochs window{30'000};
inline constexpr Epochs heldAge{30'000};
inline constexpr std::size_t queryBytes = 65'536;
inline constexpr std::size_t queryNesting = 200;
/// A frame names its query in one byte.
inline constexpr std::size_t queryChanges = 250;
inline constexpr std::size_t scenarioBytes = std::size_t{64} << 20;
inline constexpr std::size_t importBytes = std::size_t{256} << 20;
inline constexpr std::size_t dataBytes = std::size_t{4} << 30;
inline constexpr std::size_t lineBytes = std::size_t{1} << 20;
inline constexpr std::uint64_t rowsWritten = 2'000'000'000;

} // namespace motelens::limits
