#include "query/token_reader.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {

using Kind = Token::Kind;

std::string shouted(std::string_view word) {
    std::string text(word);
    std::ranges::transform(text, text.begin(), [](char c) { return static_cast<char>(c - 'a' + 'A'); });
    return text;
}

TokenReader::TokenReader(std::string_view text) : text_(text), tokens_(tokenize(text)) {
    std::erase_if(tokens_, [](const Token& token) { return token.kind == Kind::Comment; });
}

bool TokenReader::at(std::string_view word) const {
    return (peek().kind == Kind::Keyword || peek().kind == Kind::Symbol) && peek().text == word;
}

bool TokenReader::accept(std::string_view word) {
    const bool found = at(word);
    next_ += found ? 1 : 0;
    return found;
}

void TokenReader::expect(std::string_view word) {
    if (!accept(word))
        unexpected(word.size() == 1 ? inQuotes(word) : shouted(word));
}

const Token& TokenReader::name(std::string_view wanted) {
    if (peek().kind != Kind::Name)
        unexpected(wanted);
    return take();
}

const Token& TokenReader::takeAlias() {
    lastAlias_ = next_;
    return take();
}

void TokenReader::fail(Span span, std::string cause) const {
    throw QueryError(text_, span, std::move(cause));
}

void TokenReader::unexpected(std::string_view wanted) const {
    // A misspelt keyword passes for an alias, so the fault only shows at the token after it.
    for (const std::size_t index : {lastAlias_ + 1 == next_ ? lastAlias_ : next_, next_}) {
        const Token& token = tokens_[index];
        if (token.kind != Kind::Name)
            continue;
        for (const std::string_view clause : {"order", "limit", "union", "left", "outer"}) {
            if (sameName(token.text, clause))
                fail(token.span, fmt::format("{} is not supported", shouted(clause)));
        }
        const std::vector<std::string> clauses{"SELECT", "FROM",    "WHERE", "GROUP", "HAVING",
                                               "AND",    "BETWEEN", "RANGE", "SLIDE", "PARTITION"};
        if (const std::string hint = suggestion(token.text, clauses); token.text.size() > 2 && hint.ends_with('?'))
            fail(token.span, fmt::format("unexpected {}{}", inQuotes(token.text), hint));
    }
    if (peek().text == "'")
        fail(peek().span, "text in quotes is not supported; every column is a number");
    const std::string found = peek().kind == Kind::End ? "the query ends" : "found " + inQuotes(peek().span.in(text_));
    fail(peek().span, fmt::format("expected {}, but {}", wanted, found));
}

} // namespace motelens
