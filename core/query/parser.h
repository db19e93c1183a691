#pragma once

#include "query/expression.h"

#include <optional>

namespace motelens {

/// An expression as written, before its names mean anything.
struct Term {
    enum class Kind { Number, Name, Star, Call, Operator, Between };

    Kind kind = Kind::Number;
    Span span;
    std::vector<Term> args;
    Op op = Op::Constant;
    Value number = 0;
    /// A column, constant or function, and the table before its dot.
    std::string name;
    std::string qualifier;
    Span nameSpan;
    std::size_t height = 1;
};

struct SelectItem {
    Term term;
    std::string alias;
};

struct Source {
    std::string table;
    std::string alias;
    Span span;
    bool now = false;
};

struct Select {
    std::vector<SelectItem> items;
    std::vector<Source> sources;
    /// WHERE, and any JOIN's ON.
    std::vector<Term> conditions;
    std::vector<Term> groupBy;
    std::optional<Term> having;
};

/// Throws QueryError.
Select parse(std::string_view text);

} // namespace motelens
