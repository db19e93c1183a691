#include "strategies/tpsj/terms.h"

#include "net/codec.h"

#include <bit>
#include <fmt/format.h>

namespace motelens::tpsj {
namespace {

using Kind = Bound::Kind;

bool hasParameter(const Expr& expr) {
    return expr.sides().has(Side::First);
}

/// Replaces each largest part that reads the trigger alone by a parameter.
Expr extract(const Expr& expr, std::vector<Expr>& parameters) {
    if (expr.sides() == Sides::only(Side::First)) {
        if (std::ranges::count(parameters, expr) == 0)
            parameters.push_back(expr);
        return Expr::read(Side::First,
                          static_cast<ColumnIndex>(std::ranges::find(parameters, expr) - parameters.begin()));
    }
    Expr result{expr.op, expr.side, expr.column, expr.value, {}, expr.set};
    for (const Expr& arg : expr.args)
        result.args.push_back(extract(arg, parameters));
    return result;
}

/// Whether the value rises (1) or falls (-1) with the parameter, or ignores it (0); nothing if it may do either.
/// Rounding never reverses an order, so this holds in floating point too.
std::optional<int> trend(const Expr& expr) {
    if (!hasParameter(expr) || expr.op == Op::Column)
        return hasParameter(expr) ? 1 : 0;
    const auto first = trend(expr.args.front());
    const auto last = expr.args.size() == 1 ? first : trend(expr.args.back());
    if (!first || !last)
        return std::nullopt;
    const auto both = [](int a, int b) { return a * b < 0 ? std::nullopt : std::optional(a != 0 ? a : b); };
    const auto times = [](int direction, const Expr& factor) {
        return factor.isConstant() ? std::optional(factor.value < 0 ? -direction : direction) : std::nullopt;
    };
    switch (expr.op) {
    case Op::Floor:
    case Op::Ceil:
    case Op::Round:
    case Op::Add:
        return both(*first, *last);
    case Op::Negate:
        return -*first;
    case Op::Subtract:
    case Op::Greater:
    case Op::GreaterOrEqual:
        return both(*first, -*last);
    case Op::Less:
    case Op::LessOrEqual:
        return both(-*first, *last);
    case Op::Multiply:
        return *first != 0 ? times(*first, expr.args[1]) : times(*last, expr.args[0]);
    case Op::Divide:
        return times(*first, expr.args[1]);
    default:
        return std::nullopt;
    }
}

/// Also turns a comparison round, so that the parameter is on its right.
Kind classify(Expr& test, std::size_t parameters) {
    if (test.isComparison() && !hasParameter(test.args[1])) {
        std::swap(test.args[0], test.args[1]);
        test.op = mirrored(test.op);
    }
    if (parameters != 1 || !test.isComparison())
        return Kind::Members;
    if (const auto direction = trend(test))
        return *direction > 0 ? Kind::Greatest : Kind::Least;
    const Expr& right = test.args[1];
    if (hasParameter(test.args[0]))
        return Kind::Members;
    if (right.op == Op::Column)
        return test.op == Op::Equal ? Kind::Equals : Kind::Differs;
    const bool outside =
        right.op == Op::Abs && (test.op == Op::Less || test.op == Op::LessOrEqual) && trend(right.args[0]);
    return outside || (test.op == Op::NotEqual && trend(right)) ? Kind::Extremes : Kind::Members;
}

const Encoding* encodingOf(const FilterTerm& term, std::size_t parameter, const Schema& schema) {
    return term.encodings[parameter] ? &schema[*term.encodings[parameter]].encoding : nullptr;
}

bool isSingle(Kind kind) {
    return kind == Kind::Least || kind == Kind::Greatest;
}

/// The first code, then a bit for it and each one after. Empty where the values have no codes or lie too far apart.
Bytes bitmapOf(const FilterTerm& term, const std::vector<Parameters>& values, const Schema& schema) {
    const Encoding* encoding = term.encodings.size() == 1 ? encodingOf(term, 0, schema) : nullptr;
    if (!encoding || !encoding->isFixedPoint() || isNull(values.front()[0]))
        return {};
    const std::uint64_t first = encoding->encode(values.front()[0]);
    const std::uint64_t size = encoding->width() + (encoding->encode(values.back()[0]) - first) / 8 + 1;
    if (size >= values.size() * encoding->width())
        return {};
    Bytes bitmap;
    ByteWriter(bitmap).fixed(first, encoding->width());
    bitmap.resize(size);
    for (const Parameters& value : values) {
        const std::uint64_t bit = encoding->encode(value[0]) - first;
        bitmap[encoding->width() + bit / 8] |= static_cast<std::uint8_t>(1U << (bit % 8));
    }
    return bitmap;
}

std::vector<Parameters> readBitmap(ByteView bitmap, const Encoding& encoding) {
    ByteReader in(bitmap);
    std::vector<Parameters> values;
    for (std::uint64_t code = in.fixed(encoding.width()); !in.done(); code += 8) {
        for (unsigned bits = in.byte(); bits != 0; bits &= bits - 1)
            values.push_back({encoding.decode(code + static_cast<unsigned>(std::countr_zero(bits)))});
    }
    return values;
}

} // namespace

FilterTerms::FilterTerms(const std::vector<Expr>& predicates) {
    for (const Expr& predicate : predicates) {
        FilterTerm term;
        term.test = extract(predicate, term.parameters);
        if (term.parameters.size() > Parameters().size())
            continue;
        term.kind = classify(term.test, term.parameters.size());
        for (const Expr& parameter : term.parameters) {
            const bool stored = parameter.op == Op::Column && parameter.column != column::ts;
            term.encodings.push_back(stored ? std::optional(parameter.column) : std::nullopt);
        }
        terms_.push_back(std::move(term));
    }
}

std::optional<Filter> FilterTerms::filterFor(const std::vector<std::vector<Value>>& triggers) const {
    std::vector<std::vector<Parameters>> values(terms_.size());
    bool any = false;
    for (const RowView trigger : triggers) {
        std::vector<Parameters> own(terms_.size());
        bool canMatch = true;
        for (std::size_t index = 0; index < terms_.size(); ++index) {
            std::ranges::transform(terms_[index].parameters, own[index].begin(),
                                   [&](const Expr& parameter) { return evaluate(parameter, trigger); });
            canMatch = canMatch && (terms_[index].kind == Kind::Members || !isNull(own[index][0]));
        }
        any = any || canMatch;
        for (std::size_t index = 0; canMatch && index < terms_.size(); ++index)
            values[index].push_back(own[index]);
    }
    Filter filter;
    for (std::size_t index = 0; index < terms_.size(); ++index)
        filter.bounds.emplace_back(terms_[index].kind, std::move(values[index]));
    return any ? std::optional(std::move(filter)) : std::nullopt;
}

bool FilterTerms::admits(const Filter& filter, RowView reading) const {
    return std::ranges::equal(terms_, filter.bounds, [&](const FilterTerm& term, const Bound& bound) {
        if (term.kind == Kind::Equals) {
            const Value own = evaluate(term.test.args[0], reading);
            return !isNull(own) &&
                   std::ranges::binary_search(bound.values(), own, {}, [](auto& each) { return each[0]; });
        }
        return std::ranges::any_of(bound.values(), [&](const Parameters& parameters) {
            return holds(term.test, RowPair{parameters.data(), reading.data()});
        });
    });
}

void FilterTerms::writeFilter(ByteWriter& out, const Filter& filter, const Schema& schema) const {
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const FilterTerm& term = terms_[index];
        const std::vector<Parameters>& values = filter.bounds[index].values();
        if (const Bytes bitmap = bitmapOf(term, values, schema); !bitmap.empty()) {
            out.count(bitmap.size() * 2 + 1);
            out.append(bitmap);
            continue;
        }
        if (!isSingle(term.kind))
            out.count(values.size() * 2);
        for (const Parameters& parameters : values) {
            for (std::size_t place = 0; place < term.encodings.size(); ++place)
                out.value(parameters.at(place), encodingOf(term, place, schema));
        }
    }
}

