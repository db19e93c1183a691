#include "model/value.h"

#include <array>
#include <fmt/compile.h>
#include <fmt/format.h>

namespace motelens {

void appendValue(std::string& text, Value value) {
    if (isNull(value))
        return;
    std::array<char, 32> digits;
    const bool whole = std::abs(value) < 1e15 && value == static_cast<Value>(static_cast<std::int64_t>(value));
    char* end = whole ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), static_cast<std::int64_t>(value))
                      : fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
    text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

std::string valueText(Value value) {
    std::string text = isNull(value) ? "NULL" : "";
    appendValue(text, value);
    return text;
}

} // namespace motelens
