#include "query/parser.h"

#include "model/input_limits.h"
#include "query/lexer.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

using Kind = Token::Kind;

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text), tokens_(tokenize(text)) {
        std::erase_if(tokens_, [](const Token& token) { return token.kind == Kind::Comment; });
    }

    Select query() {
        Select select;
        accept("rstream");
        expect("select");
        accept("rstream");
        if (sameName(peek().text, "distinct") && tokens_[next_ + 1].kind == Kind::Name)
            fail(peek().span, "DISTINCT is not supported; GROUP BY gives each epoch's distinct values");
        do
            select.items.push_back(item());
        while (accept(","));
        expect("from");
        sources(select);
        if (accept("where"))
            select.conditions.push_back(expression());
        if (accept("group")) {
            expect("by");
            do
                select.groupBy.push_back(expression());
            while (accept(","));
        }
        if (accept("having"))
            select.having = expression();
        accept(";");
        if (peek().kind != Kind::End)
            unexpected("the end of the query");
        return select;
    }

private:
    const Token& peek() const { return tokens_[next_]; }
    const Token& take() { return tokens_[next_++]; }
    Span since(Span start) const { return start.to(tokens_[next_ - 1].span); }

    bool at(std::string_view word) const {
        return (peek().kind == Kind::Keyword || peek().kind == Kind::Symbol) && peek().text == word;
    }

    bool accept(std::string_view word) {
        const bool found = at(word);
        next_ += found ? 1 : 0;
        return found;
    }

    void expect(std::string_view word) {
        if (!accept(word))
            unexpected(word.size() == 1 ? inQuotes(word) : shouted(word));
    }

    static std::string shouted(std::string_view word) {
        std::string text(word);
        std::ranges::transform(text, text.begin(), [](char c) { return static_cast<char>(c - 'a' + 'A'); });
        return text;
    }

    [[noreturn]] void fail(Span span, std::string cause) const { throw QueryError(text_, span, std::move(cause)); }

    [[noreturn]] void unexpected(std::string_view wanted) const {
        // A misspelt keyword passes for an alias, so the fault only shows at the token after it.
        for (const std::size_t index : {lastAlias_ + 1 == next_ ? lastAlias_ : next_, next_}) {
            const Token& token = tokens_[index];
            if (token.kind != Kind::Name)
                continue;
            for (const std::string_view clause : {"order", "limit", "union", "left", "outer"}) {
                if (sameName(token.text, clause))
                    fail(token.span, fmt::format("{} is not supported", shouted(clause)));
            }
            const std::vector<std::string> clauses{"SELECT", "FROM", "WHERE", "GROUP", "HAVING", "AND", "BETWEEN"};
            if (const std::string hint = suggestion(token.text, clauses); token.text.size() > 2 && hint.ends_with('?'))
                fail(token.span, fmt::format("unexpected {}{}", inQuotes(token.text), hint));
        }
        if (peek().text == "'")
            fail(peek().span, "text in quotes is not supported; every column is a number");
        const std::string found =
            peek().kind == Kind::End ? "the query ends" : "found " + inQuotes(peek().span.in(text_));
        fail(peek().span, fmt::format("expected {}, but {}", wanted, found));
    }

    const Token& name(std::string_view wanted) {
        if (peek().kind != Kind::Name)
            unexpected(wanted);
        return take();
    }

    std::string alias() {
        if (accept("as"))
            return name("a name").text;
        if (peek().kind != Kind::Name || atInnerJoin())
            return {};
        lastAlias_ = next_;
        for (const std::string_view kind : {"left", "right", "full", "natural"}) {
            if (sameName(peek().text, kind) &&
                (tokens_[next_ + 1].text == "join" || sameName(tokens_[next_ + 1].text, "outer")))
                fail(peek().span, shouted(kind) + " is not supported");
        }
        return take().text;
    }

    bool atInnerJoin() const { return sameName(peek().text, "inner") && tokens_[next_ + 1].text == "join"; }

    SelectItem item() {
        if (at("*"))
            return {{Term::Kind::Star, take().span}};
        Term term = expression();
        return {std::move(term), alias()};
    }

    bool nowWindow() {
        if (!accept("["))
            return false;
        if (!sameName(peek().text, "now"))
            unexpected("NOW");
        take();
        expect("]");
        return true;
    }

    Source source() {
        const Token& table = name("a table, such as sensors");
        Source source{table.text, {}, table.span, nowWindow()};
        source.alias = alias();
        source.now = nowWindow() || source.now;
        return source;
    }

    void sources(Select& select) {
        select.sources.push_back(source());
        while (at(",") || at("join") || atInnerJoin()) {
            next_ += atInnerJoin() ? 2 : 1;
            select.sources.push_back(source());
            if (accept("on"))
                select.conditions.push_back(expression());
        }
    }

    void limitNesting(std::size_t depth, Span span) const {
        if (depth > limits::queryNesting)
            fail(span, fmt::format("the expression is nested over {} deep", limits::queryNesting));
    }

    Term combine(Term::Kind kind, Span start, std::vector<Term> args, Op op = Op::Constant) const {
        Term term{kind, since(start), std::move(args), op};
        for (const Term& arg : term.args)
            term.height = std::max(term.height, arg.height + 1);
        limitNesting(term.height, term.span);
        return term;
    }

    template <class... Terms>
    Term apply(Op op, Span start, Terms... terms) const {
        std::vector<Term> args;
        (args.push_back(std::move(terms)), ...);
        return combine(Term::Kind::Operator, start, std::move(args), op);
    }

    Term nested(Term (Parser::*rule)()) {
        limitNesting(++depth_, peek().span);
        Term term = (this->*rule)();
        --depth_;
        return term;
    }

    Term chain(std::string_view word, Op op, Term (Parser::*rule)()) {
        const Span start = peek().span;
        std::vector<Term> terms;
        do
            terms.push_back((this->*rule)());
        while (accept(word));
        return terms.size() == 1 ? std::move(terms.front())
                                 : combine(Term::Kind::Operator, start, std::move(terms), op);
    }

    Term expression() { return chain("or", Op::Or, &Parser::conjunction); }
    Term conjunction() { return chain("and", Op::And, &Parser::negation); }

    Term negation() {
        const Span start = peek().span;
        return accept("not") ? apply(Op::Not, start, nested(&Parser::negation)) : comparison();
    }

    std::optional<Op> acceptOperator(Op first, Op last) {
        for (auto code = raw(first); code <= raw(last); ++code) {
            if (accept(symbolOf(Op{code})))
                return Op{code};
        }
        return std::nullopt;
    }

    Term comparison() {
        const Span start = peek().span;
        Term left = sum();
        if (const auto op = acceptOperator(Op::Less, Op::NotEqual)) {
            Term right = sum();
            if (acceptOperator(Op::Less, Op::NotEqual))
                fail(since(start), "comparisons do not chain; join them with AND, or use BETWEEN");
            return apply(*op, start, std::move(left), std::move(right));
        }
        const bool isTest = accept("is");
        const bool negated = accept("not");
        std::vector<Term> args;
        args.push_back(std::move(left));
        Term test;
        if (isTest) {
            expect("null");
            test = combine(Term::Kind::Operator, start, std::move(args), Op::IsNull);
        } else if (accept("between")) {
            args.push_back(sum());
            expect("and");
            args.push_back(sum());
            test = combine(Term::Kind::Between, start, std::move(args));
        } else if (accept("in")) {
            expect("(");
            arguments(args);
            test = combine(Term::Kind::Operator, start, std::move(args), Op::In);
        } else if (negated) {
            unexpected("BETWEEN or IN");
        } else {
            return std::move(args.front());
        }
        return negated ? apply(Op::Not, start, std::move(test)) : test;
    }

    Term leftAssociative(Op first, Op last, Term (Parser::*rule)()) {
        const Span start = peek().span;
        Term left = (this->*rule)();
        while (const auto op = acceptOperator(first, last)) {
            Term right = (this->*rule)();
            left = apply(*op, start, std::move(left), std::move(right));
        }
        return left;
    }

    Term sum() { return leftAssociative(Op::Add, Op::Subtract, &Parser::product); }
    Term product() { return leftAssociative(Op::Multiply, Op::Remainder, &Parser::signedTerm); }

    Term signedTerm() {
        const Span start = peek().span;
        if (accept("-"))
            return apply(Op::Negate, start, nested(&Parser::signedTerm));
        return accept("+") ? nested(&Parser::signedTerm) : primary();
    }

    void arguments(std::vector<Term>& args) {
        do
            args.push_back(at("*") ? Term{Term::Kind::Star, take().span} : nested(&Parser::expression));
        while (accept(","));
        expect(")");
    }

    Term primary() {
        const Span start = peek().span;
        if (accept("(")) {
            Term inner = nested(&Parser::expression);
            expect(")");
            inner.span = since(start);
            return inner;
        }
        if (peek().kind == Kind::Number || at("null") || at("true") || at("false")) {
            const Value number = at("null") ? null : at("true") ? 1 : peek().number;
            if (std::isinf(number))
                fail(start, "the number is too large");
            return {.span = take().span, .number = number};
        }
        const Token& first = name("a column, a number or '('");
        Term term{.kind = Term::Kind::Name, .span = start, .name = first.text, .nameSpan = start};
        if (accept("(")) {
            std::vector<Term> args;
            if (!accept(")"))
                arguments(args);
            term = combine(Term::Kind::Call, start, std::move(args));
            term.name = first.text;
            term.nameSpan = start;
        } else if (accept(".")) {
            term.qualifier = first.text;
            term.nameSpan = peek().span;
            if (accept("*"))
                term.kind = Term::Kind::Star;
            else
                term.name = name("a column").text;
            term.span = since(start);
        }
        return term;
    }

    std::string_view text_;
    std::vector<Token> tokens_;
    std::size_t next_ = 0;
    std::size_t depth_ = 0;
    std::size_t lastAlias_ = 0;
};

} // namespace

Select parse(std::string_view text) {
    if (text.size() > limits::queryBytes)
        throw QueryError(text, {}, fmt::format("the query is over the limit of {} bytes", limits::queryBytes));
    return Parser(text).query();
}

} // namespace motelens
