#include "sink/format.h"

#include <fmt/format.h>

#include <algorithm>

namespace motelens::sink {

const Names& formatNames() {
    static const Names names{"auto", "tinyos", "oscilloscope", "collect-view", "rime", "csv", "key=value", "json"};
    return names;
}

Format formatNamed(std::string_view name) {
    const auto found = std::ranges::find(formatNames(), lowered(name));
    if (found == formatNames().end())
        throw InputError({}, "unknown format " + inQuotes(name) + suggestion(name, formatNames()));
    return static_cast<Format>(found - formatNames().begin());
}

Names rimeCommands(std::chrono::system_clock::time_point now, Seconds interval) {
    return {"~K",
            "killall",
            "mac 0",
            fmt::format("time {} | null", std::chrono::system_clock::to_time_t(now)),
            "collect | timestamp | binprint &",
            "netcmd { killall }",
            fmt::format("netcmd {{ repeat 0 {0} {{ randwait {0} collect-view-data | send 31 }} }}",
                        std::max(std::llround(interval.count()), 1LL))};
}

} // namespace motelens::sink
