#pragma once

#include "net/codec.h"
#include "net/dense_format.h"

namespace motelens {

/// Readings, by node.
class DenseTuples : public DenseFormat {
public:
    DenseTuples(const Schema& schema, const TupleFormat& tuples, std::size_t nodeCount);

    void add(Bundle& bundle, RowView reading, Sides sides) const;
    /// Fills in the columns that travel, in a row as wide as the schema.
    Sides get(const Bundle& bundle, std::size_t index, std::span<Value> reading) const;

private:
    std::vector<std::pair<ColumnIndex, Encoding>> columns_;
    bool carriesSides_;
};

/// Partial aggregates, by group.
class DensePartials : public DenseFormat {
public:
    /// Whether each sum is a whole number of some column's steps. Any other may need many parts to stay exact.
    static bool suits(const Schema& schema, const Aggregator& aggregator, std::size_t nodeCount);

    DensePartials(const Schema& schema, const Aggregator& aggregator, std::size_t nodeCount);

    void add(Bundle& bundle, Epoch epoch, RowView key, const Group& group) const;
    Epoch get(const Bundle& bundle, std::size_t index, std::vector<Value>& key, Group& group) const;

private:
    PartialFormat plain_;
};

} // namespace motelens
