#include "query/groups.h"

namespace motelens {
namespace {

void takeExtreme(Partial& partial, AggregateFunction function, Value value) {
    if (function == AggregateFunction::Least)
        partial.extreme = std::fmin(partial.extreme, value);
    else if (function == AggregateFunction::Greatest)
        partial.extreme = std::fmax(partial.extreme, value);
}

} // namespace

Aggregator::Aggregator(const std::vector<Expr>& keys, const std::vector<AggregateCall>& calls, const Schema& schema)
    : keys_(keys), calls_(calls) {
    for (const AggregateCall& call : calls_) {
        const Expr& argument = call.argument;
        const bool decimal = argument.op == Op::Column && schema[argument.column].encoding.isFixedPoint();
        scales_.push_back(decimal ? schema[argument.column].encoding.scale() : 0);
    }
}

void Aggregator::relocate(const std::function<void(Expr&)>& change) {
    for (Expr& key : keys_)
        key = key.withColumns(change);
    for (AggregateCall& call : calls_)
        call.argument = call.argument.withColumns(change);
}

Group& Aggregator::groupFor(Groups& groups, RowView key) const {
    auto place = groups.lower_bound(key);
    if (place == groups.end() || KeyOrder()(key, place->first))
        place = groups.emplace_hint(place, std::vector(key.begin(), key.end()),
                                    Group{0, decltype(Group::partials)(calls_.size())});
    return place->second;
}

void Aggregator::add(Groups& groups, RowPair rows) const {
    boost::container::small_vector<Value, 4> key;
    for (const Expr& part : keys_)
        key.push_back(evaluate(part, rows));
    Group& group = groupFor(groups, {key.data(), key.size()});
    ++group.rows;
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        const AggregateFunction function = calls_[index].function;
        const Value value = evaluate(calls_[index].argument, rows);
        if (isNull(value))
            continue;
        Partial& partial = group.partials[index];
        ++partial.count;
        takeExtreme(partial, function, value);
        if (function == AggregateFunction::Sum || function == AggregateFunction::Average)
            partial.sum.add(scales_[index] == 0 ? value : std::rint(value * scales_[index]));
    }
}

void Aggregator::merge(Groups& groups, RowView key, const Group& group) const {
    Group& total = groupFor(groups, key);
    total.rows += group.rows;
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        total.partials[index].count += group.partials[index].count;
        total.partials[index].sum.add(group.partials[index].sum);
        takeExtreme(total.partials[index], calls_[index].function, group.partials[index].extreme);
    }
}

std::vector<Value> Aggregator::finish(Epoch epoch, RowView key, const Group& group) const {
    std::vector<Value> row{static_cast<Value>(epoch.number())};
    row.insert(row.end(), key.begin(), key.end());
    for (std::size_t index = 0; index < calls_.size(); ++index) {
        const Partial& partial = group.partials[index];
        const auto count = static_cast<Value>(partial.count);
        const double scale = std::max(scales_[index], 1.0);
        switch (calls_[index].function) {
        case AggregateFunction::CountRows:
            row.push_back(static_cast<Value>(group.rows));
            break;
        case AggregateFunction::Count:
            row.push_back(count);
            break;
        case AggregateFunction::Sum:
            row.push_back(count == 0 ? null : partial.sum.value() / scale);
            break;
        case AggregateFunction::Average:
            row.push_back(count == 0 ? null : partial.sum.value() / (scale * count));
            break;
        default:
            row.push_back(partial.extreme);
        }
    }
    return row;
}

} // namespace motelens
