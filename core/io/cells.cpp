#include "io/cells.h"

#include <algorithm>
#include <array>
#include <fast_float/fast_float.h>

namespace motelens {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// NULL unless all of the text is a finite number.
Value parsed(std::string_view text, char mark) {
    Value value = 0;
    const auto [end, error] = fast_float::from_chars_advanced(text.data(), text.data() + text.size(), value,
                                                              fast_float::parse_options(fast_float::general, mark));
    return error == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? value : null;
}

bool consume(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

std::string_view takeDigits(std::string_view& text) {
    const std::string_view digits =
        text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin()));
    text.remove_prefix(digits.size());
    return digits;
}

/// U+FFFD is what a no-break space in a file that is not UTF-8 is read as.
bool consumeSeparator(std::string_view& text, char mark) {
    constexpr std::array<std::string_view, 7> separators{" ", "\u00a0", "\u202f", "\u2009", "\ufffd", "'", "\u2019"};
    return consume(text, mark == '.' ? "," : ".") ||
           std::ranges::any_of(separators, [&](auto each) { return consume(text, each); });
}

Value parsedWithSeparators(std::string_view cell, char mark) {
    std::string text = consume(cell, "\u2212") || consume(cell, "-") ? "-" : "";
    if (text.empty())
        consume(cell, "+");
    const std::string_view lead = takeDigits(cell);
    text += lead;
    while (!lead.empty() && lead.size() <= 3 && lead.front() != '0' && consumeSeparator(cell, mark)) {
        const std::string_view group = takeDigits(cell);
        if (group.size() != 3)
            return null;
        text += group;
    }
    return parsed(text.append(cell), mark);
}

std::optional<Value> readWithMark(std::string_view cell, char mark) {
    Value value = parsed(cell, mark);
    if (isNull(value))
        value = parsedWithSeparators(cell, mark);
    return isNull(value) ? std::nullopt : std::optional(value);
}

struct DateParts {
    std::array<int, 3> numbers{};
    /// Set where the spelling shows it.
    std::optional<std::size_t> monthAt;
    bool yearFirst = false;
};

std::optional<int> takeNumber(std::string_view& text) {
    const std::string_view digits = takeDigits(text);
    if (digits.empty() || digits.size() > 4)
        return std::nullopt;
    int number = 0;
    for (const char digit : digits)
        number = 10 * number + (digit - '0');
    return number;
}

std::optional<int> takeMonthName(std::string_view& text) {
    constexpr std::array names{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"};
    const auto* found =
        std::ranges::find_if(names, [&](std::string_view name) { return sameName(text.substr(0, 3), name); });
    if (found == names.end())
        return std::nullopt;
    text.remove_prefix(std::min(text.find_first_of(" -/.,"), text.size()));
    return static_cast<int>(found - names.begin()) + 1;
}

std::optional<DateParts> takeDate(std::string_view& cell) {
    std::string_view text = cell;
    DateParts date;
    const auto* afterDigits = std::ranges::find_if_not(text, isDigit);
    const char separator = afterDigits == text.end() ? ' ' : *afterDigits;
    if (separator == ':')
        return std::nullopt;
    for (std::size_t part = 0; part < 3; ++part) {
        const std::size_t gap = part == 0 ? 0 : text.find_first_not_of("-/., ");
        if (gap == text.npos || (part > 0 && gap == 0))
            return std::nullopt;
        text.remove_prefix(gap);
        auto number = takeNumber(text);
        if (!number && part < 2) {
            number = takeMonthName(text);
            date.monthAt = part;
        }
        if (!number)
            return std::nullopt;
        date.numbers.at(part) = *number;
    }
    if (!date.monthAt && separator != '-' && separator != '/' && separator != '.')
        return std::nullopt;
    date.yearFirst = date.numbers[0] > 31;
    if (!date.monthAt &&
        (date.yearFirst || separator == '.' || date.numbers[0] > 12 || date.numbers[0] == date.numbers[1]))
        date.monthAt = 1;
    else if (!date.monthAt && date.numbers[1] > 12)
        date.monthAt = 0;
    cell = text;
    return date;
}

std::optional<double> readTimeOfDay(std::string_view text) {
    const auto hours = takeNumber(text);
    const auto minutes = consume(text, ":") ? takeNumber(text) : std::nullopt;
    if (!hours || !minutes || *hours > 24 || *minutes > 59)
        return std::nullopt;
    double seconds = 0;
    if (consume(text, ":")) {
        const std::string_view digits(
            text.begin(), std::ranges::find_if_not(text, [](char c) { return isDigit(c) || c == '.' || c == ','; }));
        seconds = parsed(digits, digits.find(',') == digits.npos ? '.' : ',');
        text.remove_prefix(digits.size());
    }
    text = trimmed(text);
    int hour = *hours;
    if (sameName(text, "am") || sameName(text, "pm")) {
        hour = hour % 12 + (sameName(text, "pm") ? 12 : 0);
    } else if (const bool east = consume(text, "+"); east || consume(text, "-")) {
        const int first = takeNumber(text).value_or(0);
        const int zone = consume(text, ":") ? 100 * first + takeNumber(text).value_or(0)
                         : first < 15       ? 100 * first
                                            : first;
        const int zoneMinutes = zone / 100 * 60 + zone % 100;
        seconds += (east ? -60 : 60) * zoneMinutes;
    } else if (!text.empty() && !sameName(text, "z") && !sameName(text, "utc")) {
        return std::nullopt;
    }
    return isNull(seconds) ? std::nullopt : std::optional(3600.0 * hour + 60.0 * *minutes + seconds);
}

} // namespace

