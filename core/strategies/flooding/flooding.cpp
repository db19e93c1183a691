#include "strategies/flooding/flooding.h"

#include "strategies/common/reading_table.h"
#include "strategies/common/tree_program.h"

#include <fmt/format.h>

namespace motelens {
namespace {

struct FloodingQuery final : TriggeredQuery {
    Expr match;
    /// The columns of a trigger that `match` reads, and the same test on rows that hold only those.
    std::vector<ColumnIndex> triggerColumns;
    Expr matchStored;

    Polymorphic<Task> makeTask(const MoteConfig& config) const override;

    /// How long a trigger is kept: for its window, and to recognise copies that are still spreading.
    Epochs memorySpan(Epochs lag) const { return std::max(window.most, Epochs(0)) + lag + Epochs(2); }

private:
    void writeOwn(ByteWriter& out, const Schema& schema) const override {
        TriggeredQuery::writeOwn(out, schema);
        writeExpr(out, match, schema);
    }

    void readOwn(ByteReader& in, const Schema& schema) override {
        TriggeredQuery::readOwn(in, schema);
        match = readExpr(in, schema);
        triggerColumns = {column::id};
        matchStored = match.withColumns([this](Expr& read) {
            if (read.side != Side::First)
                return;
            if (std::ranges::count(triggerColumns, read.column) == 0)
                triggerColumns.push_back(read.column);
            read.column =
                static_cast<ColumnIndex>(std::ranges::find(triggerColumns, read.column) - triggerColumns.begin());
        });
    }
};

class FloodingTask final : public Task {
public:
    FloodingTask(const FloodingQuery& query, const MoteConfig& config)
        : query_(&query), readings_(query, config), row_(config.schema.columns.size(), null) {}

    void onEpoch(Port& port, TreeProgram&) override {
        while (!triggers_.empty() && triggers_.begin()->first < oldestKept(port)) {
            triggerCount_ -= triggers_.begin()->second.ids.size();
            triggers_.erase(triggers_.begin());
        }
    }

    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Epoch epoch = epochOf(reading);
        const Sides sides = query_->sidesOf(reading);
        const bool triggers = sides.has(query_->trigger) && !(query_->once && firstTrigger_ && *firstTrigger_ < epoch);
        const bool matches = !triggers && sides.has(other(query_->trigger)) && matchesAny(reading);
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
            const auto known = triggers_.find(epoch);
            if (epoch < oldestKept(port) ||
                (known != triggers_.end() && std::ranges::binary_search(known->second.ids, origin)))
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
        return readings_.memory() + triggerCount_ * query_->tuples.size() + outgoing_.size();
    }
    bool busy() const override { return !outgoing_.empty(); }

    void describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                  Epoch) const override {
        StateTable& table = tables.emplace_back(StateTable{"Flooded readings", {"epoch", "readings"}});
        for (const auto& [epoch, triggers] : triggers_)
            table.rows.push_back({std::to_string(epoch.number()), std::to_string(triggers.ids.size())});
        tables.push_back(readings_.describe(*query_, config.schema));
    }

private:
    struct Triggers {
        std::vector<NodeId> ids;
        std::vector<Value> rows;
    };

    Epoch oldestKept(const Port& port) const { return port.epoch() - query_->memorySpan(query_->wave.lag()); }

    bool matchesAny(RowView reading) const {
        const TimeWindow window = query_->window.reversed();
        const std::size_t stride = query_->triggerColumns.size();
        for (auto place = triggers_.lower_bound(epochOf(reading) + window.least);
             place != triggers_.end() && place->first <= epochOf(reading) + window.most; ++place) {
            const std::vector<Value>& rows = place->second.rows;
            for (std::size_t start = 0; start < rows.size(); start += stride) {
                if (holds(query_->matchStored, RowPair{&rows[start], reading.data()}))
                    return true;
            }
        }
        return false;
    }

    void learn(Port& port, TreeProgram& program, RowView trigger, Sides sides) {
        const Epoch epoch = epochOf(trigger);
        firstTrigger_ = std::min(firstTrigger_.value_or(epoch), epoch);
        Triggers& known = triggers_[epoch];
        known.ids.insert(std::ranges::upper_bound(known.ids, nodeOf(trigger)), nodeOf(trigger));
        for (const ColumnIndex index : query_->triggerColumns)
            known.rows.push_back(trigger[raw(index)]);
        ++triggerCount_;

        if (outgoing_.empty()) {
            const double turns = port.config().contended ? 1 + 4 * port.random().unit() : 1;
            port.setTimer(Timer::Task, port.now() + scaled(query_->wave.gather(), turns));
        }
        ByteWriter out(outgoing_);
        query_->tuples.write(out, trigger, sides);
        if (program.isSink())
            program.submit(port, trigger, sides);
        readings_.sendMatches(port, program, *query_, epoch + query_->window.least, epoch + query_->window.most,
                              [&](RowView own) {
                                  return holds(query_->match, RowPair{trigger.data(), own.data()});
                              });
    }

    /// Kept alive by the program that runs this task.
    const FloodingQuery* query_;
    ReadingTable readings_;
    std::map<Epoch, Triggers> triggers_;
    std::size_t triggerCount_ = 0;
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
    query->match = Expr::allOf(join.predicates);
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
