#include "sink/decoder.h"

#include "run/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace motelens::sink {
namespace {

constexpr MessageType printfType{0x64};

/// A node's first MViz message is all zeros, which is neither a reading nor a link to node 0.
void blankFirstMViz(Report& report) {
    const auto isMeasured = [](const Field& field) {
        return field.name == "reading" || field.name.ends_with("etx") || field.name == "parent";
    };
    auto measured = report.fields | std::views::filter(isMeasured);
    if (report.format == "MViz" && std::ranges::all_of(measured, [](const Field& field) { return field.value == 0; }))
        std::ranges::for_each(measured, [](Field& field) { field.value = null; });
}

} // namespace

Decoder::Decoder(Protocol protocol, DecoderOptions options, Listener listener)
    : protocol_(protocol), options_(std::move(options)), listener_(std::move(listener)) {
    if (options_.format == Format::Oscilloscope)
        std::ranges::move(oscilloscopeLayouts(), std::back_inserter(options_.layouts));
    options_.layouts.insert(options_.layouts.end(), stockLayouts().begin(), stockLayouts().end());
}

void Decoder::endLines() {
    takeText(text_, '\n');
    takeText(printed_, '\n');
}

void Decoder::restart() {
    if (listener_.bytes)
        listener_.bytes({});
    frames_ = {};
    forwarder_ = {};
    text_.discard();
    printed_.discard();
}

void Decoder::feed(ByteView bytes) {
    if (listener_.bytes && !bytes.empty())
        listener_.bytes(bytes);
    counts_.bytes += bytes.size();
    const std::uint64_t badBefore = frames_.badFrames();
    for (const std::uint8_t byte : bytes) {
        if (protocol_ == Protocol::Forwarder) {
            if (const auto packet = forwarder_.take(byte))
                takePacket(*packet);
        } else if (const auto frame = hasFrames(options_.format) ? frames_.take(byte) : std::nullopt) {
            text_.discard();
            takeFrame(*frame);
        } else if (!frames_.inPacket() && (counts_.packets == 0 || !frames_.inHeader())) {
            takeText(text_, byte);
        }
    }
    counts_.badFrames += frames_.badFrames() - badBefore;
}

void Decoder::takeFrame(const Frame& frame) {
    counts_.oldFrames += frame.kind == FrameKind::TinyOs1 ? 1 : 0;
    if (frame.kind == FrameKind::Ack && listener_.ack)
        listener_.ack(frame.sequence);
    if (frame.kind == FrameKind::WantsAck && listener_.reply)
        listener_.reply(encodeFrame({FrameKind::Ack, frame.sequence}));
    if ((frame.kind == FrameKind::Packet || frame.kind == FrameKind::WantsAck) && !frame.packet.empty())
        takePacket(frame.packet);
}

void Decoder::takePacket(ByteView packet) {
    ++counts_.packets;
    if (listener_.packet)
        listener_.packet(packet);
    const auto message = ActiveMessage::in(packet);
    const auto layout =
        std::ranges::find_if(options_.layouts, [&](const Layout& each) { return message && each.fits(*message); });
    if (layout != options_.layouts.end()) {
        for (Report& report : layout->decode(*message))
            tell(std::move(report));
    } else if (message && message->type == printfType) {
        for (const std::uint8_t byte : message->payload) {
            if (byte != 0)
                takeText(printed_, byte);
        }
    } else if (const bool taken = message && listener_.unknown && listener_.unknown(*message);
               !taken && listener_.console) {
        listener_.console(message
                              ? fmt::format("no layout for type 0x{:02x} with {}: {:02x}", raw(message->type),
                                            counted(message->payload.size(), "byte"), fmt::join(message->payload, " "))
                              : fmt::format("not an active message: {:02x}", fmt::join(packet, " ")));
    }
}

void Decoder::takeText(LineSplitter& splitter, std::uint8_t byte) {
    const auto line = splitter.take(static_cast<char>(byte));
    if (!line)
        return;
    ++counts_.lines;
    if (auto report = lines_.decode(*line, options_.format))
        tell(std::move(*report));
    else if (listener_.console)
        listener_.console(*line);
}

void Decoder::tell(Report report) {
    ++counts_.reports;
    blankFirstMViz(report);
    report.isReading = report.format != "CTP-debug" && asNode(report["id"]);
    if ((report.format == "MViz" || report.format.ends_with("Oscilloscope")) && report["interval"] > 0)
        report.interval = TinyOsTicks(report["interval"]);
    const auto reading = std::ranges::find(report.fields, "reading", &Field::name);
    if (options_.sensor && reading != report.fields.end() &&
        std::ranges::count(report.fields, options_.sensor->quantity, &Field::name) == 0)
        *reading = {options_.sensor->quantity, options_.sensor->convert(reading->value)};
    if (listener_.report)
        listener_.report(report);
}

std::string Decoder::status() const {
    // Noise makes a short line of text now and then.
    constexpr std::uint64_t mostBytesALine = 300;
    std::string text = fmt::format("{}, {}, {}, {}, {}.", counted(counts_.bytes, "byte"),
                                   counted(counts_.packets, "packet"), counted(counts_.badFrames, "bad frame"),
                                   counted(counts_.lines, "line"), counted(counts_.reports, "report"));
    if (forwarder_.refused())
        text += " The other end is not a SerialForwarder; for frames over TCP, use network@HOST:PORT.";
    else if (counts_.packets == 0 && counts_.oldFrames > 0)
        text += " These are TinyOS 1.x frames, and only TinyOS 2's are decoded.";
    else if (protocol_ == Protocol::FramesOrLines && counts_.packets + counts_.reports == 0 &&
             counts_.bytes > counts_.lines * mostBytesALine)
        text += " The bytes are neither frames nor text, so the baud rate may be wrong.";
    return text;
}

} // namespace motelens::sink
