#pragma once

#include "query/lexer.h"

namespace motelens {

/// A parser's place in a query, and the errors that it raises there.
class TokenReader {
public:
    explicit TokenReader(std::string_view text);

    /// Past the end, the `End` token.
    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    const Token& take() { return tokens_[next_++]; }
    const Token& previous() const { return tokens_[next_ - 1]; }
    Span since(Span start) const { return start.to(previous().span); }

    /// Whether this keyword or symbol is next.
    bool at(std::string_view word) const;
    bool accept(std::string_view word);
    void expect(std::string_view word);
    const Token& name(std::string_view wanted);
    /// Takes a name that stands without AS, and so may be a misspelt keyword.
    const Token& takeAlias();

    [[noreturn]] void fail(Span span, std::string cause) const;
    [[noreturn]] void unexpected(std::string_view wanted) const;

private:
    std::string_view text_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    std::size_t lastAlias_ = 0;
};

std::string shouted(std::string_view word);

} // namespace motelens
