#include "io/toml_parsing.h"

#include "model/error.h"

#include <algorithm>

namespace motelens {

toml::table parseToml(std::string_view text, const std::string& source, bool hasLines) {
    constexpr std::size_t mostKeyDots = 1000;
    // The parser bounds the nesting of values, but not that of keys, which it handles by recursion too.
    std::size_t line = 1;
    std::size_t dots = 0;
    for (const char c : text) {
        line += c == '\n' ? 1 : 0;
        dots = c == '.' ? dots + 1 : c == '\n' || c == ',' || c == '=' ? 0 : dots;
        if (dots > mostKeyDots)
            throw InputError({source, hasLines ? line : 0}, "a key is nested too deeply");
    }
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const auto at = error.source().begin;
        throw InputError(hasLines ? Place{source, at.line, at.column} : Place{source},
                         "not valid TOML: " + std::string(error.description()));
    }
}

} // namespace motelens
