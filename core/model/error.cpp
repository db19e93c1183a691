#include "model/error.h"

#include <algorithm>
#include <fmt/format.h>
#include <vector>

namespace motelens {
namespace {

constexpr std::size_t longestQuote = 60;

char lower(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Edit distance in which swapping two neighbours is one edit.
std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const std::size_t change = a[i - 1] == b[j - 1] ? 0 : 1;
            cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost.back().back();
}

std::string message(const Place& place, const std::string& cause, std::string_view excerpt) {
    const std::string where = place.text();
    return fmt::format("{}{}{}{}{}", where, where.empty() ? "" : ": ", cause, excerpt.empty() ? "" : "\n", excerpt);
}

} // namespace

std::string Place::text() const {
    if (line == 0)
        return file;
    return column == 0 ? fmt::format("{}:{}", file, line) : fmt::format("{}:{}:{}", file, line, column);
}

InputError::InputError(Place place, std::string cause, std::string_view excerpt)
    : std::runtime_error(message(place, cause, excerpt)), place_(std::move(place)), cause_(std::move(cause)) {}

std::string lowered(std::string_view text) {
    std::string result(text);
    std::ranges::transform(result, result.begin(), lower);
    return result;
}

std::string_view trimmed(std::string_view text) {
    const auto blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
    while (!text.empty() && blank(text.front()))
        text.remove_prefix(1);
    while (!text.empty() && blank(text.back()))
        text.remove_suffix(1);
    return text;
}

bool sameName(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string inQuotes(std::string_view text) {
    return fmt::format("'{:.{}}{}'", text, longestQuote, text.size() > longestQuote ? "..." : "");
}

std::string listed(std::span<const std::string> names, std::string_view conjunction, std::size_t most) {
    if (names.size() > most)
        return fmt::format("{} and {} more", fmt::join(names.first(most), ", "), names.size() - most);
    if (names.size() < 2)
        return names.empty() ? "none" : names.front();
    return fmt::format("{} {} {}", fmt::join(names.first(names.size() - 1), ", "), conjunction, names.back());
}

std::string suggestion(std::string_view unknown, std::span<const std::string> known) {
    const std::string wanted = lowered(unknown.substr(0, longestQuote));
    const std::string* nearest = nullptr;
    std::size_t least = std::max<std::size_t>(1, (wanted.size() + 1) / 3) + 1;
    for (const std::string& name : known) {
        const std::string candidate = lowered(std::string_view(name).substr(0, longestQuote));
        const bool abbreviates = std::min(wanted.size(), candidate.size()) >= 3 &&
                                 (candidate.starts_with(wanted) || wanted.starts_with(candidate));
        const std::size_t distance = std::min(editDistance(wanted, candidate), abbreviates ? 1 : least);
        if (distance < least) {
            least = distance;
            nearest = &name;
        }
    }
    if (nearest)
        return fmt::format("; did you mean '{}'?", *nearest);
    return known.empty() ? "" : fmt::format("; expected {}", listed(known));
}

} // namespace motelens
