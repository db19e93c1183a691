#pragma once

#include "net/message_pool.h"
#include "net/radio.h"

namespace motelens {

/// No collisions and no limit on bandwidth: every message takes the same time to cross a link, however many frames and
/// retries it needs. Acknowledgements, and frames sent during set-up, are never lost.
class IdealRadio final : public Radio {
public:
    IdealRadio(const Scenario& scenario, Duration hop);

    bool send(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, ByteView payload) override;
    void setPower(NodeIndex node, bool on, const std::function<void(const Envelope&, ByteView)>& lost) override;
    Time nextTime() const override { return flights_.size == 0 ? never : pool_[flights_.head].arrival; }
    void run(RadioHost& host, std::size_t most) override;
    std::size_t underWay() const override { return pool_.underWay(); }

private:
    struct Flight {
        Time arrival;
        NodeIndex from{};
        /// For a unicast: whether every fragment got through, and over how good a link.
        bool acknowledged = false;
        float quality = 1;
    };

    bool survives(Time now, const Link& link);
    bool sendFragment(RadioHost& host, Time now, NodeIndex from, const Envelope& envelope, const Link* link,
                      ByteView message, const frame::Fragment& fragment);
    void spread(RadioHost& host, Time now, Incoming message);

    std::size_t payload_;
    int tries_;
    double loss_;
    Duration hop_;
    Random random_;
    std::uint8_t sequence_ = 0;
    MessagePool<Flight> pool_;
    MessagePool<Flight>::Queue flights_;
};

} // namespace motelens