Filter FilterTerms::readFilter(ByteReader& in, const Schema& schema) const {
    Filter filter;
    for (const FilterTerm& term : terms_) {
        const std::uint64_t code = isSingle(term.kind) ? 2 : in.count();
        std::vector<Parameters> values;
        if (code % 2 == 1)
            values = readBitmap(in.take(code / 2), *encodingOf(term, 0, schema));
        while (code % 2 == 0 && values.size() < code / 2) {
            Parameters& parameters = values.emplace_back();
            for (std::size_t place = 0; place < term.encodings.size(); ++place)
                parameters.at(place) = in.value(encodingOf(term, place, schema));
        }
        filter.bounds.emplace_back(term.kind, std::move(values));
    }
    return filter;
}

std::size_t FilterTerms::largestFilter(std::size_t triggers, const Schema& schema) const {
    std::size_t total = 0;
    for (const FilterTerm& term : terms_) {
        std::size_t width = 0;
        for (std::size_t place = 0; place < term.encodings.size(); ++place)
            width += term.encodings[place] ? encodingOf(term, place, schema)->width() : 1 + sizeof(Value);
        std::size_t bytes = width * (isSingle(term.kind) ? 1 : term.kind >= Kind::Equals ? triggers : 2);
        if (const Encoding* only = encodingOf(term, 0, schema); term.kind == Kind::Equals && only && only->valueCount())
            bytes = std::min<std::size_t>(bytes, width + *only->valueCount() / 8 + 1);
        total += bytes + 1;
    }
    return total;
}

