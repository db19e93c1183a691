#include "strategies/shipping/shipping.h"

#include "strategies/common/tree_program.h"

namespace motelens {
namespace {

class ShippingTask final : public Task {
public:
    void onReading(Port& port, TreeProgram& program, RowView reading) override {
        const Sides sides = program.query().sidesOf(reading);
        if (!sides.none() || program.query().selections.empty())
            program.submit(port, reading, sides);
    }
};

struct ShippingQuery final : NodeQuery {
    Polymorphic<Task> makeTask(const MoteConfig&) const override { return ShippingTask(); }
};

std::variant<NetworkPlan, std::string> planCentralized(const Scenario&, const Plan& plan, const MoteConfig&) {
    auto query = std::make_shared<ShippingQuery>();
    query->tuples = TupleFormat(plan.schema(), plan.columns(), false);
    return NetworkPlan{.query = query,
                       .description = "Every reading goes to the sink, which evaluates the whole query.\n"};
}

std::variant<NetworkPlan, std::string> planNaive(const Scenario&, const Plan& plan, const MoteConfig&) {
    auto query = std::make_shared<ShippingQuery>();
    return NetworkPlan{.query = query, .description = pushDown(*query, plan)};
}

} // namespace

std::string pushDown(NodeQuery& query, const Plan& plan) {
    pushSelections(query, plan);
    if (!plan.aggregate() || plan.join())
        return "Nodes apply the selection and send what passes. The sink does the rest.\n";
    query.tuples = TupleFormat(plan.schema(), {}, false);
    query.aggregator.emplace(plan.aggregate()->keys, plan.aggregate()->calls, plan.schema());
    query.partials.emplace(plan.schema(), *query.aggregator);
    return "Nodes apply the selection, and merge partial aggregates on the way up.\n";
}

Strategy centralizedStrategy() {
    return {"centralized", "Every reading goes to the sink", planCentralized, blank<ShippingQuery>};
}

Strategy naiveStrategy() {
    return {"naive", "Selections and partial aggregates run in the network", planNaive, blank<ShippingQuery>};
}

} // namespace motelens
