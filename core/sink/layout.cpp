#include "sink/layout.h"

#include "io/files.h"
#include "io/toml_parsing.h"

#include <QRegularExpression>

#include <bit>
#include <fmt/format.h>

namespace motelens::sink {
namespace {

/// Three applications share it, and their lengths tell them apart.
constexpr MessageType samplesType{0x93};
constexpr std::size_t headerBytes = 8;
constexpr std::size_t longestPayload = 255 - headerBytes;

Place placeOf(const std::string& path, const toml::node& node) {
    return {path, node.source().begin.line};
}

void allowOnly(const Names& keys, const toml::table& table, const std::string& path) {
    for (const auto& [key, value] : table) {
        if (std::ranges::count(keys, key.str()) == 0)
            throw InputError(placeOf(path, value),
                             fmt::format("unknown key {}{}", inQuotes(key.str()), suggestion(key.str(), keys)));
    }
}

Layout readLayout(const toml::table& message, const std::string& path) {
    allowOnly({"name", "type", "fields"}, message, path);
    const auto type = message["type"].value<std::uint8_t>();
    if (!type)
        throw InputError(placeOf(path, message), "a message needs a type from 0 to 255, as in type = 0x93");
    const toml::array* fields = message["fields"].as_array();
    if (!fields || !fields->is_homogeneous<std::string>())
        throw InputError(placeOf(path, message),
                         R"(a message needs its fields, as in fields = ["id:u16", "light:u16"])");
    Names texts;
    for (const toml::node& field : *fields)
        texts.push_back(field.as_string()->get());
    return {message["name"].value_or(fmt::format("0x{:02x}", *type)), MessageType{*type}, texts,
            placeOf(path, *fields)};
}

} // namespace

std::optional<ActiveMessage> ActiveMessage::in(ByteView packet) {
    if (packet.size() < headerBytes || packet[0] != 0)
        return std::nullopt;
    // As on a mote, the frame gives the payload's length, and the header's own length and group are not trusted.
    return ActiveMessage{MessageType{packet[7]}, NodeId{packet[3] * 256U + packet[4]}, packet.subspan(headerBytes)};
}

Layout::Layout(std::string name, MessageType type, const Names& fields, const Place& place)
    : name_(std::move(name)), type_(type) {
    static const QRegularExpression form(R"(^(.*):\s*([ui](?:8|16|32)|f32)(le)?(?:\[([1-9]\d{0,2})\])?(\?)?\s*$)",
                                         QRegularExpression::CaseInsensitiveOption);
    if (fields.size() > Report::mostFields)
        throw InputError(place, fmt::format("a message can have {} fields, no more", Report::mostFields));
    for (const std::string& field : fields) {
        const auto parts = form.match(qt(field));
        const std::string heading = parts.captured(1).trimmed().toStdString();
        const Slot slot{fieldName(heading),
                        bytes_,
                        parts.captured(2).mid(1).toUInt() / 8,
                        parts.hasMatch() ? parts.captured(2).toLower().front().toLatin1() : 'u',
                        parts.hasCaptured(3),
                        parts.hasCaptured(4),
                        parts.hasCaptured(5)};
        if (slot.name.empty() && heading != "_")
            throw InputError(
                place,
                fmt::format("{} should be a name, a colon, and u8, u16, u32, i8, i16, i32 or f32, as in 'light:u16'",
                            inQuotes(field)));
        const std::size_t count = slot.isArray ? parts.captured(4).toUInt() : 1;
        bytes_ += slot.width * count;
        if (slot.name.empty())
            continue;
        if (std::ranges::count(slots_, slot.name, &Slot::name) > 0)
            throw InputError(place, fmt::format("two fields are called {}", inQuotes(slot.name)));
        if (slot.isArray && count != samples_ && std::ranges::any_of(slots_, &Slot::isArray))
            throw InputError(place, "a message's arrays must all be as long, since their elements are its samples");
        samples_ = slot.isArray ? count : samples_;
        slots_.push_back(slot);
    }
    if (bytes_ > longestPayload)
        throw InputError(place, fmt::format("the fields take {} bytes, and a packet holds {}", bytes_, longestPayload));
}

Value Layout::Slot::read(ByteView payload, std::size_t sample) const {
    const ByteView bytes = payload.subspan(offset + (isArray ? sample * width : 0), width);
    std::uint32_t bits = 0;
    for (std::size_t index = 0; index < width; ++index)
        bits = bits << 8 | bytes[littleEndian ? width - 1 - index : index];
    const Value range = std::ldexp(1, static_cast<int>(8 * width));
    if (allOnesIsNull && bits == range - 1)
        return null;
    if (kind == 'f')
        return std::isfinite(std::bit_cast<float>(bits)) ? std::bit_cast<float>(bits) : null;
    return kind == 'i' && bits >= range / 2 ? bits - range : bits;
}

std::vector<Report> Layout::decode(const ActiveMessage& message) const {
    const bool namesNode = std::ranges::count(slots_, "id", &Slot::name) > 0;
    std::vector<Report> reports(samples_, {name_});
    for (std::size_t sample = 0; sample < samples_; ++sample) {
        std::vector<Field>& fields = reports[sample].fields;
        if (!namesNode)
            fields.push_back({"id", static_cast<Value>(raw(message.source))});
        for (const Slot& slot : slots_)
            fields.push_back({slot.name, slot.read(message.payload, sample)});
        reports[sample].sample = static_cast<std::uint16_t>(sample);
        reports[sample].samples = static_cast<std::uint16_t>(samples_);
    }
    return reports;
}

const std::vector<Layout>& stockLayouts() {
    const auto sampling = [](const Names& rest) {
        Names fields{"version:u16", "interval:u16", "id:u16", "count:u16"};
        fields.insert(fields.end(), rest.begin(), rest.end());
        return fields;
    };
    static const Names ctpDebug{"event:u8", "a:u16", "b:u16", "c:u16", "seq:u16"};
    static const std::vector<Layout> layouts{
        {"Oscilloscope", samplesType, sampling({"reading:u16[10]?"})},
        {"MultihopOscilloscope", samplesType, sampling({"reading:u16[5]?"})},
        {"MViz", samplesType, sampling({"reading:u16?", "etx:u16", "link_etx:u16?", "parent:u16"})},
        {"TestNetwork",
         MessageType{0xee},
         {"_:u8[8]", "id:u16", "count:u16", "parent:u16", "etx:u16", "reading:u16", "hops:u8", "sends:u16",
          "successes:u16"}},
        {"CTP-debug", MessageType{0x72}, ctpDebug},
        {"CTP-debug", MessageType{0x16}, ctpDebug},
        {"TestSerial", MessageType{0x89}, {"count:u16"}},
        {"RadioCountToLeds", MessageType{0x06}, {"count:u16"}},
        {"RadioSenseToLeds", MessageType{0x07}, {"error:u16", "reading:u16"}}};
    return layouts;
}

Bytes oscilloscopeCommand(const Report& latest, TinyOsTicks interval) {
    constexpr std::uint8_t payloadBytes = 28;
    constexpr std::uint8_t usualGroup = 0x22;
    Bytes packet{0, 0xff, 0xff, 0, 0, payloadBytes, usualGroup, raw(samplesType)};
    // Nodes adopt the settings of a higher version.
    for (const Value field : {latest["version"] + 1, interval.count()}) {
        packet.push_back(static_cast<std::uint8_t>(std::lround(field) >> 8));
        packet.push_back(static_cast<std::uint8_t>(std::lround(field)));
    }
    packet.resize(headerBytes + payloadBytes);
    return packet;
}

std::vector<Layout> readLayouts(const std::string& path) {
    constexpr std::size_t mostBytes = 1 << 20;
    const toml::table file = parseToml(readText(path, mostBytes), path, true);
    allowOnly({"message"}, file, path);
    const toml::array* messages = file["message"].as_array();
    if (!messages || !messages->is_array_of_tables())
        throw InputError({path}, "the file has no [[message]]");
    std::vector<Layout> layouts;
    for (const toml::node& message : *messages)
        layouts.push_back(readLayout(*message.as_table(), path));
    return layouts;
}

} // namespace motelens::sink
