#pragma once

#include "sink/format.h"
#include "sink/framing.h"
#include "sink/layout.h"
#include "sink/lines.h"
#include "sink/sensors.h"

#include <functional>

namespace motelens::sink {

inline ByteView viewOf(const QByteArray& bytes) {
    return {reinterpret_cast<const std::uint8_t*>(bytes.constData()), static_cast<std::size_t>(bytes.size())};
}

inline QByteArray arrayOf(ByteView bytes) {
    // Never null, which SQLite would store as NULL.
    return {bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)};
}

/// How a source's bytes are cut up.
enum class Protocol : std::uint8_t { FramesOrLines, Forwarder };

struct DecoderOptions {
    /// Tried before the stock ones.
    std::vector<Layout> layouts;
    const SensorProfile* sensor = nullptr;
    Format format = Format::Automatic;
};

/// Any of these may be left empty.
struct Listener {
    std::function<void(ByteView)> packet;
    std::function<void(const Report&)> report;
    /// A line that is no report: printf, a log, or a packet that no layout fits.
    std::function<void(const std::string&)> console;
    /// Bytes to send back.
    std::function<void(ByteView)> reply;
    /// Each piece before it is decoded, and an empty one at each restart.
    std::function<void(ByteView)> bytes;
    std::function<void(std::uint8_t sequence)> ack;
    /// Is offered each active message that no layout fits, and says whether it took it.
    std::function<bool(const ActiveMessage&)> unknown;
};

struct StreamCounts {
    std::uint64_t bytes = 0;
    std::uint64_t packets = 0;
    std::uint64_t badFrames = 0;
    std::uint64_t oldFrames = 0;
    std::uint64_t lines = 0;
    std::uint64_t reports = 0;
};

/// Turns a sink's bytes, in pieces of any size, into packets, reports and lines. It tells the format from the bytes.
class Decoder {
public:
    Decoder(Protocol protocol, DecoderOptions options, Listener listener);

    void feed(ByteView bytes);
    /// The connection is new, so nothing that was half read can be finished.
    void restart();
    /// A log's last line may lack its end.
    void endLines();

    const StreamCounts& counts() const { return counts_; }
    /// The counts in words, with a likely cause if bytes have come that mean nothing.
    std::string status() const;

private:
    void takeFrame(const Frame& frame);
    void takePacket(ByteView packet);
    void takeText(LineSplitter& splitter, std::uint8_t byte);
    void tell(Report report);

    Protocol protocol_;
    DecoderOptions options_;
    Listener listener_;
    Deframer frames_;
    ForwarderReader forwarder_;
    LineSplitter text_;
    LineSplitter printed_;
    LineDecoder lines_;
    StreamCounts counts_;
};

} // namespace motelens::sink
