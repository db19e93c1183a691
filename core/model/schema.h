#pragma once

#include "model/encoding.h"
#include "model/ids.h"
#include "model/units.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace motelens {

/// Every schema begins with these columns.
namespace column {
inline constexpr ColumnIndex id{0};
inline constexpr ColumnIndex ts{1};
inline constexpr ColumnIndex x{2};
inline constexpr ColumnIndex y{3};
inline constexpr ColumnIndex z{4};
inline constexpr std::size_t builtInCount = 5;
} // namespace column

struct Column {
    enum class Kind { BuiltIn, Static, Sensed };

    std::string name;
    Kind kind = Kind::Sensed;
    Encoding encoding;
    std::string unit;
};

/// Values in rising order, shared because a table may list very many nodes.
using ValueSet = std::shared_ptr<const std::vector<Value>>;

/// A name for the readings of some nodes.
struct Table {
    std::string name;
    /// The ids of its nodes; all nodes where null.
    ValueSet members;
};

struct TableSettings {
    std::string name;
    /// All nodes where empty.
    std::optional<std::vector<NodeId>> nodes;
};

struct Constant {
    std::string name;
    Value value = 0;

    bool operator==(const Constant&) const = default;
};

/// The names that a query can use, and the width of each column on the air.
struct Schema {
    std::vector<Column> columns;
    std::vector<Table> tables;
    std::vector<Constant> constants;
    bool hasPositions = true;
    bool hasHeights = false;
    /// The length of an epoch, which gives a window's units their meaning.
    Duration period = std::chrono::seconds(1);

    const Column& operator[](ColumnIndex index) const { return columns[raw(index)]; }
    /// Knows the other spellings of `id` and `ts`.
    std::optional<ColumnIndex> find(std::string_view name) const;
    std::vector<ColumnIndex> columnsOfKind(Column::Kind kind) const;
    /// These, and then the tables of all nodes.
    void addTables(const std::vector<TableSettings>& settings);
};

/// Whether the names mean one column, as `id` and `nodeid` do.
bool sameColumnName(std::string_view a, std::string_view b);

/// Whether an attribute of this name would be hidden by a built-in column.
bool isReservedColumnName(std::string_view name);

inline Epoch epochOf(RowView reading) {
    return Epoch(static_cast<std::int64_t>(reading[raw(column::ts)]));
}

inline NodeId nodeOf(RowView reading) {
    return NodeId{static_cast<std::uint32_t>(reading[raw(column::id)])};
}

} // namespace motelens
