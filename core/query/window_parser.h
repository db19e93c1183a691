#pragma once

#include "query/parser.h"
#include "query/token_reader.h"

namespace motelens {

/// The window in brackets, if one is next.
std::optional<WindowClause> parseWindow(TokenReader& in);
/// TinyDB's SAMPLE PERIOD, EPOCH DURATION, FOR and ONCE, if they are next.
void parseSampling(TokenReader& in, Select& query);

} // namespace motelens
