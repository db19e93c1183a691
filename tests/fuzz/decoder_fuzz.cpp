#include "sink/decoder.h"
#include "sink/epoch_clock.h"

#include <cstdlib>

using namespace motelens;
using namespace motelens::sink;

namespace {

/// All that the decoder says of the bytes, fed in pieces of that size.
std::string transcript(Protocol protocol, ByteView bytes, std::size_t piece) {
    std::string text;
    EpochClock clock;
    const auto onReport = [&](const Report& report) {
        text += report.text() + (report.isReading ? std::to_string(clock.place(report, std::nullopt).number()) : "");
    };
    Decoder decoder(protocol, {{}, &sensorProfile("mica-voltage")},
                    {.report = onReport, .console = [&](const std::string& line) { text += line; }});
    for (std::size_t start = 0; start < bytes.size(); start += piece)
        decoder.feed(bytes.subspan(start, std::min(piece, bytes.size() - start)));
    return text + decoder.status();
}

} // namespace

/// FUZZ_DECODER chooses the way in: `serial` for frames and lines, `forwarder` for packets, which need no checksum.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const bool forwarded = qgetenv("FUZZ_DECODER") == "forwarder";
    Bytes bytes(forwarded ? ForwarderReader::greeting.begin() : ForwarderReader::greeting.end(),
                ForwarderReader::greeting.end());
    ByteWriter(bytes).append({data, size});
    const Protocol protocol = forwarded ? Protocol::Forwarder : Protocol::FramesOrLines;
    if (transcript(protocol, bytes, 3) != transcript(protocol, bytes, bytes.size()))
        std::abort();
    return 0;
}
