#pragma once

#include "model/units.h"
#include "net/message.h"

#include <string>
#include <variant>

/// The stream that every view of a run is fed from.
namespace motelens {
namespace event {

struct EpochBegan {
    Epoch epoch;
    /// After the last epoch, while what is under way is delivered.
    bool draining = false;
};

struct PhaseBegan {
    std::string name;
    std::string text;
};

struct FrameSent {
    NodeIndex from{};
    Envelope envelope;
    Duration airtime{};
    std::uint8_t sequence = 0;
    std::uint16_t attempt = 1;
    std::uint32_t fragment = 0;
    /// The whole message, of which the frame may carry one fragment.
    Bytes message;
};

struct AckSent {
    NodeIndex from{};
    NodeIndex to{};
    std::uint8_t sequence = 0;
};

struct FrameMissed {
    NodeIndex from{};
    NodeIndex to{};
    MissCause cause{};
    bool broadcast = false;
    bool ack = false;
};

struct Dropped {
    NodeIndex node{};
    DropCause cause{};
    Envelope envelope;
    /// Messages, or for a table that overflowed, readings.
    std::uint64_t count = 1;
    /// The message, where there was one.
    Bytes message;
};

struct ParentChanged {
    NodeIndex node{};
    NodeIndex before = noNode;
    NodeIndex after = noNode;
    std::uint32_t depth = 0;
};

struct PowerChanged {
    NodeIndex node{};
    bool alive = false;
    bool batteryEmpty = false;
};

struct LinkChanged {
    NodeIndex a{};
    NodeIndex b{};
    bool cut = false;
};

/// A phase-two query, whenever its state or the epochs that it is to run for change.
struct WindowChanged {
    enum class State { Active, Delayed, Hidden, Stopped };

    std::uint64_t number = 0;
    State state = State::Active;
    Epoch trigger;
    Epoch from;
    Epoch to;
    std::string filter;
};

/// A reading has reached the sink, or an epoch's groups have closed there.
struct Delivered {
    Epoch epoch;
    /// Whose reading; `noNode` for groups.
    NodeIndex origin = noNode;
    std::uint64_t rows = 0;
    bool repeat = false;
};

/// What a program decided and why, as a sentence.
struct Decision {
    /// A `Step` is one of many small ones; a `Notable` one is always told.
    enum class Kind { Reading, Trigger, Injection, Deferral, Step, Notable, Congestion, Repair, Activation };

    NodeIndex node{};
    Kind kind = Kind::Reading;
    std::string text;
};

} // namespace event

struct Event {
    Time time;
    std::variant<event::EpochBegan, event::PhaseBegan, event::FrameSent, event::AckSent, event::FrameMissed,
                 event::Dropped, event::ParentChanged, event::PowerChanged, event::LinkChanged, event::WindowChanged,
                 event::Delivered, event::Decision>
        what;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&what);
    }
};

class Observer {
public:
    virtual ~Observer() = default;
    virtual void observe(Event event) = 0;

    /// An observer that only wants the outline of a run spares it from describing each frame and reading.
    bool wantsDetail = true;
};

} // namespace motelens
