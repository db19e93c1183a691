#pragma once

#include "strategies/snee/motes/courier.h"
#include "strategies/snee/motes/exchange.h"

namespace motelens::snee {

/// The program of a node under SNEE. It sleeps until it is sent a role, and then keeps to its column of the agenda.
///
/// Each node answers for its children's logical nodes. When a child's slot passes in silence it probes that child, and
/// if no acknowledgement comes it activates the next spare, which redirects its own children.
class MoteProgram : public Program {
public:
    void onBoot(Port& port) override;
    void onEpoch(Port& port) override;
    void onTimer(Port& port, Timer timer) override;
    void onMessage(Port& port, const Incoming& message) override;
    void onReturned(Port& port, const Returned& message) override;
    void onQueueFree(Port& port) override;
    void inherit(const Program& before) override;
    bool standsBy(Epoch epoch) const override;

    ProgramStatus status() const override;
    void onFailure(Port& port) const override;
    std::vector<StateTable> tables(const MoteConfig& config, const PerNode<NodeId>& ids, Epoch now) const override;
    NamedCounts counts() const override { return {}; }
    void draw(Sketch& sketch, NodeIndex self) const override;

protected:
    const Role* role() const { return flash_.role.get(); }
    /// Whether the agenda's slots fall in this epoch.
    bool endsCycle(const Port& port) const { return role() && (!port.sensing() || role()->endsCycle(port.epoch())); }
    void install(Role role);
    void dispatch(Port& port, const Parcel& parcel, std::uint8_t stage);

    // What the sink does differently.
    virtual void onReading(Port& port, RowView reading, Sides sides);
    virtual void onData(Port& port, const Incoming& message);
    virtual void onNews(Port& port, const Signal& news);
    virtual void onUndelivered(Port&, const Parcel&) {}

private:
    /// What outlasts a failure.
    struct Flash {
        std::shared_ptr<const Role> role;
        /// In the order in which they start.
        std::vector<std::shared_ptr<const Role>> upcoming;
        NodeIndex parent = noNode;
        Time parentsTerm;
    };

    /// What it knows of one child's logical node.
    struct Watch {
        std::size_t activeMember = 0;
        /// Whether that is more than an assumption.
        bool confirmed = false;
        bool heard = false;
        /// Members that have failed to answer since the last probe.
        std::size_t unanswered = 0;
        bool reported = false;
        Time checkAt = never;
    };

    void dropRole();
    void startDueRole(Port& port);
    void setParent(Port& port, NodeIndex parent);
    void scheduleSlots(Port& port);
    void flushSoon(Port& port);
    void signal(Port& port, NodeIndex to, Signal::Type type);
    std::optional<std::size_t> childWith(NodeIndex member) const;
    void noteTraffic(Port& port, NodeIndex from);
    void checkChildren(Port& port);
    void onUnanswered(Port& port, NodeIndex member);
    void onSignal(Port& port, NodeIndex from, const Signal& received);
    void wake(Port& port);

    Flash flash_;
    NodeIndex self_{};
    bool active_ = false;
    Time term_;
    std::vector<Watch> watches_;
    Time flushAt_ = never;
    Exchange exchange_;
    Courier courier_;
};

} // namespace motelens::snee
