#pragma once

#include "model/scenario.h"
#include "net/bytes.h"
#include "sink/report.h"

namespace motelens::sink {

enum class MessageType : std::uint8_t {};
using TinyOsTicks = std::chrono::duration<double, std::ratio<1, 1024>>;

struct ActiveMessage {
    /// What firmware has room for, unless it was built otherwise.
    static constexpr std::size_t usualPayload = 28;

    MessageType type{};
    /// The last hop, where the firmware sets it at all. Most put the node in the payload.
    NodeId source{};
    ByteView payload;
    /// Nothing for a broadcast.
    std::optional<NodeId> destination;

    /// Nothing for another kind of packet.
    static std::optional<ActiveMessage> in(ByteView packet);
    Bytes packet() const;
};

/// The fields of one kind of active message, which is known by its type and length.
class Layout {
public:
    /// Each field is NAME:TYPE, as docs/sink.md has it. Throws InputError.
    Layout(std::string name, MessageType type, const Names& fields, const Place& place = {});

    bool fits(const ActiveMessage& message) const { return message.type == type_ && message.payload.size() == bytes_; }
    /// A report for each element of its arrays, or one if it has none.
    std::vector<Report> decode(const ActiveMessage& message) const;

private:
    struct Slot {
        std::string name;
        std::size_t offset = 0;
        std::size_t width = 0;
        /// u, i or f: unsigned, signed or floating-point.
        char kind = 'u';
        bool littleEndian = false;
        bool isArray = false;
        bool allOnesIsNull = false;

        Value read(ByteView payload, std::size_t sample) const;
    };

    std::string name_;
    MessageType type_;
    std::vector<Slot> slots_;
    std::size_t bytes_ = 0;
    std::size_t samples_ = 1;
};

/// Those of TinyOS 2's own applications.
const std::vector<Layout>& stockLayouts();

/// The packet that has Oscilloscope's nodes sample at another interval. `latest` is a report from one of them.
Bytes oscilloscopeCommand(const Report& latest, TinyOsTicks interval);

/// Oscilloscope's own, for firmware that was built with any number of readings in a message.
std::vector<Layout> oscilloscopeLayouts();

/// What an MViz root passes on. ETX is in tenths.
struct MVizSample {
    TinyOsTicks interval;
    NodeId origin{};
    std::int64_t count = 0;
    Value reading = null;
    std::uint32_t etx = 0;
    NodeId parent{};

    Bytes packet() const;
};

/// The text of a TOML file of `[[message]]` tables. Throws InputError.
std::vector<Layout> parseLayouts(const std::string& text, const std::string& path);

} // namespace motelens::sink
