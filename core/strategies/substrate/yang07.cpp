#include "strategies/common/reading_table.h"
#include "strategies/common/tree_program.h"
#include "strategies/common/trigger_store.h"
#include "strategies/substrate/substrate.h"

#include <fmt/format.h>

#include <utility>

namespace motelens {
namespace {

struct SnapshotQuery final : MatchingQuery {
    /// What the nodes need of a reading of R.
    TupleFormat snapshot;

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;

    std::string describeBulletin(ByteView bulletin, const MoteConfig&) const override {
        return fmt::format("a snapshot of R, with {} of its readings", bulletin.size() / snapshot.size());
    }

    void setSnapshot(const Schema& schema) { snapshot = TupleFormat(schema, triggerColumns, false); }

private:
    void readOwn(ByteReader& in, const Schema& schema) override {
        MatchingQuery::readOwn(in, schema);
        setSnapshot(schema);
    }
};

class SnapshotNode final : public Task {
public:
    SnapshotNode(const SnapshotQuery& query, const MoteConfig& config) : query_(&query), readings_(query, config) {}

    void onStart(Port& port, TreeProgram& program) override {
        program.tree().congestion().detours = port.config().substrate.detours;
        program.tree().congestion().multipath = port.config().substrate.multipath;
    }

    void onEpoch(Port& port, TreeProgram&) override { snapshots_.forgetBefore(port.epoch() - query_->window.most); }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Sides sides = query_->sidesOf(reading);
        const bool send = sides.has(query_->trigger) || (!sides.none() && snapshots_.matchesAny(*query_, reading));
        readings_.store(*query_, reading, sides, send);
        if (send)
            program.submit(port, reading, sides);
    }

    Epoch onBulletin(Port& port, TreeProgram& program, ByteView bulletin) override {
        std::vector<Value> row(port.config().schema.columns.size(), null);
        for (ByteReader in(bulletin); !in.done();) {
            query_->snapshot.read(in, port.epoch(), row);
            const Epoch epoch = epochOf(row);
            if (epoch + query_->window.most >= port.epoch())
                snapshots_.add(*query_, row);
            readings_.sendMatches(port, program, *query_, epoch + query_->window.least, epoch + query_->window.most,
                                  [&](RowView own, Sides) {
                                      return holds(query_->match, RowPair{row.data(), own.data()});
                                  });
        }
        return port.epoch() + readings_.length();
    }

    std::size_t memory() const override { return readings_.memory() + snapshots_.size() * query_->snapshot.size(); }

    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                  Epoch) const override {
        tables.push_back(snapshots_.describe("Snapshots of R"));
        tables.push_back(readings_.describe(*query_, config.schema));
    }

private:
    /// Kept alive by the program that runs this task.
    const SnapshotQuery* query_;
    ReadingTable readings_;
    TriggerStore snapshots_;
};

class SnapshotSink final : public Task {
public:
    explicit SnapshotSink(std::shared_ptr<const SnapshotQuery> query) : query_(std::move(query)) {}

    Sides admit(Port&, RowView reading, Sides sides) override {
        if (ByteWriter out(snapshot_); sides.has(query_->trigger))
            query_->snapshot.write(out, reading, {});
        return sides;
    }

    void onCollected(Port& port, TreeProgram& program) override {
        if (snapshot_.empty())
            return;
        const std::size_t size = query_->snapshot.size();
        if (port.observed())
            port.report(event::PhaseBegan{"Snapshot",
                                          fmt::format("The sink floods the {} readings of R that it has down the tree.",
                                                      snapshot_.size() / size)});
        program.publish(port, std::exchange(snapshot_, {}));
    }

    bool busy() const override { return !snapshot_.empty(); }

private:
    std::shared_ptr<const SnapshotQuery> query_;
    Bytes snapshot_;
};

Polymorphic<Task> SnapshotQuery::makeTask(const MoteConfig& config) const {
    return SnapshotNode(*this, config);
}

std::variant<NetworkPlan, std::string> planYang07(const Scenario& scenario, const Plan& plan,
                                                  const MoteConfig& config) {
    if (!plan.join() || plan.join()->window.empty())
        return plan.join() ? "the join's window is empty" : "the query has no join";
    // R is the side that TPSJ would trigger on, or else any that has a selection.
    const auto triggered = TriggeredJoin::of(plan);
    const bool onlySecondSelects =
        plan.scan(Side::First).selection.empty() && !plan.scan(Side::Second).selection.empty();
    const auto* usual = std::get_if<TriggeredJoin>(&triggered);
    const TriggeredJoin join =
        usual ? *usual : TriggeredJoin::triggeredBy(*plan.join(), onlySecondSelects ? Side::Second : Side::First);
    auto query = std::make_shared<SnapshotQuery>();
    query->prepare(plan, join, {.table = scenario.tpsj.table});
    query->setMatch(Expr::allOf(join.predicates));
    query->setSnapshot(plan.schema());
    const auto kept = config.nodeCount * static_cast<std::size_t>(std::max(join.window.most, Epochs(0)).count() + 1);
    return NetworkPlan{.query = query,
                       .sinkTask = SnapshotSink(query),
                       .tableBytes = query->readingTableBytes(config) + kept * query->snapshot.size(),
                       .description =
                           fmt::format("R is {}. Its readings go to the sink, which floods each epoch's down the tree. "
                                       "A node\nsends the sink each of its own readings that matches one, once.\n",
                                       plan.scan(join.trigger).alias),
                       .waveName = "Computation",
                       .spreadName = "Dissemination"};
}

} // namespace

Strategy yang07Strategy() {
    return {"yang07", "One side goes to the sink, which floods it back to the other", planYang07, blank<SnapshotQuery>};
}

} // namespace motelens
