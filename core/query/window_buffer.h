#pragma once

#include "query/block.h"

#include <deque>

namespace motelens {

/// The window operator. Rows may come late and in any order; they are counted in order of epoch, node and value.
class WindowBuffer {
public:
    using Rows = std::vector<const StampedRow*>;

    /// The rows that pass the tests after the window, by whether they were inside at the last look and are now.
    struct Contents {
        Rows kept;
        Rows entered;
        Rows left;
    };

    /// The input must outlive it.
    explicit WindowBuffer(const Input& input) : window_(&input.window), test_(Expr::allOf(input.afterWindow)) {}

    void add(StampedRow row);
    void beginEpoch(Epoch epoch);
    /// Moves on to the epoch's next renewal. With none left, the window stays where it is.
    bool renew();
    /// Valid until the next call of any method. Without `withKept`, it may leave those rows out and save listing them.
    Contents look(bool withKept);
    bool empty() const { return rows_.empty() && waiting_.empty() && due_.empty(); }

private:
    struct Held {
        StampedRow row;
        bool passes = false;
        bool inside = false;
        bool wasInside = false;
        /// No later window can hold it.
        bool expired = false;
    };

    static bool before(const Held& a, const Held& b);
    void admit(std::size_t count);
    void mark();
    Contents lookByTime(bool withKept);

    const Window* window_;
    Expr test_;
    /// Rows that have come since the epoch began, or belong to later ones.
    std::vector<Held> waiting_;
    /// This epoch's rows that a slide by rows has yet to reach.
    std::deque<Held> due_;
    std::deque<Held> rows_;
    std::int64_t rowsSinceRenewal_ = 0;
    Epoch epoch_;
    std::vector<Duration> renewals_;
    std::size_t renewalsDone_ = 0;
    std::optional<EpochRange> range_;
    /// For a window that goes by time: the last look saw every row before this epoch.
    Epoch unseenFrom_{std::numeric_limits<std::int64_t>::min()};
};

} // namespace motelens
