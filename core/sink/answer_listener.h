#pragma once

#include "query/plan.h"

namespace motelens::sink {

/// Hears a live query's answer as it grows.
struct AnswerListener {
    /// The answer starts from nothing, and any rows before are void.
    std::function<void(const std::shared_ptr<const Plan>&)> begin;
    std::function<void(EpochPoint, RowView)> row;
};

} // namespace motelens::sink
