#pragma once

#include "run/setup.h"

namespace motelens::sink {

/// A simulated network behind a pseudo-terminal. It works in its thread's event loop.
class Emulator {
public:
    enum class Speech : std::uint8_t { Motelens, MViz };

    /// `speed` is a multiple of real time. Without one, MViz keeps to real time and our own format to the host's pace.
    /// Throws InputError.
    static std::unique_ptr<Emulator> make(const Setup& setup, Speech speech, std::optional<double> speed);

    virtual ~Emulator() = default;
    virtual const std::string& path() const = 0;

    /// MViz has one raw reading. Where the scenario has temperatures, they are sent as this sensor would give them.
    static constexpr std::string_view thermometer = "sht11-temperature";
    static bool sendsTemperature(const Schema& schema) {
        return std::ranges::count(schema.columnsOfKind(Column::Kind::Sensed), schema.find("temperature")) > 0;
    }
};

} // namespace motelens::sink
