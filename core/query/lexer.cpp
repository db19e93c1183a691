#include "query/lexer.h"

#include <algorithm>
#include <array>
#include <fast_float/fast_float.h>

namespace motelens {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;
constexpr std::array<Spelling, 25> symbols{{{"<=", "<="}, {">=", ">="}, {"<>", "<>"}, {"!=", "<>"}, {"==", "="},
                                            {"≤", "<="},  {"≥", ">="},  {"≠", "<>"},  {"−", "-"},   {"×", "*"},
                                            {"<", "<"},   {">", ">"},   {"=", "="},   {"+", "+"},   {"-", "-"},
                                            {"*", "*"},   {"/", "/"},   {"%", "%"},   {"(", "("},   {")", ")"},
                                            {"[", "["},   {"]", "]"},   {",", ","},   {".", "."},   {";", ";"}}};

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

const Spelling* symbolAt(std::string_view rest) {
    const auto* found =
        std::ranges::find_if(symbols, [&](const Spelling& each) { return rest.starts_with(each.first); });
    return found == symbols.end() ? nullptr : &*found;
}

/// Text pasted from a paper often has no-break spaces.
std::size_t blankAt(std::string_view rest) {
    return rest.starts_with("\u00a0") ? 2 : trimmed(rest.substr(0, 1)).empty() ? 1 : 0;
}

bool continuesName(std::string_view rest) {
    const char c = rest.front();
    if (static_cast<unsigned char>(c) >= 0x80)
        return !symbolAt(rest) && blankAt(rest) == 0;
    return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Reads the token at the start of `rest` and returns its length.
std::size_t scan(std::string_view rest, Token& token) {
    const auto take = [&](Token::Kind kind, std::size_t length, std::string_view text) {
        token.kind = kind;
        token.text = text;
        return std::min(length, rest.size());
    };
    if (rest.starts_with("--"))
        return take(Token::Kind::Comment, rest.find('\n'), {});
    if (const std::size_t close = rest.starts_with("/*") ? rest.find("*/", 2) : rest.npos; close != rest.npos)
        return take(Token::Kind::Comment, close + 2, {});
    if (const std::size_t close = rest.front() == '"' ? rest.find('"', 1) : rest.npos; close != rest.npos)
        return take(Token::Kind::Name, close + 1, rest.substr(1, close - 1));
    if (isDigit(rest.front()) || (rest.size() > 1 && rest[0] == '.' && isDigit(rest[1]))) {
        const char* end = fast_float::from_chars(rest.data(), rest.data() + rest.size(), token.number).ptr;
        const auto length = static_cast<std::size_t>(end - rest.data());
        return take(Token::Kind::Number, length, rest.substr(0, length));
    }
    if (const Spelling* symbol = symbolAt(rest))
        return take(Token::Kind::Symbol, symbol->first.size(), symbol->second);
    std::size_t length = 0;
    while (length < rest.size() && continuesName(rest.substr(length)))
        ++length;
    if (length == 0)
        return take(Token::Kind::Stray, 1, rest.substr(0, 1));
    const std::string word = lowered(rest.substr(0, length));
    if (std::ranges::count(keywords(), word) > 0)
        return take(Token::Kind::Keyword, length, word);
    return take(Token::Kind::Name, length, rest.substr(0, length));
}

} // namespace

const std::vector<std::string>& keywords() {
    static const std::vector<std::string> words{"select", "from",  "where", "group",   "by",     "having", "as",
                                                "and",    "or",    "not",   "between", "in",     "is",     "null",
                                                "true",   "false", "join",  "on",      "rstream"};
    return words;
}

std::vector<Token> tokenize(std::string_view text) {
    std::vector<Token> tokens;
    std::uint32_t at = 0;
    while (at < text.size()) {
        const std::string_view rest = text.substr(at);
        std::size_t length = blankAt(rest);
        if (length == 0) {
            Token& token = tokens.emplace_back();
            length = scan(rest, token);
            token.span = {at, at + static_cast<std::uint32_t>(length)};
        }
        at += static_cast<std::uint32_t>(length);
    }
    const std::uint32_t end = tokens.empty() ? 0 : tokens.back().span.end;
    tokens.push_back({Token::Kind::End, {end, end}});
    return tokens;
}

std::string spelled(const std::string& name) {
    const std::vector<Token> tokens = tokenize(name);
    return tokens.size() == 2 && tokens[0].kind == Token::Kind::Name ? name : '"' + name + '"';
}

} // namespace motelens
