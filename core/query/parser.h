#pragma once

#include "query/expression.h"
#include "query/lexer.h"

#include <optional>

namespace motelens {

/// An expression as written, before its names mean anything.
struct Term {
    /// A `Position` is a subquery's column by its number, as `*` expands to.
    enum class Kind { Number, Name, Position, Star, Call, Operator, Between };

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

/// A window as written: how far back each end lies.
struct WindowClause {
    Span span;
    Length oldest;
    Length newest;
    /// Whether the older end is left out, as in RANGE.
    bool openEnded = false;
    std::optional<Length> slide;
    std::vector<Term> partition;
};

struct Select;

struct Source {
    /// Empty for a subquery.
    std::string table;
    std::shared_ptr<const Select> subquery;
    std::string alias;
    Span span;
    std::optional<WindowClause> window;
};

/// Which of an evaluation's rows go into the answer: RSTREAM, ISTREAM or DSTREAM.
enum class Streams : std::uint8_t { All, Inserted, Deleted };
inline constexpr std::array<std::string_view, 3> streamWords{"rstream", "istream", "dstream"};

struct Select {
    Streams streams = Streams::All;
    std::vector<SelectItem> items;
    std::vector<Source> sources;
    /// WHERE, and any JOIN's ON.
    std::vector<Term> conditions;
    std::vector<Term> groupBy;
    std::optional<Term> having;
    /// SAMPLE PERIOD and FOR, which only the outermost query has.
    std::optional<Length> period;
    std::optional<Length> lifetime;
};

/// Throws QueryError.
Select parse(std::string_view text);

} // namespace motelens
