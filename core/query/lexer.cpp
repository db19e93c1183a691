#include "query/lexer.h"

#include <algorithm>
#include <array>
#include <fast_float/fast_float.h>

namespace motelens {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;
constexpr std::array<Spelling, 27> symbols{
    {{">>", ">>"}, {"^", "^"},  {"<=", "<="}, {">=", ">="}, {"<>", "<>"}, {"!=", "<>"}, {"==", "="},
     {"≤", "<="},  {"≥", ">="}, {"≠", "<>"},  {"−", "-"},   {"×", "*"},   {"<", "<"},   {">", ">"},
     {"=", "="},   {"+", "+"},  {"-", "-"},   {"*", "*"},   {"/", "/"},   {"%", "%"},   {"(", "("},
     {")", ")"},   {"[", "["},  {"]", "]"},   {",", ","},   {".", "."},   {";", ";"}}};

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

/// Makes keywords of the names that are such only where they stand.
void markClauseWords(std::vector<Token>& tokens) {
    using Kind = Token::Kind;
    const auto isWord = [&](std::size_t index, std::string_view word) {
        const Token& token = tokens[index];
        return token.kind == Kind::Name && token.span.end - token.span.begin == word.size() &&
               sameName(token.text, word);
    };
    const auto mark = [&](std::size_t index) {
        tokens[index].kind = Kind::Keyword;
        tokens[index].text = lowered(tokens[index].text);
    };
    bool inWindow = false;
    bool inSampling = false;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const Token& token = tokens[at];
        const Token& next = tokens[at + 1];
        const Token& before = tokens[at == 0 ? tokens.size() - 1 : at - 1];
        if (token.kind == Kind::Symbol && (token.text == "[" || token.text == "]"))
            inWindow = token.text == "[";
        const std::string word = lowered(token.text);
        if (!isWord(at, word))
            continue;
        const bool period =
            ((word == "sample" && isWord(at + 1, "period")) || (word == "epoch" && isWord(at + 1, "duration"))) &&
            tokens[at + 2].kind == Kind::Number;
        const bool afterValue = before.kind == Kind::Symbol
                                    ? std::string_view(")]*").find(before.text) != std::string_view::npos
                                    : before.text != "select";
        const bool once = word == "once" && afterValue && (next.kind == Kind::End || next.text == ";");
        const bool opens = period || once || (word == "for" && next.kind == Kind::Number);
        inSampling |= opens;
        if (period)
            mark(at + 1);
        if (opens || (inWindow && std::ranges::count(clauseWords(), word) > 0) ||
            ((inWindow || inSampling) && before.kind == Kind::Number && unitNamed(word)))
            mark(at);
    }
}

} // namespace

std::optional<Length> unitNamed(std::string_view word) {
    using Unit = Length::Unit;
    static const std::vector<std::pair<std::vector<std::string_view>, Length>> units{
        {{"ms", "msec", "millisecond"}, {0.001, Unit::InSeconds}},
        {{"s", "sec", "second"}, {1, Unit::InSeconds}},
        {{"min", "minute"}, {60, Unit::InSeconds}},
        {{"h", "hr", "hour"}, {3600, Unit::InSeconds}},
        {{"day"}, {86'400, Unit::InSeconds}},
        {{"epoch"}, {1, Unit::InEpochs}},
        {{"row"}, {1, Unit::InRows}}};
    if (word.size() > 2 && word.ends_with('s'))
        word.remove_suffix(1);
    for (const auto& [spellings, one] : units) {
        if (std::ranges::count(spellings, word) > 0)
            return one;
    }
    return std::nullopt;
}

const std::vector<std::string>& unitNames() {
    static const std::vector<std::string> names{"MILLISECONDS", "SECONDS", "MINUTES", "HOURS",
                                                "DAYS",         "EPOCHS",  "ROWS"};
    return names;
}

const std::vector<std::string>& clauseWords() {
    static const std::vector<std::string> words{
        "now", "at", "to", "range", "rows", "slide", "partition", "sample period", "epoch duration", "for", "once"};
    return words;
}

const std::vector<std::string>& keywords() {
    static const std::vector<std::string> words{"select", "from",  "where", "group",   "by",      "having",  "as",
                                                "and",    "or",    "not",   "between", "in",      "is",      "null",
                                                "true",   "false", "join",  "on",      "rstream", "istream", "dstream"};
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
    markClauseWords(tokens);
    return tokens;
}

std::string spelled(const std::string& name) {
    const std::vector<Token> tokens = tokenize(name);
    return tokens.size() == 2 && tokens[0].kind == Token::Kind::Name ? name : '"' + name + '"';
}

} // namespace motelens
