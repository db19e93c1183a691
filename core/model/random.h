#pragma once

#include <cstdint>
#include <limits>

namespace motelens {

/// The SplitMix64 finaliser.
constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

/// What a stream of random numbers is for. Streams of one seed are independent.
enum class Stream : std::uint64_t { Layout, Shadowing, Readings, Mote, Radio, Faults };

/// An 8-byte random stream (SplitMix64) that can be forked by key, which makes a draw a pure function of its keys.
class Random {
public:
    using result_type = std::uint64_t;

    constexpr Random() = default;
    constexpr Random(std::int64_t seed, Stream stream) : state_(mix(static_cast<std::uint64_t>(seed) + increment)) {
        *this = fork(stream);
    }

    template <class Key>
    constexpr Random fork(Key key) const {
        Random child;
        child.state_ = mix(state_ ^ mix(static_cast<std::uint64_t>(key) + increment));
        return child;
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
    constexpr result_type operator()() { return mix(state_ += increment); }

    /// Uniform in [0, 1).
    constexpr double unit() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
    constexpr std::uint32_t below(std::uint32_t bound) {
        return static_cast<std::uint32_t>((((*this)() >> 32) * bound) >> 32);
    }
    constexpr bool chance(double probability) { return unit() < probability; }
    double normal();

private:
    static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;
    std::uint64_t state_ = 0;
};

} // namespace motelens
