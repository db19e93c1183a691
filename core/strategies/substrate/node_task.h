#pragma once

#include "strategies/common/join_window.h"
#include "strategies/substrate/initiation.h"
#include "strategies/substrate/registrar.h"

namespace motelens::substrate {

/// A node's part in `base`, `ght` and `innet`.
///
/// Sending a reading to the sink is always right, so that is what a node does whenever it is in doubt: while a round of
/// initiation lasts, and once it is *open*, which is to say that it may have partners that it does not know of.
class NodeTask final : public Task, private Forwarder::Client {
public:
    explicit NodeTask(const Query& query) : query_(&query), courier_(query.number) {}

    void onStart(Port& port, TreeProgram& program) override;
    void onStop(Port& port, TreeProgram& program) override;
    void onEpoch(Port& port, TreeProgram& program) override;
    void onReading(Port& port, TreeProgram& program, RowView reading) override;
    Epoch onBulletin(Port& port, TreeProgram& program, ByteView bulletin) override;
    void onMessage(Port& port, TreeProgram& program, const Incoming& message) override;
    void onTimer(Port& port, TreeProgram& program) override;
    void onReturned(Port& port, TreeProgram& program, const Returned& message) override;
    void onQueueFree(Port& port, TreeProgram& program) override { courier_.release(port, program.tree().congestion()); }
    void onFailure(Port& port) const override;

    std::size_t memory() const override;
    bool busy() const override;
    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>& ids,
                  Epoch now) const override;
    NamedCounts counts() const override;
    void draw(Sketch& sketch, NodeIndex self) const override;

private:
    enum class State : std::uint8_t { Initiating, Joining, Open, Ended };

    /// Gives the parts what they need for one event, and sets the timer after it.
    class Turn;

    void beginRound(const Turn& turn, std::uint8_t number, Time start);
    void endRound(const Turn& turn);
    /// With `announces`, it asks the sink to tell its partners.
    void open(const Turn& turn, bool announces);
    void request(const Turn& turn, const Notice& notice);
    void passUp(const Turn& turn, const Notice& notice);
    void obey(const Turn& turn, const Notice& notice);
    void summarise(const Turn& turn);
    void onTopic(const Turn& turn, const Incoming& message);
    void sendToJoinPoints(const Turn& turn);
    void passToSink(const Turn& turn, RowView reading, Sides sides) const;
    Sides shippedSides(Epoch epoch) const;
    Time nextTime() const;
    void countPairs(NamedCounts& counts) const;

    void arrived(const Post& post, const Parcel& parcel) override;
    void stranded(const Post& post, NodeIndex target, ByteView tuple) override;

    /// Kept alive by the program that runs this task.
    const Query* query_;
    State state_ = State::Open;
    Round round_;
    Courier courier_;
    Neighbourhood neighbours_;
    Forest forest_;
    Forwarder forwarder_;
    Polymorphic<Initiation> initiation_;
    Pairs pairs_;
    std::size_t pairBytes_ = 0;
    JoinWindow window_;
    std::optional<Registrar> registrar_;

    /// Its static columns, as its partners know them.
    Bytes statics_;
    /// What it has asked the sink to tell all, and has not yet heard.
    std::vector<Notice> requests_;
    std::uint64_t neverHeard_ = 0;
    /// Readings up to this epoch may have partners from before the round.
    std::optional<Epoch> overlapUntil_;
    /// This epoch's tuple, until it goes to the join points.
    Bytes outgoing_;
    Sides outgoingSides_;
    Time sendAt_ = never;
    Time summariseAt_ = never;
    Time armedAt_ = never;
    /// For the summary: what is no longer to be read off the parts.
    NamedCounts pastCounts_;
    std::uint64_t received_ = 0;
    /// At the sink: when the round's phases that are still to come begin, the last first, and whether each is the
    /// trees'.
    std::vector<std::pair<Time, bool>> phases_;
    std::vector<Value> row_;

    /// Only during a turn.
    const Turn* turn_ = nullptr;
};

} // namespace motelens::substrate
