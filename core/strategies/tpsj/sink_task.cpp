#include "strategies/tpsj/sink_task.h"

#include "strategies/common/tree_program.h"

#include <fmt/format.h>

namespace motelens::tpsj {
namespace {

using State = event::WindowChanged::State;

/// The paper numbers its rules by the join's operator.
struct RuleNames {
    const char* replace;
    const char* delay;
    const char* same;
    const char* hide;
};

RuleNames ruleNames(const Filter& filter) {
    switch (filter.bounds.size() == 1 ? filter.bounds[0].kind() : Bound::Kind::Members) {
    case Bound::Kind::Least:
    case Bound::Kind::Greatest:
        return {"B5", "B5", "B5c", "C3"};
    case Bound::Kind::Equals:
        return {"B1", "B2", "B3", "C1"};
    case Bound::Kind::Differs:
        return {"B2", "B1", "B3", "C2"};
    default:
        return {"B", "B", "B3", "C"};
    }
}

State stateAfter(Change::Kind kind) {
    constexpr std::array states{State::Active, State::Delayed, State::Hidden, State::Stopped};
    return states.at(static_cast<std::size_t>(kind));
}

} // namespace

SinkTask::SinkTask(std::shared_ptr<const Query> query, TpsjRules rules)
    : TriggerGate(query->trigger, query->once), query_(std::move(query)), rules_(rules),
      scheduler_(rules, query_->window) {}

Sides SinkTask::admit(Port& port, RowView reading, Sides sides) {
    sides = TriggerGate::admit(port, reading, sides);
    if (sides.has(trigger()))
        triggers_[epochOf(reading)].emplace_back(reading.begin(), reading.end());
    return sides;
}

void SinkTask::onEpoch(Port& port, TreeProgram& program) {
    scheduler_.forgetBefore(port.epoch() - query_->tableLength(port.config(), program.query().wave.lag()));
    if (port.sensing())
        carryOut(port, program, scheduler_.advance(port.epoch()));
}

void SinkTask::onCollected(Port& port, TreeProgram& program) {
    while (!triggers_.empty() && program.query().wave.end(triggers_.begin()->first) <= port.now()) {
        const auto table = triggers_.extract(triggers_.begin());
        auto filter = query_->terms.filterFor(table.mapped());
        if (!filter)
            continue;
        if (const std::size_t count = table.mapped().size(); port.observed()) {
            const std::string text =
                fmt::format("R1 holds {} reading{} of epoch {}, so the sink forms q{} (rule A).", count,
                            count == 1 ? "" : "s", table.key().number(), scheduler_.triggeredCount() + 1);
            port.report(event::PhaseBegan{"Phase two", text});
            port.report(event::Decision{port.self(), event::Decision::Kind::Trigger, text});
        }
        carryOut(port, program, scheduler_.trigger(port.epoch(), table.key(), std::move(*filter)));
    }
}

std::string SinkTask::sentence(const std::vector<Change>& changes, const Port& port) const {
    std::vector<std::string> clauses;
    const auto named = [&](const WindowQuery& query) {
        return fmt::format("q{} ({}, until {})", query.number,
                           query_->terms.describe(query.filter, port.config().schema), query.to.number());
    };
    for (const Change& change : changes) {
        const WindowQuery& query = change.query;
        const RuleNames rules = ruleNames(query.filter);
        const std::string cover = change.by != 0 ? fmt::format("q{} covers", change.by) : "the others together cover";
        const auto rule = [&](const char* name) {
            return change.by != 0 ? fmt::format("rule {}", name) : "union improvement";
        };
        if (change.kind == Change::Kind::Stopped)
            clauses.push_back(fmt::format("it replaces q{} (rule {})", query.number, rules.replace));
        else if (change.kind == Change::Kind::Hidden)
            clauses.push_back(
                fmt::format("q{} is hidden, as {} the rest of it ({})", query.number, cover, rule(rules.hide)));
        else if (change.kind == Change::Kind::Delayed && change.by == 0 && query.start == query.from)
            clauses.push_back(fmt::format("{} waits for its window to open at {}", named(query), query.start.number()));
        else if (change.kind == Change::Kind::Delayed)
            clauses.push_back(fmt::format("{} is delayed to {}, as {} it till then ({})", named(query),
                                          query.start.number(), cover, rule(change.same ? rules.same : rules.delay)));
        else if (query.trigger < port.epoch() && query.from == port.epoch() && rules_ != TpsjRules::Naive)
            clauses.push_back(named(query) + " is injected, as its delay is over (rule B)");
        else
            clauses.push_back(named(query) + " is injected");
    }
    return fmt::format("{}.", fmt::join(clauses, "; "));
}

void SinkTask::carryOut(Port& port, TreeProgram& program, const std::vector<Change>& changes) {
    if (port.observed() && !changes.empty()) {
        for (const auto& [kind, query, by, same] : changes)
            port.report(event::WindowChanged{query.number, stateAfter(kind), query.trigger, query.start, query.to,
                                             query_->terms.describe(query.filter, port.config().schema)});
        const bool injects = std::ranges::count(changes, Change::Kind::Injected, &Change::kind) > 0;
        port.report(event::Decision{port.self(),
                                    injects ? event::Decision::Kind::Injection : event::Decision::Kind::Deferral,
                                    sentence(changes, port)});
    }
    for (const Change& change : changes) {
        if (const WindowQuery& query = change.query; change.kind == Change::Kind::Injected)
            program.publish(port, Injection{query.from, query.to, query.filter}.encode(query_->terms, port.config()));
    }
}

void SinkTask::describe(std::vector<StateTable>& tables, const MoteConfig& config, const PerNode<NodeId>&,
                        Epoch now) const {
    StateTable& table = tables.emplace_back(StateTable{"Phase-two queries", {"query", "sends", "epochs", "state"}});
    for (const auto& [queries, state] :
         {std::pair(&scheduler_.injected(), "active"), {&scheduler_.delayed(), "delayed"}}) {
        for (const WindowQuery& query : *queries) {
            if (query.to >= now)
                table.rows.push_back({fmt::format("q{}", query.number),
                                      query_->terms.describe(query.filter, config.schema),
                                      fmt::format("{} to {}", query.start.number(), query.to.number()), state});
        }
    }
}

NamedCounts SinkTask::counts() const {
    return {{"tpsj.triggered", scheduler_.triggeredCount()}, {"tpsj.injected", scheduler_.injectedCount()}};
}

} // namespace motelens::tpsj
