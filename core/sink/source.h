#pragma once

#include "sink/decoder.h"

namespace motelens::sink {

/// Where a sink mote's bytes come from.
struct Source {
    enum class Kind : std::uint8_t { Serial, Forwarder, Network, File };

    Kind kind{};
    /// A device, a host or a file.
    std::string address;
    std::int32_t baud = 0;
    std::uint16_t port = 0;

    Protocol protocol() const { return kind == Kind::Forwarder ? Protocol::Forwarder : Protocol::FramesOrLines; }
    /// In the form of TinyOS's MOTECOM, or else a file's path. Throws InputError.
    static Source parse(const std::string& text);
};

/// The platforms whose names stand for baud rates.
Names platformNames();

struct SerialPort {
    std::string path;
    std::string description;
    bool isUsb = false;
};

/// Those on USB first, since motes are.
std::vector<SerialPort> serialPorts();

} // namespace motelens::sink
