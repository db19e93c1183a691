#pragma once

#include "net/port.h"

namespace motelens {

/// Which neighbours have said that they are short of buffers, and whether this node is. It does nothing until a
/// strategy turns it on.
class Congestion {
public:
    bool detours = false;
    bool multipath = false;

    bool isOn() const { return detours || multipath; }
    /// A neighbour's frame had the congestion bit.
    void hear(Port& port, NodeIndex neighbour);
    bool has(const Port& port, NodeIndex neighbour) const;
    /// Sets the bit, and has the neighbours overhear it, if this node's queue has lately been full.
    void stamp(const Port& port, Envelope& envelope) const {
        envelope.congested = envelope.overheard = port.now() < ownUntil_;
    }
    void noteFullQueue(Port& port);

private:
    std::vector<std::pair<NodeIndex, Time>> until_;
    Time ownUntil_ = Time::min();
};

} // namespace motelens
