#pragma once

#include <vector>

namespace motelens {

/// A sum of doubles that is never rounded until it is read, so the order of its terms cannot matter. It is kept as
/// parts whose bits do not overlap (Shewchuk's expansion); a sum of whole numbers needs only one.
class ExactSum {
public:
    void add(double term);
    void add(const ExactSum& other);
    /// The double nearest to the sum.
    double value() const;

    double largestPart() const { return largest_; }
    /// Smallest first.
    const std::vector<double>& smallerParts() const { return smaller_; }

private:
    double largest_ = 0;
    std::vector<double> smaller_;
};

} // namespace motelens
