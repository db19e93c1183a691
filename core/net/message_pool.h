#pragma once

#include "net/message.h"

#include <limits>

namespace motelens {

/// Queued messages, in slots that are reused so that sending allocates nothing.
template <class Extra>
class MessagePool {
public:
    using Slot = std::uint32_t;
    static constexpr Slot none = std::numeric_limits<Slot>::max();

    struct Message : Extra {
        Envelope envelope;
        Bytes payload;
        Slot next = none;
    };

    struct Queue {
        Slot head = none;
        Slot tail = none;
        std::uint32_t size = 0;
    };

    /// The reference lasts until the next `push`; a view of its payload, until it is released.
    Message& operator[](Slot slot) { return slots_[slot]; }
    const Message& operator[](Slot slot) const { return slots_[slot]; }
    std::size_t underWay() const { return underWay_; }

    Message& push(Queue& queue, const Envelope& envelope, ByteView payload) {
        Slot slot = free_;
        if (slot == none) {
            slot = static_cast<Slot>(slots_.size());
            slots_.emplace_back();
        } else {
            free_ = slots_[slot].next;
        }
        Message& message = slots_[slot];
        message.envelope = envelope;
        message.payload.assign(payload.begin(), payload.end());
        underWay_ += envelope.kind != MessageKind::Beacon ? 1 : 0;
        append(queue, slot);
        return message;
    }

    void append(Queue& queue, Slot slot) {
        slots_[slot].next = none;
        (queue.size++ == 0 ? queue.head : slots_[queue.tail].next) = slot;
        queue.tail = slot;
    }

    Slot pop(Queue& queue) {
        const Slot slot = queue.head;
        queue.head = slots_[slot].next;
        --queue.size;
        return slot;
    }

    void release(Slot slot) {
        underWay_ -= slots_[slot].envelope.kind != MessageKind::Beacon ? 1 : 0;
        slots_[slot].next = free_;
        free_ = slot;
    }

private:
    std::vector<Message> slots_;
    Slot free_ = none;
    std::size_t underWay_ = 0;
};

} // namespace motelens
