#pragma once

#include "model/scenario.h"
#include "model/value.h"

namespace motelens {

/// What a sample says of its mean. A figure that the sample is too small for is NULL.
struct Estimate {
    std::size_t count = 0;
    Value mean = null;
    Value deviation = null;
    /// Half the width of the 95% interval, by Student's t.
    Value margin = null;
};

/// NULLs are left out.
Estimate estimate(Numbers sample);

/// The least value, the three quartiles and the greatest, interpolated as R and NumPy do. NULLs are left out.
std::array<Value, 5> quartiles(Numbers sample);

} // namespace motelens