bool isMissing(std::string_view cell) {
    constexpr std::array spellings{"na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "\\n"};
    return cell.empty() ||
           (!isDigit(cell.back()) && std::ranges::any_of(spellings, [&](auto each) { return sameName(cell, each); }));
}

std::optional<Value> NumberReader::read(std::string_view cell) const {
    return readWithMark(cell, mark_ == DecimalMark::Comma ? ',' : '.');
}

void NumberReader::study(std::string_view cell) {
    if (mark_ || cell.find_first_of(".,") == cell.npos)
        return;
    const bool withPoint = readWithMark(cell, '.').has_value();
    const bool withComma = readWithMark(cell, ',').has_value();
    if (withPoint != withComma)
        mark_ = withPoint ? DecimalMark::Point : DecimalMark::Comma;
    else if (withPoint && (ambiguous_.empty() || (ambiguous_.find(',') == cell.npos && cell.find(',') != cell.npos)))
        ambiguous_ = cell;
}

std::optional<double> ClockReader::read(std::string_view cell) const {
    const auto date = takeDate(cell);
    if (!date)
        return readTimeOfDay(cell);
    const std::size_t monthAt = date->monthAt.value_or(order_ == DateOrder::MonthFirst ? 0 : 1);
    const int year = date->numbers[date->yearFirst ? 0 : 2];
    const int day = date->numbers.at(date->yearFirst ? 2 : 1 - monthAt);
    const std::chrono::year_month_day when(
        std::chrono::year(year < 100 ? year + (year < 70 ? 2000 : 1900) : year),
        std::chrono::month(static_cast<unsigned>(std::min(date->numbers.at(monthAt), 99))),
        std::chrono::day(static_cast<unsigned>(std::min(day, 99))));
    cell.remove_prefix(std::min(cell.find_first_not_of("Tt ,"), cell.size()));
    const auto time = cell.empty() ? 0 : readTimeOfDay(cell);
    if (!when.ok() || !time)
        return std::nullopt;
    return Seconds(std::chrono::sys_days(when).time_since_epoch()).count() + *time;
}

void ClockReader::study(std::string_view cell) {
    const std::string_view whole = cell;
    const auto date = order_ ? std::nullopt : takeDate(cell);
    if (!date || date->numbers[0] == date->numbers[1])
        return;
    if (date->monthAt)
        order_ = *date->monthAt == 0 ? DateOrder::MonthFirst : DateOrder::DayFirst;
    else if (ambiguous_.empty())
        ambiguous_ = whole;
}

std::optional<Value> anyNumber(std::string_view cell) {
    const auto withPoint = readWithMark(cell, '.');
    return withPoint ? withPoint : readWithMark(cell, ',');
}

bool isValue(std::string_view cell) {
    return anyNumber(cell) || ClockReader().read(cell);
}

} // namespace motelens
