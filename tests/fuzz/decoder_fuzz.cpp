#include "io/loader.h"
#include "sink/decoder.h"
#include "sink/epoch_clock.h"
#include "sink/wire/host.h"

using namespace motelens;
using namespace motelens::sink;

namespace motelens::fuzz {
namespace {

/// All that the decoder says of the bytes, fed in pieces of that size.
std::string transcript(Protocol protocol, Format format, ByteView bytes, std::size_t piece) {
    std::string text;
    EpochClock clock;
    const auto onReport = [&](const Report& report) {
        text += report.text() + (report.isReading ? std::to_string(clock.place(report, std::nullopt).number()) : "");
    };
    Decoder decoder(protocol, {{}, &sensorProfile("mica-voltage"), format},
                    {.report = onReport, .console = [&](const std::string& line) { text += line; }});
    for (std::size_t start = 0; start < bytes.size(); start += piece)
        decoder.feed(bytes.subspan(start, std::min(piece, bytes.size() - start)));
    return text + decoder.status();
}

void decode(ByteView bytes, Format format, Protocol protocol = Protocol::FramesOrLines) {
    if (transcript(protocol, format, bytes, 3) != transcript(protocol, format, bytes, bytes.size()))
        std::abort();
}

/// Cuts the input into pieces, each after its length.
void forEachPiece(ByteView bytes, const std::function<void(ByteView)>& take) {
    for (ByteReader in(bytes); !in.done();) {
        const std::size_t length = in.byte();
        take(in.take(std::min(length, in.rest().size())));
    }
}

} // namespace

void frames(ByteView bytes) {
    decode(bytes, Format::Automatic);
}
void collectView(ByteView bytes) {
    decode(bytes, Format::CollectView);
}
void csv(ByteView bytes) {
    decode(bytes, Format::Csv);
}
void keyValue(ByteView bytes) {
    decode(bytes, Format::KeyValue);
}
void json(ByteView bytes) {
    decode(bytes, Format::Json);
}
void forwarder(ByteView bytes) {
    decode(bytes, Format::Automatic, Protocol::Forwarder);
}

/// Gives the packets their checksums, so that they reach the layouts.
void packets(ByteView bytes) {
    Bytes framed;
    forEachPiece(bytes, [&](ByteView packet) {
        ByteWriter(framed).append(encodeFrame({FrameKind::Packet, 0, packet}));
    });
    decode(framed, Format::TinyOs);
}

/// The first byte picks a query and the next two damage the description. Each further piece is a message, after which
/// the host gets the tick that it has asked for.
void wire(ByteView bytes) {
    using namespace sink::wire;
    static const Bytes described = Description::of(*Loader().setup({.topology = {TopologyKind::Grid, 2, 2}})).encode();
    static const Names queries{
        "SELECT * FROM sensors", "SELECT AVG(light), MAX(id) FROM sensors GROUP BY x",
        "SELECT * FROM sensors p, sensors q WHERE p.light > 9 AND p.id < q.id AND window(p.ts, q.ts, 3)"};
    if (bytes.size() < 4)
        return;
    Cutter cutter;
    Joiner joiner;
    Time next;
    const auto onPacket = [&](const Bytes& packet) {
        if (const auto message = joiner.take(*ActiveMessage::in(packet)); message && message->signal == Signal::Ready)
            next = Ready::decode(message->body).next;
    };
    Host host(queries[bytes[0] % queries.size()], {onPacket,
                                                   [](Epoch, const Report& report) { report.node(); },
                                                   {[](const auto&) {}, [](EpochPoint, RowView) {}}});
    const auto tell = [&](const Message& message) {
        for (const Bytes& packet : cutter.cut(message))
            host.take(*ActiveMessage::in(packet));
    };
    Bytes description = described;
    description[(bytes[1] * 256U + bytes[2]) % description.size()] ^= bytes[3];
    try {
        tell({.signal = Signal::Description, .body = description});
    } catch (const InputError&) {
        return;
    }
    forEachPiece(bytes.subspan(4), [&](ByteView piece) {
        if (piece.size() >= 2 && piece[0] % 8 == 7)
            host.take({{}, NodeId{piece[1]}, piece.subspan(2)});
        else if (piece.size() >= 2)
            tell({NodeId{piece[1]},
                  NodeId(),
                  {},
                  {.kind = static_cast<MessageKind>(piece[0] % 8)},
                  {piece.begin() + 2, piece.end()}});
        Bytes time;
        ByteWriter out(time);
        writeTime(out, next);
        tell({.signal = Signal::Tick, .body = time});
    });
}

} // namespace motelens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    fuzz::DECODER({data, size});
    return 0;
}
