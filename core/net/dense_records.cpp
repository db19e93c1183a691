#include "net/dense_records.h"

#include <algorithm>

namespace motelens {

namespace {

constexpr unsigned sideBits = 2;
/// Codes below this are whole numbers. As doubles they would be NaNs that no value uses.
constexpr std::uint64_t wholeCodes = std::uint64_t{1} << 32;
constexpr unsigned usualWholeBits = 4;

std::vector<DenseField> fieldsOf(const Schema& schema, const TupleFormat& tuples) {
    std::vector<DenseField> fields{{bitsFor(schema[column::id].encoding.parts().lastCode)}};
    for (const ColumnIndex index : tuples.columns())
        fields.push_back(DenseField::of(schema[index].encoding));
    if (tuples.carriesSides())
        fields.push_back({sideBits});
    return fields;
}

DenseField fieldOf(const std::optional<Encoding>& encoding) {
    return encoding ? DenseField::of(*encoding) : DenseField::open(usualWholeBits);
}

std::uint64_t codeOf(const std::optional<Encoding>& encoding, Value value) {
    if (encoding)
        return denseCode(*encoding, value);
    const bool isWhole = std::abs(value) < 0x1p31 && value == std::trunc(value);
    return isWhole ? zigzag(static_cast<std::int64_t>(value))
                   : std::bit_cast<std::uint64_t>(isNull(value) ? null : value) + wholeCodes;
}

Value valueOf(const std::optional<Encoding>& encoding, std::uint64_t code) {
    if (encoding)
        return encoding->decode(code);
    return code < wholeCodes ? static_cast<Value>(unzigzag(code)) : std::bit_cast<Value>(code - wholeCodes);
}

bool counts(AggregateFunction function) {
    return function == AggregateFunction::Count || sums(function);
}

bool picks(AggregateFunction function) {
    return function == AggregateFunction::Least || function == AggregateFunction::Greatest;
}

/// The key; the count of rows, less one; then for each call its NULLs, the sum of its codes, or its extreme.
std::vector<DenseField> fieldsOf(const PartialFormat& format) {
    std::vector<DenseField> fields;
    std::ranges::transform(format.keys(), std::back_inserter(fields), fieldOf);
    fields.push_back(DenseField::open(0));
    for (const auto& [function, encoding] : format.calls()) {
        if (counts(function))
            fields.push_back(DenseField::open(0));
        if (sums(function))
            fields.push_back(DenseField::open(fieldOf(encoding).bits));
        if (picks(function))
            fields.push_back(fieldOf(encoding));
    }
    return fields;
}

} // namespace

DenseTuples::DenseTuples(const Schema& schema, const TupleFormat& tuples, std::size_t nodeCount)
    : DenseFormat(fieldsOf(schema, tuples), 1, nodeCount), carriesSides_(tuples.carriesSides()) {
    for (const ColumnIndex index : tuples.columns())
        columns_.emplace_back(index, schema[index].encoding);
}

void DenseTuples::add(Bundle& bundle, RowView reading, Sides sides) const {
    constexpr std::size_t usualReadings = 8;
    bundle.codes.reserve(bundle.codes.empty() ? usualReadings * stride() : 0);
    beginRecord(bundle, epochOf(reading));
    bundle.codes.push_back(raw(nodeOf(reading)));
    for (const auto& [index, encoding] : columns_)
        bundle.codes.push_back(denseCode(encoding, reading[raw(index)]));
    if (carriesSides_)
        bundle.codes.push_back(sides.bits);
}

Sides DenseTuples::get(const Bundle& bundle, std::size_t index, std::span<Value> reading) const {
    auto code = fieldsAt(bundle, index).begin();
    reading[raw(column::ts)] = static_cast<Value>(epochAt(bundle, index).number());
    reading[raw(column::id)] = static_cast<Value>(*code++);
    for (const auto& [place, encoding] : columns_)
        reading[raw(place)] = encoding.decode(*code++);
    return carriesSides_ ? Sides{static_cast<std::uint8_t>(*code)} : Sides();
}

bool DensePartials::suits(const Schema& schema, const Aggregator& aggregator, std::size_t nodeCount) {
    const PartialFormat format(schema, aggregator);
    return std::ranges::all_of(format.calls(), [&](const auto& call) {
        const auto& [function, encoding] = call;
        if (!sums(function) || !encoding || !encoding->isFixedPoint())
            return !sums(function);
        const Encoding::Parts parts = encoding->parts();
        const double largest = std::abs(static_cast<double>(parts.base)) +
                               static_cast<double>(parts.step) * static_cast<double>(parts.lastCode);
        return largest * static_cast<double>(nodeCount) < 0x1p52;
    });
}

DensePartials::DensePartials(const Schema& schema, const Aggregator& aggregator, std::size_t nodeCount)
    : DenseFormat(fieldsOf(PartialFormat(schema, aggregator)), aggregator.keys().size(), nodeCount),
      plain_(schema, aggregator) {}

void DensePartials::add(Bundle& bundle, Epoch epoch, RowView key, const Group& group) const {
    beginRecord(bundle, epoch);
    for (std::size_t index = 0; index < key.size(); ++index)
        bundle.codes.push_back(codeOf(plain_.keys()[index], key[index]));
    bundle.codes.push_back(group.rows - 1);
    for (std::size_t index = 0; index < group.partials.size(); ++index) {
        const auto& [function, encoding] = plain_.calls()[index];
        const Partial& partial = group.partials[index];
        if (counts(function))
            bundle.codes.push_back(group.rows - partial.count);
        if (sums(function)) {
            const Encoding::Parts parts = encoding->parts();
            const double above =
                partial.sum.value() - static_cast<double>(partial.count) * static_cast<double>(parts.base);
            bundle.codes.push_back(static_cast<std::uint64_t>(std::llrint(above / static_cast<double>(parts.step))));
        }
        if (picks(function))
            bundle.codes.push_back(codeOf(encoding, partial.extreme));
    }
}

Epoch DensePartials::get(const Bundle& bundle, std::size_t index, std::vector<Value>& key, Group& group) const {
    auto code = fieldsAt(bundle, index).begin();
    key.clear();
    for (const auto& encoding : plain_.keys())
        key.push_back(valueOf(encoding, *code++));
    group.rows = *code++ + 1;
    group.partials.clear();
    for (const auto& [function, encoding] : plain_.calls()) {
        Partial& partial = group.partials.emplace_back(Partial{group.rows - (counts(function) ? *code++ : 0)});
        if (sums(function)) {
            const Encoding::Parts parts = encoding->parts();
            partial.sum.add(static_cast<double>(partial.count) * static_cast<double>(parts.base) +
                            static_cast<double>(*code++) * static_cast<double>(parts.step));
        }
        if (picks(function))
            partial.extreme = valueOf(encoding, *code++);
    }
    return epochAt(bundle, index);
}

} // namespace motelens
