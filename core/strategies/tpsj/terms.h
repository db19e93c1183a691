#pragma once

#include "net/bytes.h"
#include "strategies/tpsj/filter.h"

namespace motelens::tpsj {

/// A join predicate with the trigger's part taken out, to be filled in from a filter.
struct FilterTerm {
    Bound::Kind kind = Bound::Kind::Members;
    /// Its first side is a trigger's parameters, and its second a reading.
    Expr test;
    /// For each parameter, the column whose encoding it travels in, if it is one.
    std::vector<std::optional<ColumnIndex>> encodings;
    /// How the parameters are computed from a trigger. Only the sink knows this.
    std::vector<Expr> parameters;
};

/// Q2*: how filters are formed from triggers, sent, and applied to readings.
class FilterTerms {
public:
    FilterTerms() = default;
    /// Takes predicates whose first side is the trigger's. One that needs too much of it is left to the sink.
    explicit FilterTerms(const std::vector<Expr>& predicates);

    const std::vector<FilterTerm>& terms() const { return terms_; }

    /// The filter for these triggers; nothing if none of them can match any reading.
    std::optional<Filter> filterFor(const std::vector<std::vector<Value>>& triggers) const;
    bool admits(const Filter& filter, RowView reading) const;

    /// A table of one column goes as a list or as a bitmap, whichever is shorter.
    void writeFilter(ByteWriter& out, const Filter& filter, const Schema& schema) const;
    Filter readFilter(ByteReader& in, const Schema& schema) const;
    /// The bytes of the largest filter that so many triggers can give.
    std::size_t largestFilter(std::size_t triggers, const Schema& schema) const;
    /// Such as "temperature > 27.5".
    std::string describe(const Filter& filter, const Schema& schema) const;

    void write(ByteWriter& out, const Schema& schema) const;
    void read(ByteReader& in, const Schema& schema);

private:
    std::vector<FilterTerm> terms_;
};

} // namespace motelens::tpsj
