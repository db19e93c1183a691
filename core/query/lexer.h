#pragma once

#include "query/query_error.h"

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

/// Never fails, so that an editor can colour unfinished text. The last token is `End`.
std::vector<Token> tokenize(std::string_view text);

/// In lower case.
const std::vector<std::string>& keywords();

/// The name as a query must spell it: in double quotes if it is a keyword or more than one word.
std::string spelled(const std::string& name);

} // namespace motelens
