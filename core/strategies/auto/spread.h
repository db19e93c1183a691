#pragma once

namespace motelens::adaptive {

/// The mean and sample variance of the numbers added so far, by Welford's method. Each is 0 until it is defined.
class Spread {
public:
    void add(double value) {
        const double step = value - mean_;
        mean_ += step / ++count_;
        squares_ += step * (value - mean_);
    }

    double mean() const { return mean_; }
    double variance() const { return count_ > 1 ? squares_ / (count_ - 1) : 0; }

private:
    double count_ = 0;
    double mean_ = 0;
    double squares_ = 0;
};

} // namespace motelens::adaptive
