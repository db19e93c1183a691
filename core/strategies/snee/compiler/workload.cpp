#include "strategies/snee/compiler/workload.h"

#include "strategies/snee/motes/semi_join.h"

namespace motelens::snee {
namespace {

constexpr double sampledReadings = 100'000;
constexpr double sampledPairs = 5'000'000;
constexpr double mostSampledEpochs = 240;

bool readsOnlyBuiltIns(const Expr& test) {
    bool only = true;
    test.forEachColumn([&](const Expr& read) { only &= raw(read.column) < column::builtInCount; });
    return only;
}

} // namespace

PerNode<Sides> sidesByNode(const Plan& plan, const Deployment& deployment) {
    EpochReadings readings;
    deployment.read(deployment.firstEpoch(), {}, readings);
    PerNode<Sides> sides(deployment.topology().size());
    for (const Side side : plan.sides()) {
        std::vector<Expr> lasting = plan.scan(side).selection;
        std::erase_if(lasting, [&](const Expr& test) {
            return !plan.isStatic(test) || (deployment.staticsChange() && !readsOnlyBuiltIns(test));
        });
        const Expr test = Expr::allOf(std::move(lasting));
        for (const NodeIndex node : deployment.topology().nodes.indices()) {
            if (holds(test, readings.constants(node)))
                sides[node].add(Sides::only(side));
        }
    }
    return sides;
}

Workload::Workload(const Plan& plan, const NodeQuery& query, const Deployment& deployment)
    : merges(query.aggregator.has_value()), grouped(merges && !query.aggregator->keys().empty()),
      join(plan.join() ? std::optional(*plan.join()) : std::nullopt), sides(sidesByNode(plan, deployment)),
      passing(sides.size()), meanRecordBytes(static_cast<double>(query.tuples.size())),
      mostRecordBytes(query.tuples.size()) {
    const Topology& topology = deployment.topology();
    const auto sources = static_cast<double>(std::ranges::count_if(sides, [](Sides own) { return !own.none(); }));
    double affordable = std::min(sampledReadings / static_cast<double>(topology.size()), mostSampledEpochs);
    // Where the sink senses, it is where the inputs meet, and nothing that travels has been joined.
    std::optional<SemiJoin> joiner;
    if (join && sides[topology.sink].none()) {
        joiner.emplace(*join);
        affordable = std::min(affordable, std::sqrt(sampledPairs) / std::max(sources, 1.0));
    }
    const Epochs sampled = std::clamp(Epochs(std::llround(affordable)), Epochs(1), deployment.epochs());
    const auto epochs = static_cast<double>(sampled.count());

    const std::vector<ColumnIndex> sensed = plan.sensedColumns();
    EpochReadings readings;
    double passed = 0, joined = 0, records = 0, recordBytes = 0;
    for (Epoch epoch = deployment.firstEpoch(); epoch < deployment.firstEpoch() + sampled; epoch = epoch.next()) {
        deployment.read(epoch, sensed, readings);
        Groups all;
        for (const NodeIndex node : topology.nodes.indices()) {
            const Sides taken = readings[node].empty() ? Sides() : plan.sidesOf(readings[node]);
            if (taken.none())
                continue;
            passing[node] += 1 / epochs;
            ++passed;
            if (joiner)
                joiner->add(readings[node], taken, [&](RowView, Sides) { ++joined; });
            if (merges)
                query.aggregator->add(all, {readings[node].data()});
        }
        for (const auto& [key, group] : all) {
            Bytes record;
            ByteWriter out(record);
            query.partials->write(out, epoch, key, group);
            ++records;
            recordBytes += static_cast<double>(record.size());
            mostRecordBytes = std::max(mostRecordBytes, record.size());
        }
    }
    if (joiner && passed > 0)
        joining = joined / passed;
    if (records > 0) {
        groups = std::max(records / epochs, 1.0);
        meanRecordBytes = recordBytes / records;
    }
}

} // namespace motelens::snee
