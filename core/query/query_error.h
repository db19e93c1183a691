#pragma once

#include "model/error.h"

#include <cstdint>

namespace motelens {

/// A stretch of a query's text, in bytes.
struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    Span to(Span last) const { return {begin, last.end}; }
    std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

/// A fault at a known place in a query.
class QueryError : public InputError {
public:
    /// `origin` is where the text's first character stands in its file.
    QueryError(std::string_view text, Span span, std::string cause, const Place& origin = {"query", 1, 1});

    Span span() const { return span_; }

private:
    Span span_;
};

} // namespace motelens
