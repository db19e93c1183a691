#include "strategies/tpsj/tpsj.h"

#include "strategies/tpsj/sink_task.h"

#include <fmt/format.h>

namespace motelens {
namespace {

using Kind = tpsj::Bound::Kind;

std::string travels(const tpsj::FilterTerm& term, const ColumnNamer& name) {
    Names parameters;
    for (const Expr& parameter : term.parameters)
        parameters.push_back(describe(parameter, name));
    const std::string values = fmt::format("{}", fmt::join(parameters, ", "));
    switch (term.kind) {
    case Kind::Least:
        return fmt::format("only min({})", values);
    case Kind::Greatest:
        return fmt::format("only max({})", values);
    case Kind::Extremes:
    case Kind::Differs:
        return fmt::format("only min({0}) and max({0})", values);
    default:
        return fmt::format("each distinct {}{}", values, parameters.size() == 1 ? ", as a list or a bitmap" : "");
    }
}

std::string explainSplit(const Plan& plan, const TriggeredJoin& join, const tpsj::Query& query,
                         const MoteConfig& config) {
    const Side probe = other(join.trigger);
    const ColumnNamer name = [&](Side side, ColumnIndex index) {
        return side == Side::First ? "R1." + plan.schema()[index].name : plan.nameOf(probe, index);
    };
    const auto selectList = [&](Side side) {
        Names names{plan.nameOf(side, column::id), plan.nameOf(side, column::ts)};
        for (const ColumnIndex index : plan.columnsAfterSelection(side)) {
            if (index != column::id && index != column::ts)
                names.push_back(plan.nameOf(side, index));
        }
        return fmt::format("{}", fmt::join(names, ", "));
    };
    Names conditions;
    for (const Expr& test : plan.scan(probe).selection)
        conditions.push_back(plan.describe(test));
    for (const Expr& predicate : join.predicates)
        conditions.push_back(
            fmt::format(fmt::runtime(predicate.op == Op::Or ? "({})" : "{}"), describe(predicate, name)));
    const std::string time = plan.nameOf(probe, column::ts);
    conditions.push_back(
        join.window.least == Epochs(1)
            ? fmt::format("window(R1.ts, {}, {})", time, join.window.most.count())
            : fmt::format("{} - R1.ts BETWEEN {} AND {}", time, join.window.least.count(), join.window.most.count()));

    std::string text = fmt::format("Q1*  SELECT {} INTO R1\n     FROM {} {}\n     WHERE {}\n", selectList(join.trigger),
                                   plan.scan(join.trigger).table, plan.scan(join.trigger).alias,
                                   plan.describe(plan.selection(join.trigger)));
    text += fmt::format("Q2*  SELECT {}\n     FROM R1, {} {}\n     WHERE {}\n", selectList(probe),
                        plan.scan(probe).table, plan.scan(probe).alias, fmt::join(conditions, "\n       AND "));
    for (const tpsj::FilterTerm& term : query.terms.terms())
        text += fmt::format("Of R1, Q2* carries {}.\n", travels(term, name));
    return text + fmt::format("Each node keeps a Reading table of {} epochs. The sink joins R1 with what comes back.\n",
                              query.tableLength(config, Epochs(0)).count());
}

std::variant<NetworkPlan, std::string> planTpsj(const Scenario& scenario, const Plan& plan, const MoteConfig& config) {
    const auto found = TriggeredJoin::of(plan);
    if (const auto* reason = std::get_if<std::string>(&found))
        return *reason;
    const auto& join = std::get<TriggeredJoin>(found);
    auto query = std::make_shared<tpsj::Query>();
    query->prepare(plan, join, scenario.tpsj);
    query->terms = tpsj::FilterTerms(join.predicates);

    // At worst every epoch injects a query, which a node keeps while its Reading table could need it.
    constexpr std::size_t windowBytes = 4;
    const Epochs kept = query->once ? Epochs(1) : query->tableLength(config, Epochs(0)) + join.window.reach() * 2;
    const std::size_t filters = static_cast<std::size_t>(kept.count()) *
                                (windowBytes + query->terms.largestFilter(config.nodeCount, plan.schema()));
    return NetworkPlan{query,
                       tpsj::SinkTask(query, scenario.tpsj.rules),
                       query->readingTableBytes(config) + filters,
                       explainSplit(plan, join, *query, config),
                       "Phase one",
                       true};
}

} // namespace

Strategy tpsjStrategy() {
    return {"tpsj", "Selected readings become filters that the sink sends back down", planTpsj, blank<tpsj::Query>};
}

} // namespace motelens
