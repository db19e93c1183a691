#pragma once

#include "strategies/auto/query.h"

namespace motelens::adaptive {

/// A call that goes only to the nodes that it concerns. Each hop is acknowledged.
struct AimedCall {
    Call call;
    /// From the node that has it.
    Fanout ways;
};

/// Sends each neighbour the calls whose ways go on through it.
void passOn(Port& port, const Query& query, std::span<const AimedCall> calls);
/// Throws MalformedMessage.
std::vector<AimedCall> decodeAimed(ByteView message, const Query& query, const MoteConfig& config);

} // namespace motelens::adaptive
