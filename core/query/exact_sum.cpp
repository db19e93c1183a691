#include "query/exact_sum.h"

#include <cmath>

namespace motelens {
namespace {

/// Adds `part` to `total` and returns what rounding took off (Knuth's two-sum).
double absorb(double& total, double part) {
    const double sum = total + part;
    const double fromPart = sum - total;
    const double error = (total - (sum - fromPart)) + (part - fromPart);
    total = sum;
    return std::isfinite(sum) ? error : 0;
}

} // namespace

void ExactSum::add(double term) {
    std::size_t kept = 0;
    for (const double part : smaller_) {
        if (const double error = absorb(term, part); error != 0)
            smaller_[kept++] = error;
    }
    smaller_.resize(kept);
    if (const double error = absorb(largest_, term); error != 0)
        smaller_.push_back(error);
}

void ExactSum::add(const ExactSum& other) {
    for (const double part : other.smaller_)
        add(part);
    add(other.largest_);
}

double ExactSum::value() const {
    double total = largest_;
    double error = 0;
    auto part = smaller_.rbegin();
    while (part != smaller_.rend() && error == 0)
        error = absorb(total, *part++);
    // A tie was rounded to even, but parts further down may tip it the other way.
    if (part != smaller_.rend() && (*part > 0) == (error > 0) && (total + 2 * error) - total == 2 * error)
        total += 2 * error;
    return total;
}

} // namespace motelens
