#pragma once

#include "net/bytes.h"
#include "query/groups.h"

/// The one way in which readings, partial aggregates and expressions become bytes.
namespace motelens {

/// Every tuple and partial aggregate begins with the low 16 bits of its epoch.
void writeEpoch(ByteWriter& out, Epoch epoch);
/// The latest epoch, up to `now`, with those bits.
inline Epoch readEpoch(ByteReader& in, Epoch now) {
    return now - Epochs(static_cast<std::uint16_t>(static_cast<std::uint64_t>(now.number()) - in.fixed(2)));
}

/// The columns of a reading that travel: `ts`, `id`, then these.
class TupleFormat {
public:
    TupleFormat() = default;
    /// With `carriesSides`, one more byte says which selections the reading passed.
    TupleFormat(const Schema& schema, std::vector<ColumnIndex> columns, bool carriesSides);

    const std::vector<ColumnIndex>& columns() const { return columns_; }
    bool carriesSides() const { return carriesSides_; }
    std::size_t size() const { return size_; }

    void write(ByteWriter& out, RowView reading, Sides sides) const;
    /// Whose reading a tuple is, and of when, without decoding the rest.
    std::pair<Epoch, NodeId> identify(ByteView tuple, Epoch now) const {
        ByteReader in(tuple);
        return {readEpoch(in, now), NodeId{static_cast<std::uint32_t>(in.fixed(fields_.front().encoding.width()))}};
    }
    /// Fills in the columns that travel, in a row as wide as the schema.
    Sides read(ByteReader& in, Epoch now, std::span<Value> reading) const;

private:
    struct Field {
        ColumnIndex column;
        Encoding encoding;
    };

    std::vector<ColumnIndex> columns_;
    std::vector<Field> fields_;
    bool carriesSides_ = false;
    std::size_t size_ = 0;
};

constexpr bool sums(AggregateFunction function) {
    return function == AggregateFunction::Sum || function == AggregateFunction::Average;
}

/// One group's partial aggregate: its epoch, its key, its count of rows, then each call's state.
class PartialFormat {
public:
    PartialFormat(const Schema& schema, const Aggregator& aggregator);

    void write(ByteWriter& out, Epoch epoch, RowView key, const Group& group) const;
    Epoch read(ByteReader& in, Epoch now, std::vector<Value>& key, Group& group) const;

    /// Each has an encoding if it is a stored column.
    const auto& keys() const { return keys_; }
    const auto& calls() const { return calls_; }

private:
    std::vector<std::optional<Encoding>> keys_;
    std::vector<std::pair<AggregateFunction, std::optional<Encoding>>> calls_;
};

/// In prefix order. A table's members are not listed: each node is told its tables when it is programmed.
void writeExpr(ByteWriter& out, const Expr& expr, const Schema& schema);
Expr readExpr(ByteReader& in, const Schema& schema);

void writeExprs(ByteWriter& out, const std::vector<Expr>& exprs, const Schema& schema);
std::vector<Expr> readExprs(ByteReader& in, const Schema& schema);

} // namespace motelens
