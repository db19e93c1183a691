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

constexpr std::uint32_t broadcast = 0xffff;

/// Big-endian, as nesC's network types are.
void appendWord(Bytes& bytes, std::int64_t word) {
    bytes.push_back(static_cast<std::uint8_t>(word >> 8));
    bytes.push_back(static_cast<std::uint8_t>(word));
}

Names sampling(const Names& rest) {
    Names fields{"version:u16", "interval:u16", "id:u16", "count:u16"};
    fields.insert(fields.end(), rest.begin(), rest.end());
    return fields;
}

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
    const std::uint32_t destination = packet[1] * 256U + packet[2];
    return ActiveMessage{MessageType{packet[7]}, NodeId{packet[3] * 256U + packet[4]}, packet.subspan(headerBytes),
                         destination == broadcast ? std::nullopt : std::optional(NodeId{destination})};
}

Bytes ActiveMessage::packet() const {
    constexpr std::uint8_t usualGroup = 0x22;
    Bytes bytes{0};
    appendWord(bytes, destination ? raw(*destination) : broadcast);
    appendWord(bytes, raw(source));
    ByteWriter(bytes).append(std::array{static_cast<std::uint8_t>(payload.size()), usualGroup, raw(type)});
    ByteWriter(bytes).append(payload);
    return bytes;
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
    Bytes payload;
    // Nodes adopt the settings of a higher version.
    appendWord(payload, std::llround(latest["version"]) + 1);
    appendWord(payload, std::llround(interval.count()));
    payload.resize(ActiveMessage::usualPayload);
    return ActiveMessage{samplesType, {}, payload}.packet();
}

std::vector<Layout> oscilloscopeLayouts() {
    constexpr std::size_t fixedBytes = 8;
    std::vector<Layout> layouts;
    for (std::size_t readings = 1; fixedBytes + 2 * readings <= longestPayload; ++readings)
        layouts.emplace_back("Oscilloscope", samplesType, sampling({fmt::format("reading:u16[{}]?", readings)}));
    return layouts;
}

Bytes MVizSample::packet() const {
    constexpr std::int64_t failed = 0xffff;
    constexpr std::int64_t perfectLink = 10;
    const auto word = [](Value value) {
        return isNull(value) ? failed : std::llround(std::clamp(value, 0.0, failed - 1.0));
    };
    Bytes payload;
    for (const std::int64_t field : std::initializer_list<std::int64_t>{0, word(interval.count()), raw(origin), count,
                                                                        word(reading), etx, perfectLink, raw(parent)})
        appendWord(payload, field);
    return ActiveMessage{samplesType, {}, payload}.packet();
}

std::vector<Layout> parseLayouts(const std::string& text, const std::string& path) {
    const toml::table file = parseToml(text, path, true);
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
