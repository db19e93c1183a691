#pragma once

#include "query/query_error.h"

#include <optional>
#include <string>
#include <vector>

namespace motelens {

struct Token {
    enum class Kind { Keyword, Name, Number, Symbol, Comment, Stray, End };

    Kind kind = Kind::End;
    Span span;
    /// Keywords in lower case, names without their quotes, symbols in their usual spelling.
    std::string text;
    double number = 0;
};

/// A number with its unit, as in a window.
struct Length {
    enum class Unit { None, InSeconds, InEpochs, InRows };

    double amount = 0;
    Unit unit = Unit::None;
    Span span;
};

/// One of that unit, for any of its spellings in lower case.
std::optional<Length> unitNamed(std::string_view word);
/// One spelling of each.
const std::vector<std::string>& unitNames();

/// Never fails, so that an editor can colour unfinished text. The last token is `End`.
std::vector<Token> tokenize(std::string_view text);

/// In lower case.
const std::vector<std::string>& keywords();
/// Words and phrases that are keywords only in a window or at the end of a query, and so can still name columns.
const std::vector<std::string>& clauseWords();

/// The name as a query must spell it: in double quotes if it is a keyword or more than one word.
std::string spelled(const std::string& name);

} // namespace motelens
