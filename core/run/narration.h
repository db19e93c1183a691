#pragma once

#include "run/history.h"

namespace motelens {

/// One event as a sentence; empty for one that is not worth a step of its own.
std::string describe(const Event& event, const Setup& setup);
bool isWorthAStep(const Event& event);

std::string_view dropReason(DropCause cause);

/// What a frame carries, such as "3 tuples".
std::string cargoOf(const event::FrameSent& frame, Time time, const Setup& setup);

/// What happened in the lines from `first` to `last` of the script, led by the epoch and the phase.
std::string narrate(const EpochScript& script, std::size_t first, std::size_t last, const Setup& setup);

/// "Set-up", "Epoch 8", or "After the last epoch".
std::string epochName(Epoch epoch, const Setup& setup);

} // namespace motelens
