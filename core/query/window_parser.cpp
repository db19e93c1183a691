#include "query/window_parser.h"

#include <fmt/format.h>

namespace motelens {
namespace {

using Unit = Length::Unit;

constexpr Seconds shortestPeriod{0.001};
constexpr Seconds longestPeriod{31'557'600};

Length number(TokenReader& in) {
    if (in.peek().kind != Token::Kind::Number)
        in.unexpected("a number");
    const Token& token = in.take();
    return {token.number, Unit::None, token.span};
}

/// A number, and its unit if it has one.
Length measure(TokenReader& in) {
    Length length = number(in);
    if (const auto unit = in.peek().kind == Token::Kind::Keyword ? unitNamed(in.peek().text) : std::nullopt)
        return {length.amount * unit->amount, unit->unit, length.span.to(in.take().span)};
    if (in.peek().kind == Token::Kind::Name)
        in.fail(in.peek().span,
                fmt::format("unknown unit {}{}", inQuotes(in.peek().text), suggestion(in.peek().text, unitNames())));
    return length;
}

Length withUnit(const TokenReader& in, const Length& length) {
    if (length.unit == Unit::None && length.amount != 0)
        in.fail(length.span,
                fmt::format("this needs a unit, as in {0} SECONDS, {0} EPOCHS or {0} ROWS", length.amount));
    return length;
}

/// NOW, or NOW less some length.
Length offset(TokenReader& in) {
    const Span start = in.peek().span;
    in.expect("now");
    if (in.at("+"))
        in.fail(in.peek().span, "a window cannot reach into the future; write NOW - ...");
    return in.accept("-") ? measure(in) : Length{.span = start};
}

void interval(TokenReader& in, WindowClause& window) {
    window.oldest = offset(in);
    if (in.accept("to"))
        window.newest = offset(in);
    // In FROM NOW - 10 TO NOW - 5 MINUTES, one unit serves both.
    if (const auto shared = unitNamed(in.previous().text); shared && window.oldest.unit == Unit::None)
        window.oldest = {window.oldest.amount * shared->amount, shared->unit, window.oldest.span};
    withUnit(in, window.oldest);
    if (withUnit(in, window.newest).unit != Unit::None &&
        (window.newest.unit == Unit::InRows) != (window.oldest.unit == Unit::InRows))
        in.fail(window.newest.span, "FROM and TO must both be times, or both be rows");
}

void partition(TokenReader& in, WindowClause& window) {
    in.expect("by");
    do {
        const Token& column = in.name("a column, such as id");
        window.partition.push_back(
            {.kind = Term::Kind::Name, .span = column.span, .name = column.text, .nameSpan = column.span});
    } while (in.accept(","));
    if (!in.at("rows"))
        in.unexpected("ROWS");
}

Length timeOrEpochs(TokenReader& in, Length bare) {
    const Length length = measure(in);
    if (length.unit == Unit::InRows)
        in.fail(length.span, "expected a time, such as 5 s");
    return length.unit == Unit::None ? Length{length.amount * bare.amount, bare.unit, length.span} : length;
}

} // namespace

std::optional<WindowClause> parseWindow(TokenReader& in) {
    const Span start = in.peek().span;
    if (!in.accept("["))
        return std::nullopt;
    WindowClause window;
    if (in.accept("partition"))
        partition(in, window);
    if (in.accept("rows")) {
        window.oldest = number(in);
        window.oldest.unit = Unit::InRows;
        window.openEnded = true;
    } else if (in.accept("range")) {
        window.oldest = withUnit(in, measure(in));
        window.openEnded = true;
    } else if (in.accept("from")) {
        interval(in, window);
    } else if (in.accept("at") || in.at("now")) {
        window.oldest = window.newest = withUnit(in, offset(in));
    } else {
        in.unexpected("NOW, AT, FROM, RANGE, ROWS or PARTITION BY");
    }
    if (in.accept("slide"))
        window.slide = withUnit(in, measure(in));
    if (window.slide && window.slide->unit == Unit::InRows && !window.partition.empty())
        in.fail(window.slide->span, "a window with PARTITION BY slides by time, not by rows");
    in.expect("]");
    window.span = in.since(start);
    return window;
}

void parseSampling(TokenReader& in, Select& query) {
    if (in.accept("sample") || in.accept("epoch")) {
        // The lexer makes keywords of these only before PERIOD and DURATION.
        in.take();
        query.period = timeOrEpochs(in, *unitNamed("ms"));
        if (query.period->amount < shortestPeriod.count() || query.period->amount > longestPeriod.count())
            in.fail(query.period->span, "the period must lie between 1 ms and a year");
    }
    if (in.accept("for"))
        query.lifetime = timeOrEpochs(in, *unitNamed("epochs"));
    else if (in.at("once"))
        query.lifetime = {1, Unit::InEpochs, in.take().span};
}

} // namespace motelens
