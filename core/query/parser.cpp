#include "query/parser.h"

#include "model/input_limits.h"
#include "query/query_limits.h"
#include "query/window_parser.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

using Kind = Token::Kind;

class Parser : TokenReader {
public:
    using TokenReader::TokenReader;

    Select query() {
        Select select = block();
        parseSampling(*this, select);
        accept(";");
        if (peek().kind != Kind::End)
            unexpected("the end of the query");
        return select;
    }

private:
    std::optional<Streams> streamOperator() {
        for (std::size_t index = 0; index < streamWords.size(); ++index) {
            if (accept(streamWords[index]))
                return static_cast<Streams>(index);
        }
        return std::nullopt;
    }

    Select block() {
        Select select;
        const Span start = peek().span;
        const auto before = streamOperator();
        expect("select");
        const auto after = streamOperator();
        if (before && after && before != after)
            fail(since(start), "a query takes one of RSTREAM, ISTREAM and DSTREAM");
        select.streams = after.value_or(before.value_or(Streams::All));
        if (sameName(peek().text, "distinct") && peek(1).kind == Kind::Name)
            fail(peek().span, "DISTINCT is not supported; GROUP BY gives each epoch's distinct values");
        do
            select.items.push_back(item());
        while (accept(","));
        if (accept("from"))
            sources(select);
        else
            select.sources.push_back({.table = "sensors", .span = start});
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
        return select;
    }

    std::string alias() {
        if (accept("as"))
            return name("a name").text;
        if (peek().kind != Kind::Name || atInnerJoin())
            return {};
        for (const std::string_view kind : {"left", "right", "full", "natural"}) {
            if (sameName(peek().text, kind) && (peek(1).text == "join" || sameName(peek(1).text, "outer")))
                fail(peek().span, shouted(kind) + " is not supported");
        }
        return takeAlias().text;
    }

    bool atInnerJoin() const { return sameName(peek().text, "inner") && peek(1).text == "join"; }

    SelectItem item() {
        if (at("*"))
            return {{Term::Kind::Star, take().span}};
        Term term = expression();
        return {std::move(term), alias()};
    }

    Source source() {
        Source source{.span = peek().span};
        if (accept("(")) {
            if (++subqueries_ > limits::subqueries)
                fail(source.span, fmt::format("the query has over {} subqueries", limits::subqueries));
            source.subquery = std::make_shared<Select>(block());
            expect(")");
            source.span = since(source.span);
        } else {
            source.table = name("a table, such as sensors").text;
        }
        source.window = parseWindow(*this);
        source.alias = alias();
        if (source.window && at("["))
            fail(peek().span, "this already has a window; put it in a subquery to add another");
        if (!source.window)
            source.window = parseWindow(*this);
        return source;
    }

    void sources(Select& select) {
        select.sources.push_back(source());
        while (at(",") || at("join") || atInnerJoin()) {
            if (atInnerJoin())
                take();
            take();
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
        Term left = shift();
        if (const auto op = acceptOperator(Op::Less, Op::NotEqual)) {
            Term right = shift();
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
            args.push_back(shift());
            expect("and");
            args.push_back(shift());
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

    /// `a >> n` is `floor(a / 2 ^ n)`.
    Term shift() {
        const Span start = peek().span;
        Term left = sum();
        while (accept(">>")) {
            Term places = sum();
            Term divisor = apply(Op::Power, start, Term{.span = start, .number = 2}, std::move(places));
            left = apply(Op::Floor, start, apply(Op::Divide, start, std::move(left), std::move(divisor)));
        }
        return left;
    }

    Term sum() { return leftAssociative(Op::Add, Op::Subtract, &Parser::product); }
    Term product() { return leftAssociative(Op::Multiply, Op::Remainder, &Parser::signedTerm); }

    Term signedTerm() {
        const Span start = peek().span;
        if (accept("-"))
            return apply(Op::Negate, start, nested(&Parser::signedTerm));
        return accept("+") ? nested(&Parser::signedTerm) : power();
    }

    Term power() {
        const Span start = peek().span;
        Term base = primary();
        if (!accept("^"))
            return base;
        Term exponent = nested(&Parser::signedTerm);
        return apply(Op::Power, start, std::move(base), std::move(exponent));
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
        if (at("select"))
            fail(start, "a subquery can stand only in FROM; join with it there");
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

    std::size_t depth_ = 0;
    std::size_t subqueries_ = 0;
};

} // namespace

Select parse(std::string_view text) {
    if (text.size() > limits::queryBytes)
        throw QueryError(text, {}, fmt::format("the query is over the limit of {} bytes", limits::queryBytes));
    return Parser(text).query();
}

} // namespace motelens
