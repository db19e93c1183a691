#pragma once

#include "query/groups.h"
#include "query/join_index.h"
#include "query/origin.h"

namespace motelens {

/// The time from each row's last reading to its delivery.
struct Delays {
    double totalEpochs = 0;
    double mostEpochs = 0;
};

/// A group as its epoch closed, or a row of a plan's sink part, which has no key but has origins.
struct ClosedGroup {
    std::vector<Value> key;
    std::uint64_t inputs = 0;
    /// Its row of the answer; empty if HAVING turned it down.
    std::vector<Value> row;
    Origins origins;
};

class SinkEvaluator;

/// A query's answer, built from readings and partial aggregates in whatever order they come.
class Answer {
public:
    /// Without `keepRows` it only counts.
    Answer(std::shared_ptr<const Plan> plan, bool keepRows);
    Answer(Answer&&) noexcept;
    Answer& operator=(Answer&&) noexcept;
    ~Answer();

    /// Has each further row listed as it occurs.
    void streamTo(std::function<void(RowView)> take) { stream_ = std::move(take); }

    /// Has all input of later epochs ignored.
    void stopAfter(Epoch epoch) { lastEpoch_ = epoch; }

    const Plan& plan() const { return *plan_; }
    std::uint64_t rowCount() const { return rowCount_; }
    const Delays& delays() const { return delays_; }
    /// Whether it is too late for input to this epoch's groups.
    bool isClosed(Epoch epoch) const { return closedUpTo_ && epoch <= *closedUpTo_; }

    /// Takes a reading, once, for the sides whose selection it passed.
    void add(RowView reading, Sides sides, EpochPoint now);
    void merge(Epoch epoch, RowView key, const Group& group);
    /// Turns the epoch's groups or windows into rows. Epochs close in rising order. Throws InputError if a sink part's
    /// rows pass a limit.
    std::vector<ClosedGroup> close(Epoch epoch, EpochPoint now);
    /// Promises that no reading before this epoch is still to come.
    void expectNothingBefore(Epoch epoch);

    /// Lists rows in the order in which they were delivered.
    void forEachRow(std::uint64_t first, std::uint64_t count,
                    const std::function<void(RowView, std::span<const Origin>)>& visit);

private:
    /// A reading that completed some of a join's rows.
    struct Completion {
        JoinIndex::Handle reading;
        std::uint64_t rowsBefore = 0;
    };

    void join(Side side, RowView reading, EpochPoint now);
    void count(std::uint64_t rows, Epoch lastReading, EpochPoint now);
    void project(RowPair rows, std::vector<Value>& into) const;
    void stream(RowPair rows) const;
    std::vector<ClosedGroup> closeWindows(Epoch epoch, EpochPoint now);

    std::shared_ptr<const Plan> plan_;
    bool keepRows_;
    std::function<void(RowView)> stream_;
    std::vector<Expr> outputs_;
    std::unique_ptr<SinkEvaluator> sinkPart_;
    std::optional<JoinIndex> join_;
    std::optional<Aggregator> aggregator_;
    std::map<Epoch, Groups> open_;
    std::optional<Epoch> closedUpTo_;
    Epoch lastEpoch_{std::numeric_limits<std::int64_t>::max()};

    std::uint64_t rowCount_ = 0;
    Delays delays_;
    /// A join's rows are not stored, but found again from these.
    std::vector<Completion> completions_;
    std::vector<Value> storedRows_;
    std::vector<Origin> storedOrigins_;
    /// Where each row's origins begin, for a sink part. Other stored rows have one each.
    std::vector<std::size_t> originStarts_{0};
};

} // namespace motelens
