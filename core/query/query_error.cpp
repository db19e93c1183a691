#include "query/query_error.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

constexpr std::size_t context = 90;

bool beginsCharacter(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0) != 0x80;
}

std::size_t characters(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, beginsCharacter));
}

std::string_view lineBefore(std::string_view text, Span span) {
    const std::string_view before = text.substr(0, span.begin);
    return before.substr(before.rfind('\n') + 1);
}

Place placeOf(std::string_view text, Span span, const Place& origin) {
    const auto breaks = static_cast<std::size_t>(std::ranges::count(text.substr(0, span.begin), '\n'));
    const std::size_t indent = breaks == 0 ? std::max<std::size_t>(origin.column, 1) : 1;
    return {origin.file, std::max<std::size_t>(origin.line, 1) + breaks, indent + characters(lineBefore(text, span))};
}

std::string excerpt(std::string_view text, Span span) {
    std::string_view before = lineBefore(text, span);
    while (before.size() > context || (!before.empty() && !beginsCharacter(before.front())))
        before.remove_prefix(1);
    const std::string_view rest = text.substr(span.begin, text.find('\n', span.begin) - span.begin);
    std::string line = fmt::format("{}{:.{}}", before, rest, context);
    std::ranges::replace(line, '\t', ' ');
    const std::size_t marked = std::clamp<std::size_t>(characters(rest.substr(0, span.end - span.begin)), 1, context);
    return fmt::format("    {}\n    {:{}}{:^^{}}", line, "", characters(before), "", marked);
}

} // namespace

QueryError::QueryError(std::string_view text, Span span, std::string cause, const Place& origin)
    : InputError(placeOf(text, span, origin), std::move(cause), excerpt(text, span)), span_(span) {}

} // namespace motelens
