#pragma once

#include "query/expression.h"

namespace motelens {

/// Conjuncts that all hold exactly when the condition does, with NOT pushed into the comparisons. An OR whose expansion
/// would be very long stays whole, as one conjunct.
std::vector<Expr> conjunctiveNormalForm(const Expr& condition);

} // namespace motelens
