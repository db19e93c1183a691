#pragma once

#include "sink/framing.h"

#include <QTimer>

#include <deque>
#include <functional>

namespace motelens::sink {

/// Sends packets to a mote one at a time, each again and again until it is acknowledged. A mote has no filter for
/// duplicates, so a packet must be safe to get twice.
class Sender {
public:
    Sender(std::function<void(ByteView)> write, std::function<void()> gaveUp);

    void send(Bytes packet);
    void onAck(std::uint8_t sequence);

private:
    void tryFirst();
    void takeNext();

    std::function<void(ByteView)> write_;
    std::function<void()> gaveUp_;
    std::deque<Bytes> waiting_;
    QTimer patience_;
    /// Any would do; TinyOS's C library begins with this one.
    std::uint8_t sequence_ = 0x26;
    int tries_ = 0;
};

} // namespace motelens::sink
