#include "model/random.h"

#include <boost/random/normal_distribution.hpp>

namespace motelens {

double Random::normal() {
    return boost::random::normal_distribution<double>()(*this);
}

} // namespace motelens
