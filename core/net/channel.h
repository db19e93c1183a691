#pragma once

#include "net/prefetch.h"
#include "net/radio.h"

namespace motelens {

/// The shared 2.4 GHz medium: what each receiver hears, which frame it has locked on to, and whether that survives.
class Channel {
public:
    static constexpr Duration byteTime = std::chrono::microseconds(32);
    static constexpr Duration assessmentTime = std::chrono::microseconds(128);

    static constexpr Duration airtime(std::size_t frameBytes) {
        return byteTime * static_cast<Duration::rep>(frame::physicalBytes + frameBytes);
    }

    Channel(std::size_t nodeCount, double loss, Random random);

    /// The result of a clear channel assessment that ends now.
    bool isClear(NodeIndex node, Time now) const {
        return receivers_[node].busyUntil <= now - assessmentTime && receivers_[node].power < carrierThreshold;
    }

    /// A hint that the node will send or receive soon.
    void expect(NodeIndex node) const {
        prefetch(receivers_[node]);
        prefetch(receptions_[node]);
    }

    /// Makes the node deaf until then, because it is sending or switched off.
    void occupy(NodeIndex node, Time until) {
        receivers_[node].busyUntil = until;
        receivers_[node].lockedTo = node;
        receivers_[node].decoding = false;
    }

    /// Puts a frame on the air and returns the link to its addressee, if there is one. Only the addressee tries to
    /// decode it, unless it is `forAll`.
    const Link* begin(const Links& links, Time now, Time end, NodeIndex from, NodeIndex to, bool forAll);
    void end(const Links& links, Time now, NodeIndex from);

    /// Once a frame has ended: why the node at the end of the link missed it, or nothing if it arrived. Must be called
    /// for each node that tried to decode it.
    std::optional<MissCause> outcome(const Links& links, NodeIndex from, const Link& link);

private:
    /// Powers are multiples of the noise floor.
    static constexpr double carrierThreshold = 2;

    /// Every frame touches this for each neighbour, so it is kept small.
    struct Receiver {
        double power = 0;
        Time busyUntil = Time::min();
        NodeIndex lockedTo = noNode;
        bool decoding = false;
    };

    struct Reception {
        double signal = 0;
        double logSurvival = 0;
        Time since;
        bool disturbed = false;
    };

    void startDecoding(Time now, Time end, NodeIndex from, const Link& link);
    /// Accounts for the bits received since the interference last changed.
    void settle(NodeIndex node, Time now);

    PerNode<Receiver> receivers_;
    PerNode<Reception> receptions_;
    double loss_;
    Random random_;
};

} // namespace motelens
