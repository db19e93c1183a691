#pragma once

#include "strategies/auto/forecast.h"
#include "strategies/auto/late_survey.h"
#include "strategies/auto/planner.h"
#include "strategies/common/tree_program.h"

namespace motelens::adaptive {

/// What the sink is given before it starts.
struct Briefing {
    AutoSettings settings;
    Prices prices;
    /// As it was planned, for readings that come before the nodes have their copy.
    std::shared_ptr<const Query> query;
    /// Set for a join that the sink may send orders for.
    std::optional<JoinSpace> space;
    /// Set if nodes can be join points.
    std::optional<PlacingRules> placing;
    /// The sides whose calls may be aimed.
    Sides aimed;
    /// Whether frames may be lost even while nothing is broken.
    bool isLossy = false;
    /// In one bulletin, if the motes' memory sets a limit.
    std::optional<std::size_t> mostCalls;
};

/// Starts by collecting, which shows it every reading that can join. It prices the other plans on those, turns to one
/// that is cheaper, and turns back when that stops paying or its sample has grown stale.
class SinkTask final : public Task {
public:
    SinkTask(std::shared_ptr<const Briefing> briefing, const MoteConfig& config);

    void onEpoch(Port& port, TreeProgram& program) override;
    void onReport(Port& port, ByteView survey) override;
    void onBundle(Port& port, TreeProgram& program, const Bundle& bundle, ByteView message) override;
    Sides admit(Port& port, RowView reading, Sides sides) override;
    void onCollected(Port& port, TreeProgram& program) override;
    /// A wave and all that followed from it is over.
    void onTimer(Port& port, TreeProgram& program) override;
    bool busy() const override;
    void describe(std::vector<StateTable>& tables, const MoteConfig&, const PerNode<NodeId>&, Epoch) const override;
    NamedCounts counts() const override;

private:
    /// A stretch of some plan other than collecting.
    struct Spell {
        Candidate plan;
        Epoch from;
        /// When nodes end it by themselves.
        Epoch leaseEnd;
        /// The frames of the orders that began it.
        double price = 0;
        /// How much more than collecting it has cost lately, by the objective.
        double regret = 0;
        /// Frames spent on orders and beyond what it promised, which a fresh look might have saved.
        double doubt = 0;
        /// The hops of readings that were sent only because their nodes are not on its roll.
        double strayHops = 0;
    };

    void start(const Port& port, const TreeProgram& program);
    PlanKind inUse() const { return spell_ ? spell_->plan.kind : PlanKind::Collect; }
    bool isBroken() const { return points_ && points_->isBroken(); }
    Stakes stakes(const MoteConfig& config) const;
    Epochs warmUpOf(PlanKind kind) const;

    Epoch horizon(const Port& port) const;
    Seen seenOn(Sides sides, RowView reading) const;
    void countArrivals();
    void addToSample(Epoch last, Epochs epochs);
    void review(Port& port, TreeProgram& program);
    void considerSurvey(Port& port, TreeProgram& program);
    void change(Port& port, TreeProgram& program, const Hush& hush, PlanKind charged);
    void begin(Port& port, TreeProgram& program, Candidate plan, Epoch from);
    void watch(Port& port, TreeProgram& program, Epochs epochs);
    void renewRolls(Port& port, TreeProgram& program);
    void end(Port& port, TreeProgram& program, const std::string& why);
    void sendOrders(Port& port, TreeProgram& program, Orders orders);
    void publish(Port& port, TreeProgram& program, const Orders& orders);
    void callAgain(Port& port, TreeProgram& program, NodeIndex suspect);
    Cost priceOf(const Orders& orders, const MoteConfig& config) const;

    std::shared_ptr<const Briefing> briefing_;
    /// The nodes' copy, which the program keeps alive.
    const Query* query_ = nullptr;
    CostModel model_;
    Forecast forecast_;

    /// Whose readings have come since they were last counted.
    std::vector<std::pair<NodeId, Sides>> arrivals_;
    /// Of the plan in use, with older waves counting for less.
    Load load_;
    Epoch settled_;
    /// Until it orders one.
    std::optional<LateSurvey> survey_;

    std::vector<Seen> haul_;
    Sample sample_;
    /// The sample has every reading that has come of this epoch and later ones.
    std::optional<Epoch> sampledFrom_;
    Epoch nextReview_;
    Epochs reviewGap_;
    double reviewedAt_ = 0;

    std::optional<Spell> spell_;
    std::uint64_t changes_ = 0;
    /// Spells that have ended, which makes the next slower to come and to be doubted.
    int returns_ = 0;

    /// The spell's is the last. Those of earlier spells serve readings that come late.
    std::vector<Caller> callers_;
    std::optional<Overseer> points_;
    std::optional<Roster> roster_;
};

} // namespace motelens::adaptive
