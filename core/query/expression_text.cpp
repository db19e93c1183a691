#include "query/expression.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

constexpr std::size_t longestList = 8;

int precedence(Op op) {
    if (op == Op::Or || op == Op::And || op == Op::Not)
        return op == Op::Or ? 1 : op == Op::And ? 2 : 3;
    if ((op >= Op::Less && op <= Op::NotEqual) || op == Op::IsNull || op == Op::In)
        return 4;
    if (op >= Op::Add && op <= Op::Remainder)
        return op <= Op::Subtract ? 5 : 6;
    return op == Op::Negate ? 7 : op == Op::Power ? 8 : 9;
}

std::string operand(const Expr& expr, int least, const ColumnNamer& name) {
    return precedence(expr.op) < least ? '(' + describe(expr, name) + ')' : describe(expr, name);
}

/// A point is only ever a table's `loc`, whose x column has the same prefix.
std::string point(const Expr& x, const ColumnNamer& name) {
    const std::string text = describe(x, name);
    return text.substr(0, text.size() - 1) + "loc";
}

} // namespace

const std::vector<std::pair<std::string, Op>>& scalarFunctions() {
    static const std::vector<std::pair<std::string, Op>> functions{{"abs", Op::Abs},     {"sqrt", Op::Sqrt},
                                                                   {"floor", Op::Floor}, {"ceil", Op::Ceil},
                                                                   {"round", Op::Round}, {"hash", Op::Hash}};
    return functions;
}

std::string_view symbolOf(Op op) {
    constexpr std::array<std::string_view, 14> symbols{"+",  "-", "*",  "/", "%",  "^",   "<",
                                                       "<=", ">", ">=", "=", "<>", "AND", "OR"};
    return symbols.at(raw(op) - raw(Op::Add));
}

std::string describe(const Expr& expr, const ColumnNamer& name) {
    const int level = precedence(expr.op);
    switch (expr.op) {
    case Op::Constant:
        return valueText(expr.value);
    case Op::Column:
        return name(expr.side, expr.column);
    case Op::Negate:
        return '-' + operand(expr.args[0], level + 1, name);
    case Op::Not:
        return "NOT " + operand(expr.args[0], level, name);
    case Op::IsNull:
        return operand(expr.args[0], level + 1, name) + " IS NULL";
    case Op::In:
        return fmt::format("{} IN ({}{})", operand(expr.args[0], level + 1, name),
                           fmt::join(std::span(*expr.set).first(std::min(expr.set->size(), longestList)), ", "),
                           expr.set->size() > longestList ? ", ..." : "");
    case Op::Power:
        return fmt::format(fmt::runtime(expr.args[0].value < 0 ? "({}) ^ {}" : "{} ^ {}"),
                           operand(expr.args[0], level + 1, name), operand(expr.args[1], level, name));
    case Op::Distance:
        return fmt::format("dist({}, {})", point(expr.args[0], name), point(expr.args[3], name));
    default:
        break;
    }
    for (const auto& [function, op] : scalarFunctions()) {
        if (op == expr.op)
            return fmt::format("{}({})", function, describe(expr.args[0], name));
    }
    std::string text = operand(expr.args[0], expr.isComparison() ? level + 1 : level, name);
    for (const Expr& arg : std::span(expr.args).subspan(1))
        text += fmt::format(" {} {}", symbolOf(expr.op), operand(arg, level + 1, name));
    return text;
}

} // namespace motelens
