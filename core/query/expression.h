#pragma once

#include "model/schema.h"
#include "query/query_error.h"

#include <array>
#include <functional>

namespace motelens {

enum class Op : std::uint8_t {
    Constant,
    Column,
    Negate,
    Not,
    IsNull,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Round,
    Hash,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
    /// Of two points, given as x, y, z and x, y, z.
    Distance,
};

/// Which of a join's two rows a column belongs to. A query on one table has only the first.
enum class Side : std::uint8_t { First, Second };
inline constexpr std::array bothSides{Side::First, Side::Second};

constexpr Side other(Side side) {
    return side == Side::First ? Side::Second : Side::First;
}

template <class T>
struct PerSide : std::array<T, 2> {
    T& operator[](Side side) { return this->data()[raw(side)]; }
    const T& operator[](Side side) const { return this->data()[raw(side)]; }
};

/// A set of sides: those that an expression reads, or those on which a reading takes part.
struct Sides {
    std::uint8_t bits = 0;

    static constexpr Sides only(Side side) { return {static_cast<std::uint8_t>(1U << raw(side))}; }
    constexpr bool has(Side side) const { return (bits & only(side).bits) != 0; }
    constexpr bool none() const { return bits == 0; }
    constexpr bool both() const { return bits == 3; }
    constexpr void add(Sides more) { bits |= more.bits; }
    constexpr bool operator==(const Sides&) const = default;
};

/// A bound expression. Truth is 1 or 0, and unknown is NULL.
struct Expr {
    Op op = Op::Constant;
    Side side = Side::First;
    ColumnIndex column{};
    Value value = 0;
    std::vector<Expr> args;
    /// What `In` looks its argument up in.
    ValueSet set;
    Span span;

    static Expr constant(Value value) { return {.value = value}; }
    static Expr read(Side side, ColumnIndex column) { return {Op::Column, side, column}; }
    static Expr apply(Op op, std::vector<Expr> args);
    /// True for none, and the term itself for one.
    static Expr allOf(std::vector<Expr> terms);

    bool isConstant() const { return op == Op::Constant; }
    bool isComparison() const { return op >= Op::Less && op <= Op::NotEqual; }
    /// Spans do not count.
    bool operator==(const Expr& rhs) const;

    Sides sides() const;
    void forEachColumn(const std::function<void(const Expr&)>& visit) const;
    /// A copy in which `change` has been applied to each column.
    Expr withColumns(const std::function<void(Expr&)>& change) const;
    /// A copy that reads every column from one side.
    Expr onSide(Side target) const;
};

struct RowPair {
    const Value* first = nullptr;
    const Value* second = nullptr;
};

Value evaluateOperator(const Expr& expr, RowPair rows);

inline Value evaluate(const Expr& expr, RowPair rows) {
    if (expr.op == Op::Column)
        return (expr.side == Side::First ? rows.first : rows.second)[raw(expr.column)];
    return expr.op == Op::Constant ? expr.value : evaluateOperator(expr, rows);
}

/// Reads both sides from the one row.
inline Value evaluate(const Expr& expr, RowView row) {
    return evaluate(expr, RowPair{row.data(), row.data()});
}

template <class Rows>
bool holds(const Expr& test, Rows rows) {
    return std::abs(evaluate(test, rows)) > 0;
}

/// The terms of an AND, or else the expression alone.
std::vector<Expr> conjunctsOf(const Expr& expr);
/// Whether it reads neither a sensor nor the epoch.
bool isStatic(const Expr& expr, const Schema& schema);

/// The comparison that holds for (b, a) when this one holds for (a, b).
Op mirrored(Op comparison);

using ColumnNamer = std::function<std::string(Side, ColumnIndex)>;

/// The expression as a query would spell it.
std::string describe(const Expr& expr, const ColumnNamer& name);

/// The functions of one number, by name.
const std::vector<std::pair<std::string, Op>>& scalarFunctions();
std::string_view symbolOf(Op op);

} // namespace motelens
