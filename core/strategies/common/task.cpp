#include "strategies/common/task.h"

namespace motelens {
namespace {

enum Flag : std::uint8_t { CarriesSides = 1, Aggregates = 2, TwoWay = 4, FollowsAnother = 8 };
constexpr int flagBits = 4;
/// Frames are full long before this, and a node that fails loses all that it holds.
constexpr Epochs longestHold{1000};
/// Longer messages would save next to nothing more.
constexpr std::size_t longestDenseFrames = 8;

} // namespace

Sides NodeQuery::sidesOf(RowView reading) const {
    Sides passed;
    for (std::size_t index = 0; index < selections.size(); ++index) {
        if (holds(selections[index], reading))
            passed.add(Sides::only(bothSides.at(index)));
    }
    return passed;
}

Sides NodeQuery::sidesOfTuple(Sides told, RowView reading) const {
    return tuples.carriesSides() ? told : selections.size() == 1 ? Sides::only(Side::First) : sidesOf(reading);
}

Sides NodeQuery::readTuple(ByteReader& in, Epoch now, std::span<Value> reading) const {
    return sidesOfTuple(tuples.read(in, now, reading), reading);
}

Sides NodeQuery::readTuple(const Bundle& bundle, std::size_t index, std::span<Value> reading) const {
    return sidesOfTuple(dense->get(bundle, index, reading), reading);
}

void NodeQuery::carryCheaply(const Scenario& scenario, const MoteConfig& config) {
    if (!config.merge)
        return;
    isDense = scenario.planner.uses(Idea::Dense) &&
              (!aggregator || DensePartials::suits(config.schema, *aggregator, config.nodeCount));
    // A long message needs room to be put together again, and is lost with any frame that is not resent.
    spansFrames = isDense && !config.contended && !config.memory && (config.tree.repair || scenario.radio.loss == 0);
    prepareBundles(config);
    hold = scenario.planner.uses(Idea::Hold) ? std::min(scenario.query.deadline + Epochs(1), longestHold) : Epochs(1);
    if (config.contended && !aggregator) {
        // A whole wave may have to queue at one neighbour of the sink.
        const std::size_t bitsAnEpoch = config.nodeCount * (isDense ? dense->recordBits() : 8 * tuples.size());
        const auto buffered =
            config.tree.buffer * static_cast<std::int64_t>(8 * config.payload) / static_cast<std::int64_t>(bitsAnEpoch);
        hold = std::clamp(Epochs(buffered), Epochs(1), hold);
    }
}

void NodeQuery::prepareBundles(const MoteConfig& config) {
    if (isDense && aggregator)
        densePartials.emplace(config.schema, *aggregator, config.nodeCount);
    else if (isDense || introducing != Introducing::Nothing)
        dense.emplace(config.schema, tuples, config.nodeCount);
    denseRoom = spansFrames ? longestDenseFrames * (config.payload - frame::fragmentHeaderBytes) : config.payload;
}

void NodeQuery::write(ByteWriter& out, const MoteConfig& config, std::uint32_t treeDepth) const {
    const Schema& schema = config.schema;
    out.count(treeDepth);
    out.count(tuples.columns().size() << flagBits | (tuples.carriesSides() ? CarriesSides : 0) |
              (aggregator ? Aggregates : 0) | (twoWay ? TwoWay : 0) | (number > 0 ? FollowsAnother : 0));
    if (number > 0) {
        out.byte(number);
        out.integer((from - config.calendar.first).count());
    }
    for (const ColumnIndex index : tuples.columns())
        out.count(raw(index));
    writeExprs(out, selections, schema);
    if (aggregator) {
        writeExprs(out, aggregator->keys(), schema);
        out.count(aggregator->calls().size());
        for (const AggregateCall& call : aggregator->calls()) {
            out.byte(raw(call.function));
            writeExpr(out, call.argument, schema);
        }
    }
    writeOwn(out, schema);
    if (isDense || dense || hold > Epochs(1))
        out.count(static_cast<std::uint64_t>(hold.count() - 1) << 4 | (spansFrames ? 8U : 0U) | raw(introducing) << 1U |
                  (isDense ? 1U : 0U));
    if (hold > Epochs(1))
        out.integer((until - from).count());
}

void NodeQuery::read(ByteReader& in, const MoteConfig& config) {
    const Schema& schema = config.schema;
    const auto treeDepth = static_cast<std::uint32_t>(in.count());
    const std::uint64_t flags = in.count();
    number = (flags & FollowsAnother) != 0 ? in.byte() : 0;
    from = config.calendar.first + Epochs(number > 0 ? in.integer() : 0);
    std::vector<ColumnIndex> columns;
    while (columns.size() < flags >> flagBits)
        columns.push_back(static_cast<ColumnIndex>(in.count()));
    tuples = TupleFormat(schema, std::move(columns), (flags & CarriesSides) != 0);
    twoWay = (flags & TwoWay) != 0;
    selections = readExprs(in, schema);
    if ((flags & Aggregates) != 0) {
        const std::vector<Expr> keys = readExprs(in, schema);
        std::vector<AggregateCall> calls;
        for (const std::uint64_t count = in.count(); calls.size() < count;)
            calls.push_back({AggregateFunction{in.byte()}, readExpr(in, schema)});
        aggregator.emplace(keys, calls, schema);
        partials.emplace(schema, *aggregator);
    }
    readOwn(in, schema);
    const std::uint64_t carriage = in.done() ? 0 : in.count();
    isDense = (carriage & 1) != 0;
    spansFrames = (carriage & 8) != 0;
    introducing = static_cast<Introducing>(carriage >> 1 & 3);
    hold = Epochs(static_cast<std::int64_t>(std::min<std::uint64_t>((carriage >> 4) + 1, longestHold.count())));
    until = from + Epochs(hold > Epochs(1) ? in.integer() : 0);
    prepareBundles(config);
    wave = Wave(config, treeDepth, config.merge || aggregator, twoWay, {hold, from, until});
}

void pushSelections(NodeQuery& query, const Plan& plan) {
    std::vector<ColumnIndex> needed;
    for (const Side side : plan.sides()) {
        query.selections.push_back(plan.selection(side));
        std::ranges::copy(plan.columnsAfterSelection(side), std::back_inserter(needed));
    }
    std::ranges::sort(needed);
    needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
    query.tuples = TupleFormat(plan.schema(), needed, plan.join() != nullptr);
    // The sink must know a reading's sides. It can be told, or work them out from the selections' columns.
    const TupleFormat whole(plan.schema(), plan.columns(), false);
    if (plan.join() && whole.size() <= query.tuples.size())
        query.tuples = whole;
}

} // namespace motelens
