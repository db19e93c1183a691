#include "model/scenario.h"

namespace motelens {

Place Scenario::placeOf(std::string_view key) const {
    while (true) {
        if (const auto found = places.find(key); found != places.end())
            return found->second;
        const std::size_t dot = key.rfind('.');
        if (dot == std::string_view::npos)
            return {path};
        key = key.substr(0, dot);
    }
}

void Scenario::reject(std::string_view key, std::string cause) const {
    throw InputError(placeOf(key), std::move(cause));
}

} // namespace motelens
