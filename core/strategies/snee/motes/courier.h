#pragma once

#include "strategies/snee/motes/messages.h"

#include <list>

namespace motelens::snee {

/// Sends programs and signals, and holds them while the radio is full.
class Courier {
public:
    /// `stage` is the number of the query that it belongs to.
    void send(Port& port, NodeIndex to, const Signal& signal, std::uint8_t stage);
    /// Passes the parcel one hop along its route. False if this node is the end of it.
    bool forward(Port& port, const Parcel& parcel, std::uint8_t stage);
    /// Sends the message again, if collisions could be why it came back and it has not been tried too often.
    bool retries(Port& port, const Returned& message);
    void resume(Port& port);

    std::size_t pending() const { return queue_.size(); }

private:
    struct Queued {
        Envelope envelope;
        Bytes message;
        std::size_t copies = 1;
    };

    std::list<Queued> queue_;
};

} // namespace motelens::snee
