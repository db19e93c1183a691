#pragma once

#include "routing/courier.h"
#include "routing/gpsr.h"
#include "routing/round.h"

namespace motelens {

/// The neighbours with which a node has a good link both ways, where they are, and whom they hear in turn.
class Neighbourhood {
public:
    static constexpr std::size_t capacity = 32;
    static constexpr float goodLink = 0.5F;

    /// The old neighbours serve until the round starts. A position is told to the new ones.
    void begin(const Round& round, std::optional<Spot> position);
    Time nextTime() const { return next_; }
    void onTime(const Post& post, const Round& round);
    void onMessage(const Post& post, const Incoming& message, Topic topic, ByteReader& in);
    /// It has stopped answering.
    void drop(NodeIndex node);

    bool has(NodeIndex node) const { return std::ranges::count(located_, node, &Located::node) > 0; }
    std::span<const Located> all() const { return located_; }
    Located self(const Port& port) const { return {port.self(), position_.value_or(Spot())}; }
    /// Whether that neighbour has a good link to the other node.
    bool reaches(NodeIndex neighbour, NodeIndex other) const;
    std::size_t memory() const { return memory_; }

private:
    struct Heard {
        Located located;
        /// Higher is kept first. Both ends of a link rank it alike.
        std::pair<float, std::uint64_t> rank;
        PathVector hears;
    };

    std::optional<Spot> position_;
    std::vector<Heard> heard_;
    std::vector<Located> located_;
    std::size_t memory_ = 0;
    Time next_ = never;
    /// Greetings; -1 before the round starts.
    int sent_ = 0;
};

} // namespace motelens
