#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace motelens {

/// Where something was written. Lines and columns count from 1; 0 is unknown.
struct Place {
    std::string file;
    std::size_t line = 0;
    std::size_t column = 0;

    std::string text() const;
};

/// A fault in what the user gave, as opposed to one in the program or the machine.
class InputError : public std::runtime_error {
public:
    InputError(Place place, std::string cause, std::string_view excerpt = {});

    const Place& place() const { return place_; }
    const std::string& cause() const { return cause_; }

private:
    Place place_;
    std::string cause_;
};

std::string lowered(std::string_view text);
std::string_view trimmed(std::string_view text);
bool sameName(std::string_view a, std::string_view b);

/// The text in single quotes, cut short if it would swamp a message.
std::string inQuotes(std::string_view text);

/// "a, b or c", cut short after `most` names.
std::string listed(std::span<const std::string> names, std::string_view conjunction = "or", std::size_t most = 16);

/// The ending of a message about an unknown name: the nearest known one, or else all of them.
std::string suggestion(std::string_view unknown, std::span<const std::string> known);

} // namespace motelens
