#pragma once

#include "strategies/auto/query.h"
#include "strategies/auto/roll_call.h"

namespace motelens::adaptive {

/// A node's part in getting readings to join points, for as long as one placement is in force.
class Carrier {
public:
    /// What the node must do about what has happened.
    class Client {
    public:
        virtual ~Client() = default;
        /// A dense message for this join point. Readings on the sides `atSink` have gone to the sink too.
        virtual void join(ByteView readings, Sides atSink) = 0;
        /// Some reading may have missed a join point.
        virtual void fault(NodeIndex suspect) = 0;
        virtual void tell(Outflow tally) = 0;
    };

    struct Context {
        Port& port;
        const Query& query;
        Client& client;
    };

    Carrier(const Port& port, const Query& query, const Hush& hush);

    /// Whether the node is on any of the ways.
    bool takesPart() const { return !stops_.empty(); }
    /// Whether the readings that come to it are to be paired with each other too.
    bool pairsGuests() const { return pairsGuests_; }
    const std::optional<Member>& own() const { return own_; }
    /// It still passes on what is under way, but expects no more.
    void dismiss();
    bool busy() const { return rollCall_.isOpen(); }
    std::size_t memory() const;

    void onEpoch(const Context& context);
    /// The node's own readings.
    void send(const Context& context, const Bundle& readings);
    void onParcel(const Context& context, NodeIndex sender, const Parcel& parcel);
    void draw(Sketch& sketch) const;

private:
    struct Stop {
        /// Among all those of the orders.
        std::size_t place = 0;
        bool joins = false;
        bool broadcasts = false;
        Sides atSink;
        /// The node and place of each stop after it.
        std::vector<std::pair<NodeIndex, std::size_t>> next;
    };

    void keepTally(const Context& context);
    void passOn(const Context& context, const Stop& stop, ByteView readings);
    static void transmit(const Context& context, NodeIndex to, const Parcel& parcel);

    std::optional<Member> own_;
    /// By the place that parcels for them bear. The node's own readings start at `source`.
    std::map<std::size_t, Stop> stops_;
    RollCall rollCall_;
    bool pairsGuests_ = false;
    /// Set while the sink wants tallies: the first epoch of the next.
    std::optional<Epoch> tallyFrom_;
    std::uint64_t sent_ = 0;
    Outflow lastTally_;
};

} // namespace motelens::adaptive
