#include "run/query_ideas.h"

#include "query/lexer.h"

#include <fmt/format.h>

namespace motelens {
namespace {

Value highValue(const Deployment& deployment, ColumnIndex attribute) {
    constexpr std::int64_t readingsSampled = 20'000;
    const auto nodes = static_cast<std::int64_t>(deployment.topology().size());
    const Epochs stride(
        std::min(deployment.epochs().count() * nodes / readingsSampled + 1, deployment.epochs().count()));
    std::vector<Value> values;
    EpochReadings readings;
    for (Epoch epoch = deployment.firstEpoch(); epoch <= deployment.lastEpoch(); epoch = epoch + stride) {
        deployment.read(epoch, {&attribute, 1}, readings);
        for (const NodeIndex node : deployment.topology().nodes.indices()) {
            if (const RowView reading = readings[node]; !reading.empty() && !isNull(reading[raw(attribute)]))
                values.push_back(reading[raw(attribute)]);
        }
    }
    std::ranges::sort(values);
    return values.empty() ? 0 : values[values.size() * 98 / 100];
}

} // namespace

std::string queryFor(QueryIdea idea, const Deployment& deployment, ColumnIndex attribute) {
    constexpr std::array<std::string_view, queryIdeaTitles.size()> patterns{
        "SELECT id, ts, {0}\nFROM sensors\nWHERE {0} >= {1}",
        "SELECT ts, MIN({0}),\n  AVG({0}), MAX({0})\nFROM sensors",
        "SELECT p.id, p.ts, q.id, q.ts,\n       q.{0}\nFROM sensors p, sensors q\nWHERE p.{0} >= {1}\n"
        "  AND q.{0} > p.{0}\n  AND window(p.ts, q.ts, 10)"};
    return fmt::format(fmt::runtime(patterns.at(raw(idea))), spelled(deployment.schema()[attribute].name),
                       valueText(highValue(deployment, attribute)));
}

} // namespace motelens
