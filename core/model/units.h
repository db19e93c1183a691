#pragma once

#include <chrono>
#include <cmath>
#include <compare>
#include <cstdint>

namespace motelens {

/// A number that carries its unit in its type.
template <class Unit, class Rep>
class Quantity {
public:
    constexpr Quantity() = default;
    constexpr explicit Quantity(Rep count) : count_(count) {}

    constexpr Rep count() const { return count_; }
    constexpr auto operator<=>(const Quantity&) const = default;
    constexpr Quantity operator-() const { return Quantity(-count_); }
    constexpr Quantity operator+(Quantity other) const { return Quantity(count_ + other.count_); }
    constexpr Quantity operator-(Quantity other) const { return Quantity(count_ - other.count_); }
    constexpr Quantity operator*(Rep factor) const { return Quantity(count_ * factor); }
    constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }

private:
    Rep count_{};
};

using Metres = Quantity<struct MetresUnit, double>;
using Joules = Quantity<struct JoulesUnit, double>;
using Decibels = Quantity<struct DecibelsUnit, double>;
using Epochs = Quantity<struct EpochsUnit, std::int64_t>;
using Seconds = std::chrono::duration<double>;
using Duration = std::chrono::nanoseconds;

/// One sampling interval, by its number.
class Epoch {
public:
    constexpr Epoch() = default;
    constexpr explicit Epoch(std::int64_t number) : number_(number) {}

    constexpr std::int64_t number() const { return number_; }
    constexpr auto operator<=>(const Epoch&) const = default;
    constexpr Epoch operator+(Epochs span) const { return Epoch(number_ + span.count()); }
    constexpr Epoch operator-(Epochs span) const { return Epoch(number_ - span.count()); }
    constexpr Epochs operator-(Epoch other) const { return Epochs(number_ - other.number_); }
    constexpr Epoch next() const { return Epoch(number_ + 1); }
    constexpr Epoch previous() const { return Epoch(number_ - 1); }

private:
    std::int64_t number_ = 0;
};

/// A point on the epoch axis: 3.5 is half-way through epoch 3.
using EpochPoint = Quantity<struct EpochPointUnit, double>;

inline Epoch epochAt(EpochPoint point) {
    return Epoch(static_cast<std::int64_t>(std::floor(point.count())));
}

constexpr EpochPoint pointOf(Epoch epoch) {
    return EpochPoint(static_cast<double>(epoch.number()));
}

/// Simulated time. Zero is the start of the first epoch, so set-up happens at negative times.
using Time = std::chrono::time_point<struct SimulatedClock, Duration>;
struct SimulatedClock {
    using duration = Duration;
};
inline constexpr Time never = Time::max();

constexpr Duration scaled(Duration span, double factor) {
    return Duration(static_cast<Duration::rep>(static_cast<double>(span.count()) * factor));
}

/// Converts between epochs and simulated time.
struct Calendar {
    Epoch first;
    Duration period{std::chrono::seconds(1)};

    constexpr Time startOf(Epoch epoch) const { return Time(period * (epoch - first).count()); }
    /// Set-up counts as the epoch before the first.
    constexpr Epoch epochAt(Time time) const {
        return time < Time() ? first.previous() : first + Epochs(time.time_since_epoch() / period);
    }
    constexpr EpochPoint pointAt(Time time) const {
        return EpochPoint(static_cast<double>(first.number()) + Seconds(time.time_since_epoch()) / Seconds(period));
    }
    constexpr Epochs covering(Duration span) const { return Epochs((span + period - Duration(1)) / period); }
};

} // namespace motelens
