#pragma once

#include "net/port.h"

#include <map>

namespace motelens::adaptive {

/// Makes a lost broadcast show. A node numbers its broadcasts and is never silent for long, so a neighbour that depends
/// on them either hears of a gap or hears nothing. Once sensing ends, each is heard from a last time.
class RollCall {
public:
    RollCall(Epoch from, Epochs longestSilence) : from_(from), longestSilence_(longestSilence), own_{from} {}

    void speak() { speaks_ = true; }
    void listenTo(NodeIndex sender) { heard_.try_emplace(sender, Voice{from_}); }
    /// No more is expected of anyone.
    void end();
    bool isOpen() const { return speaks_ || !heard_.empty(); }
    std::size_t voices() const { return heard_.size() + 1; }

    /// For the broadcast that the node is about to send.
    std::uint64_t nextNumber(Epoch now);
    /// False if one before it is missing.
    bool hear(NodeIndex sender, std::uint64_t number, Epoch now);

    struct Duties {
        bool owesSign = false;
        /// A sender that has been silent for too long.
        std::optional<NodeIndex> absent;
    };

    Duties onEpoch(const Port& port);

private:
    struct Voice {
        Epoch latest;
        std::uint64_t count = 0;
    };

    Epoch from_;
    Epochs longestSilence_;
    Voice own_;
    bool speaks_ = false;
    std::map<NodeIndex, Voice> heard_;
    /// The first epoch with no sensing.
    std::optional<Epoch> closing_;
};

} // namespace motelens::adaptive
