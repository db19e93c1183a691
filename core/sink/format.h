#pragma once

#include "model/scenario.h"

namespace motelens::sink {

/// What a sink speaks. Anything else that comes goes to the console.
enum class Format : std::uint8_t { Automatic, TinyOs, Oscilloscope, CollectView, Rime, Csv, KeyValue, Json };

const Names& formatNames();
/// Throws InputError.
Format formatNamed(std::string_view name);

inline bool hasFrames(Format format) {
    return format <= Format::Oscilloscope;
}

/// The lines that make Contiki's Rime sink report, and each node send it a reading every `interval`.
Names rimeCommands(std::chrono::system_clock::time_point now, Seconds interval);

} // namespace motelens::sink