std::string FilterTerms::describe(const Filter& filter, const Schema& schema) const {
    constexpr std::size_t mostListed = 4;
    std::vector<std::string> parts;
    for (std::size_t index = 0; index < terms_.size(); ++index) {
        const FilterTerm& term = terms_[index];
        const std::vector<Parameters>& values = filter.bounds[index].values();
        Expr test = term.test;
        if (test.isComparison() && test.args[0].isConstant())
            test = Expr::apply(mirrored(test.op), {test.args[1], test.args[0]});
        parts.push_back(motelens::describe(test, [&](Side side, ColumnIndex place) -> std::string {
            if (side == Side::Second)
                return schema[place].name;
            if (term.encodings.size() > 1)
                return "R1." + (term.encodings[raw(place)] ? schema[*term.encodings[raw(place)]].name : "value");
            if (values.size() > mostListed)
                return fmt::format("one of {} values", values.size());
            std::vector<std::string> listedValues;
            std::ranges::transform(values, std::back_inserter(listedValues),
                                   [](auto& each) { return valueText(each[0]); });
            return values.size() == 1 ? listedValues[0] : fmt::format("one of {{{}}}", fmt::join(listedValues, ", "));
        }));
    }
    return parts.empty() ? "every reading" : fmt::format("{}", fmt::join(parts, " and "));
}

void FilterTerms::write(ByteWriter& out, const Schema& schema) const {
    out.count(terms_.size());
    for (const FilterTerm& term : terms_) {
        out.byte(static_cast<std::uint8_t>(term.encodings.size() << 4 | raw(term.kind)));
        for (const auto& column : term.encodings)
            out.count(column ? raw(*column) + 1 : 0);
        writeExpr(out, term.test, schema);
    }
}

void FilterTerms::read(ByteReader& in, const Schema& schema) {
    for (const std::uint64_t count = in.count(); terms_.size() < count;) {
        const std::uint8_t code = in.byte();
        FilterTerm& term = terms_.emplace_back(FilterTerm{static_cast<Kind>(code & 15)});
        while (std::ssize(term.encodings) < code >> 4) {
            const std::uint64_t column = in.count();
            term.encodings.push_back(column == 0 ? std::nullopt : std::optional(static_cast<ColumnIndex>(column - 1)));
        }
        term.test = readExpr(in, schema);
    }
}

} // namespace motelens::tpsj
