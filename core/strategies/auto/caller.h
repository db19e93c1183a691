#pragma once

#include "strategies/auto/join_space.h"
#include "strategies/auto/orders.h"
#include "strategies/auto/sample.h"

#include <map>

namespace motelens::adaptive {

/// What a call costs, and what it saves.
struct Stakes {
    /// Frames for a bulletin of one frame to reach every node.
    double bulletin = 0;
    /// About how much of a frame a call takes.
    double callShare = 1;
    /// Frames an epoch that calling for every reading would add, at the price of the first few.
    double collecting = 0;
    /// The most calls that a bulletin may hold.
    std::size_t mostCalls = 0;
    bool loosens = true;
};

/// Keeps a silence exact: it calls for every quiet reading that may join a loud one.
class Caller {
public:
    /// The space must outlive it. The silence begins at `from`.
    Caller(const JoinSpace& space, Silence silence, Epoch from);

    const Silence& silence() const { return silence_; }
    std::optional<Epoch> end() const { return end_; }
    void endAt(Epoch last) { end_ = last; }

    bool isLoud(const Seen& reading) const;
    /// Whether some call so far asks for it.
    bool isCalled(const Seen& reading) const;
    void note(const Seen& reading);
    bool hasNews() const { return !news_.empty(); }
    /// The calls to send now, so that all is in place for the epochs up to `horizon`.
    std::vector<Call> issue(Epoch now, Epoch horizon, const Stakes& stakes);
    /// No reading that calls for earlier epochs is expected.
    void forgetBefore(Epoch epoch);
    /// More nodes keep quiet from that epoch on. Returns the calls that they must be told of.
    std::vector<Call> widen(Silence silence, Epoch from);

private:
    /// A loud reading, and the epochs of its partners.
    struct News {
        Side side;
        Point point;
        Epoch from;
        Epoch to;
    };

    struct Standing : Call {
        /// The loud readings that it and those which it took over from have served.
        double served = 1;
        /// How far it reaches beyond what was needed, along each dimension.
        Point margins{};
    };

    std::optional<Box> partnersOf(const News& news);
    /// Takes off the first epochs as far as calls cover them. False if none is left.
    bool trim(Call& need);
    void digestNews(std::size_t mostWaiting);
    /// The share of all readings that it admits, if they were spread evenly.
    double shareOf(const Call& call) const;
    void merge(std::vector<Standing>& fresh, const Call& need, const Stakes& stakes) const;
    const Standing* predecessorOf(const Call& call, Epochs gap) const;
    void loosen(Standing& call, Epochs gap, const Stakes& stakes) const;

    const JoinSpace* space_;
    Silence silence_;
    Epoch from_;
    std::optional<Epoch> end_;
    std::vector<News> news_;
    /// Needed only after the horizon. A wider need may yet hide them.
    std::vector<Call> waiting_;
    std::vector<Standing> standing_;
    /// The share of recent turns in which it has had to call.
    double busyness_ = 0;
    /// By a node's static attributes: what they allow of its partners.
    PerSide<std::map<Box, std::optional<Box>>> reach_;
};

} // namespace motelens::adaptive
