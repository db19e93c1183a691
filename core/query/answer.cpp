#include "query/answer.h"

#include "query/query_limits.h"
#include "query/sink_evaluator.h"

#include <fmt/format.h>

namespace motelens {

Answer::Answer(std::shared_ptr<const Plan> plan, bool keepRows)
    : plan_(std::move(plan)), keepRows_(keepRows), outputs_(plan_->project().values) {
    if (plan_->sinkPart()) {
        sinkPart_ = std::make_unique<SinkEvaluator>(*plan_);
        return;
    }
    if (const Aggregate* aggregate = plan_->aggregate())
        aggregator_.emplace(aggregate->keys, aggregate->calls, plan_->schema());
    if (!plan_->join())
        return;
    join_.emplace(*plan_);
    const auto relocate = [this](Expr& column) { join_->relocate(column); };
    if (aggregator_)
        aggregator_->relocate(relocate);
    else
        std::ranges::transform(outputs_, outputs_.begin(),
                               [&](const Expr& each) { return each.withColumns(relocate); });
}

Answer::Answer(Answer&&) noexcept = default;
Answer& Answer::operator=(Answer&&) noexcept = default;
Answer::~Answer() = default;

void Answer::count(std::uint64_t rows, Epoch lastReading, EpochPoint now) {
    const double delay = now.count() - static_cast<double>(lastReading.number());
    rowCount_ += rows;
    delays_.totalEpochs += delay * static_cast<double>(rows);
    delays_.mostEpochs = std::max(delays_.mostEpochs, delay);
}

void Answer::project(RowPair rows, std::vector<Value>& into) const {
    for (const Expr& output : outputs_)
        into.push_back(evaluate(output, rows));
}

void Answer::stream(RowPair rows) const {
    if (!stream_)
        return;
    std::vector<Value> row;
    project(rows, row);
    stream_(row);
}

void Answer::add(RowView reading, Sides sides, EpochPoint now) {
    const Epoch epoch = epochOf(reading);
    if (epoch > lastEpoch_)
        return;
    if (sinkPart_) {
        sinkPart_->add(reading, sides);
    } else if (join_) {
        for (const Side side : bothSides) {
            if (sides.has(side))
                join(side, reading, now);
        }
    } else if (sides.none()) {
        return;
    } else if (!aggregator_) {
        count(1, epoch, now);
        stream({reading.data()});
        if (keepRows_) {
            project({reading.data()}, storedRows_);
            storedOrigins_.push_back({epoch, nodeOf(reading)});
        }
    } else if (!isClosed(epoch)) {
        aggregator_->add(open_[epoch], {reading.data()});
    }
}

void Answer::join(Side side, RowView reading, EpochPoint now) {
    const auto handle = join_->add(side, reading);
    if (!handle)
        return;
    if (aggregator_) {
        join_->forEachPair(*handle, [&](Epoch partners, RowPair pair) {
            if (const Epoch later = std::max(handle->epoch, partners); !isClosed(later))
                aggregator_->add(open_[later], pair);
            return true;
        });
        return;
    }
    const std::uint64_t before = rowCount_;
    const std::pair arrival(handle->epoch, now);
    join_->countPairs(*handle, [this, &arrival](Epoch partners, std::uint64_t pairs) {
        count(pairs, std::max(arrival.first, partners), arrival.second);
    });
    if (stream_ && rowCount_ > before) {
        join_->forEachPair(*handle, [this](Epoch, RowPair pair) {
            stream(pair);
            return true;
        });
    }
    if (keepRows_ && rowCount_ > before)
        completions_.push_back({*handle, before});
}

void Answer::merge(Epoch epoch, RowView key, const Group& group) {
    if (isClosed(epoch) || epoch > lastEpoch_)
        return;
    if (sinkPart_)
        sinkPart_->merge(epoch, key, group);
    else
        aggregator_->merge(open_[epoch], key, group);
}

std::vector<ClosedGroup> Answer::closeWindows(Epoch epoch, EpochPoint now) {
    std::vector<ClosedGroup> closed;
    sinkPart_->evaluateUpTo(std::min(epoch, lastEpoch_), [&](StampedRow& row) {
        const RowView values = row.columns();
        count(1, row.epoch(), now);
        if (stream_)
            stream_(values);
        if (keepRows_) {
            storedRows_.insert(storedRows_.end(), values.begin(), values.end());
            storedOrigins_.insert(storedOrigins_.end(), row.origins.begin(), row.origins.end());
            originStarts_.push_back(storedOrigins_.size());
        }
        if (row.epoch() == epoch) {
            row.values.erase(row.values.begin(), row.values.begin() + stampColumns);
            closed.push_back({.row = std::move(row.values), .origins = std::move(row.origins)});
        }
    });
    if (std::span(storedRows_).size_bytes() + std::span(storedOrigins_).size_bytes() > limits::answerBytes)
        throw InputError({"query"}, fmt::format("by epoch {} the answer takes over the limit of {} MiB; narrow the "
                                                "query, lower epochs, or use ISTREAM or SLIDE",
                                                epoch.number(), limits::answerBytes >> 20));
    return closed;
}

std::vector<ClosedGroup> Answer::close(Epoch epoch, EpochPoint now) {
    closedUpTo_ = epoch;
    if (sinkPart_)
        return closeWindows(epoch, now);
    const auto groups = open_.extract(epoch);
    if (!groups)
        return {};
    std::vector<ClosedGroup> closed;
    for (const auto& [key, group] : groups.mapped()) {
        ClosedGroup& result = closed.emplace_back(ClosedGroup{key, group.rows});
        const std::vector<Value> groupRow = aggregator_->finish(epoch, key, group);
        if (!holds(plan_->aggregate()->having, RowView(groupRow)))
            continue;
        project({groupRow.data()}, result.row);
        stream({groupRow.data()});
        count(1, epoch, now);
        if (keepRows_) {
            storedRows_.insert(storedRows_.end(), result.row.begin(), result.row.end());
            storedOrigins_.push_back({epoch});
        }
    }
    return closed;
}

void Answer::expectNothingBefore(Epoch epoch) {
    if (join_ && (!keepRows_ || aggregator_))
        join_->forgetBefore(epoch - plan_->join()->window.reach());
}

void Answer::forEachRow(std::uint64_t first, std::uint64_t count,
                        const std::function<void(RowView, std::span<const Origin>)>& visit) {
    if (!keepRows_ || first >= rowCount_)
        return;
    const std::uint64_t end = first + std::min(count, rowCount_ - first);
    if (!join_ || aggregator_) {
        const std::span<const Origin> origins(storedOrigins_);
        for (std::uint64_t row = first; row < end; ++row)
            visit(RowView(storedRows_).subspan(row * outputs_.size(), outputs_.size()),
                  sinkPart_ ? origins.first(originStarts_[row + 1]).subspan(originStarts_[row])
                            : origins.subspan(row, 1));
        return;
    }
    auto completion = std::ranges::upper_bound(completions_, first, {}, &Completion::rowsBefore) - 1;
    std::vector<Value> values;
    for (std::uint64_t row = completion->rowsBefore; row < end; ++completion) {
        join_->forEachPair(completion->reading, [&](Epoch partners, RowPair pair) {
            if (row >= first) {
                values.clear();
                project(pair, values);
                PerSide<Origin> origins{{{{partners, nodeOf({pair.first, 1})}, {partners, nodeOf({pair.second, 1})}}}};
                origins[completion->reading.side].epoch = completion->reading.epoch;
                visit(values, origins);
            }
            return ++row < end;
        });
    }
}

} // namespace motelens
