#pragma once

#include <string>
#include <toml++/toml.h>

namespace motelens {

/// Throws InputError, which names the source and, if it `hasLines`, the line.
toml::table parseToml(std::string_view text, const std::string& source, bool hasLines);

} // namespace motelens
