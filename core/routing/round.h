#pragma once

#include "net/port.h"

namespace motelens {

/// The first byte of the substrate's messages of the kinds Overlay, Reply and Repair.
enum class Topic : std::uint8_t {
    Hello,
    Acquaintances,
    TreeBeacon,
    Crown,
    Go,
    Echo,
    Found,
    Confirm,
    Confirmed,
    Claim,
    Grant,
    Probe,
    Backtrack,
    Ring,
    Mended,
    Open,
};

inline Bytes beginMessage(Topic topic) {
    return {raw(topic)};
}

/// When each part of a round of join initiation happens: greetings, each tree in turn, and then the searches.
class Round {
public:
    Round() = default;
    /// `depth` is the first tree's.
    Round(const MoteConfig& config, std::uint8_t number, Time start, std::uint32_t depth, std::size_t trees);

    std::uint8_t number() const { return number_; }
    Duration step() const { return step_; }
    Duration greetingSpan() const { return greetingSteps * step_; }

    Time hellos() const { return start_; }
    Time acquaintances() const { return start_ + greetingSpan(); }
    Time beaconsOf(std::size_t tree, std::uint32_t depth) const {
        return stepsInto(tree, std::min<Duration::rep>(depth, levels_));
    }
    Time summariesOf(std::size_t tree, std::uint32_t depth) const {
        return stepsInto(tree, 2 * levels_ - std::min<Duration::rep>(depth, levels_ - 1));
    }
    /// The root has its summaries, and has the next tree's root told.
    Time crowning(std::size_t tree) const { return stepsInto(tree, 2 * levels_ + 2); }

    /// Nodes search in turn, a few at a time.
    Time searchOf(NodeIndex node) const { return stepsInto(trees_, 0) + raw(node) * (patience_ / concurrentSearches); }
    /// How long one attempt may take.
    Duration patience() const { return patience_; }
    static constexpr int attempts = 3;
    /// Every search is over, and what is left is to agree on the pairs.
    Time decision() const { return decision_; }
    Time end() const { return decision_ + (decision_ - searchesOver_); }

private:
    static constexpr int greetingSteps = 8;
    static constexpr int concurrentSearches = 8;

    Time stepsInto(std::size_t tree, Duration::rep steps) const {
        return start_ + 2 * greetingSpan() + (static_cast<Duration::rep>(tree) * 3 * levels_ + steps) * step_;
    }

    std::uint8_t number_ = 0;
    std::size_t trees_ = 0;
    Time start_;
    Duration step_{};
    Duration::rep levels_ = 0;
    Duration patience_{};
    Time searchesOver_;
    Time decision_;
};

/// About how long a message of a few frames takes to cross a link, waiting included.
inline Duration slowHop(const MoteConfig& config) {
    return config.hop * (config.contended ? 16 : 1);
}

} // namespace motelens
