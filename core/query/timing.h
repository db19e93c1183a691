#pragma once

#include "query/parser.h"
#include "query/window.h"

namespace motelens {

/// Turns the lengths in a query's text into epochs and windows, and checks them. Throws QueryError.
class Timing {
public:
    /// `period` is the length of an epoch.
    Timing(std::string_view text, const Select& query, Duration period);

    /// The epochs from one sample to the next.
    Epochs stride() const { return stride_; }
    /// The epochs that the query runs for, if it says.
    std::optional<Epochs> lifetime() const { return lifetime_; }
    /// Less its partition, which needs names. With no clause it is [NOW].
    Window window(const std::optional<WindowClause>& clause) const;

private:
    Duration span(const Length& length) const;
    std::int64_t rows(const Length& length) const;
    [[noreturn]] void fail(Span span, std::string cause) const;

    std::string_view text_;
    Duration period_;
    Epochs stride_{1};
    std::optional<Epochs> lifetime_;
};

/// What a query's SAMPLE PERIOD and FOR ask of the run.
struct Sampling {
    Seconds period;
    std::optional<Epochs> lifetime;
};

/// `usual` is the period of a query that gives none. A faulty query asks for nothing; `compile` reports the fault.
Sampling samplingOf(std::string_view text, Seconds usual);

} // namespace motelens
