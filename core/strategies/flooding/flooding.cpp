#include "strategies/flooding/flooding.h"

#include "strategies/common/reading_table.h"
#include "strategies/common/tree_program.h"
#include "strategies/common/trigger_store.h"

#include <fmt/format.h>

namespace motelens {
namespace {

struct FloodingQuery final : MatchingQuery {
    Polymorphic<Task> makeTask(const MoteConfig& config) const override;
};

class FloodingTask final : public Task {
public:
    FloodingTask(const FloodingQuery& query, const MoteConfig& config)
        : query_(&query), readings_(query, config), row_(config.schema.columns.size(), null) {}

    void onEpoch(Port& port, TreeProgram&) override { triggers_.forgetBefore(oldestKept(port)); }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Epoch epoch = epochOf(reading);
        const Sides sides = query_->sidesOf(reading);
        const bool triggers = sides.has(query_->trigger) && !(query_->once && firstTrigger_ && *firstTrigger_ < epoch);
        const bool matches = !triggers && sides.has(other(query_->trigger)) && triggers_.matchesAny(*query_, reading);
        readings_.store(*query_, reading, sides, triggers || matches);
        if ((triggers || matches) && port.observedInDetail())
            port.report(event::Decision{port.self(), event::Decision::Kind::Reading,
                                        fmt::format("The reading of {} {}.", port.nameOf(port.self()),
                                                    triggers ? "passes the selection, so it is flooded to every node"
                                                             : "matches a flooded one, so it goes to the sink")});
        if (triggers)
            learn(port, program, reading, sides);
        else if (matches)
            program.submit(port, reading, sides);
    }

    void onMessage(Port& port, TreeProgram& program, const Incoming& message) override {
        for (ByteReader in(message.payload); !in.done();) {
            ByteReader tuple(in.take(query_->tuples.size()));
            const auto [epoch, origin] = query_->tuples.identify(tuple.rest(), port.epoch());
            if (epoch < oldestKept(port) || triggers_.has(epoch, origin))
                continue;
            const Sides sides = query_->readTuple(tuple, port.epoch(), row_);
            learn(port, program, row_, sides);
        }
    }

    void onTimer(Port& port, TreeProgram&) override {
        Packer packer(port.config(), [&](ByteView message) {
            const Envelope envelope{everyone, MessageKind::Flood, Traffic::Data, 0, false, true, query_->number};
            if (!port.send(envelope, message))
                port.countDrop(DropCause::QueueFull, envelope, message);
        });
        packer.addEach(outgoing_, query_->tuples.size());
        packer.finish();
        outgoing_.clear();
    }

    std::size_t memory() const override {
        return readings_.memory() + triggers_.size() * query_->tuples.size() + outgoing_.size();
    }
    bool busy() const override { return !outgoing_.empty(); }

    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                  Epoch) const override {
        tables.push_back(triggers_.describe("Flooded readings"));
        tables.push_back(readings_.describe(*query_, config.schema));
    }

private:
    Epoch oldestKept(const Port& port) const { return port.epoch() - query_->memorySpan(query_->wave.lag()); }

    void learn(Port& port, TreeProgram& program, RowView trigger, Sides sides) {
        const Epoch epoch = epochOf(trigger);
        firstTrigger_ = std::min(firstTrigger_.value_or(epoch), epoch);
        triggers_.add(*query_, trigger);
        if (outgoing_.empty()) {
            const double turns = port.config().contended ? 1 + 4 * port.random().unit() : 1;
            port.setTimer(Timer::Task, port.now() + scaled(query_->wave.gather(), turns));
        }
        ByteWriter out(outgoing_);
        query_->tuples.write(out, trigger, sides);
        if (program.isSink())
            program.submit(port, trigger, sides);
        readings_.sendMatches(port, program, *query_, epoch + query_->window.least, epoch + query_->window.most,
                              [&](RowView own, Sides) {
                                  return holds(query_->match, RowPair{trigger.data(), own.data()});
                              });
    }

    /// Kept alive by the program that runs this task.
    const FloodingQuery* query_;
    ReadingTable readings_;
    TriggerStore triggers_;
    std::optional<Epoch> firstTrigger_;
    Bytes outgoing_;
    std::vector<Value> row_;
};

Polymorphic<Task> FloodingQuery::makeTask(const MoteConfig& config) const {
    return FloodingTask(*this, config);
}

std::variant<NetworkPlan, std::string> planFlooding(const Scenario& scenario, const Plan& plan,
                                                    const MoteConfig& config) {
    const auto found = TriggeredJoin::of(plan);
    if (const auto* reason = std::get_if<std::string>(&found))
        return *reason;
    const auto& join = std::get<TriggeredJoin>(found);
    auto query = std::make_shared<FloodingQuery>();
    query->prepare(plan, join, scenario.tpsj);
    query->setMatch(Expr::allOf(join.predicates));
    const auto triggersKept = config.nodeCount * static_cast<std::size_t>(query->memorySpan(Epochs(1)).count());
    return NetworkPlan{query, TriggerGate(join.trigger, query->once),
                       query->readingTableBytes(config) + triggersKept * query->tuples.size(),
                       fmt::format("Readings with {} are flooded to every node. A node sends the sink each of its own\n"
                                   "readings that matches one, once.\n",
                                   plan.describe(plan.selection(join.trigger)))};
}

} // namespace

Strategy floodingStrategy() {
    return {"flooding", "Selected readings go to every node, which sends back its matches", planFlooding,
            blank<FloodingQuery>};
}

} // namespace motelens
