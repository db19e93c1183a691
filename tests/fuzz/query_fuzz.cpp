#include "net/codec.h"
#include "query/answer.h"
#include "query/timing.h"
#include "site.h"

namespace motelens::fuzz {
namespace {

/// A selection must reach the nodes as it was planned.
void send(const Expr& selection, const Schema& schema) {
    Bytes bytes;
    ByteWriter out(bytes);
    writeExpr(out, selection, schema);
    ByteReader in(bytes);
    require(readExpr(in, schema) == selection && in.done());
}

/// The rows that are counted must be those that are listed.
void answer(const std::shared_ptr<const Plan>& plan) {
    Answer answer(plan, true);
    EpochReadings readings;
    for (Epoch epoch(0); epoch < Epoch(3); epoch = epoch.next()) {
        site().read(epoch, plan->sensedColumns(), readings);
        for (const NodeIndex node : site().topology().nodes.indices())
            answer.add(readings[node], plan->sidesOf(readings[node]), {});
        if (plan->closesEpochs())
            answer.close(epoch, {});
    }
    std::uint64_t listed = 0;
    answer.forEachRow(0, answer.rowCount(), [&](RowView row, auto) {
        require(row.size() == plan->project().names.size());
        ++listed;
    });
    require(listed == answer.rowCount());
}

void query(std::string_view text) {
    samplingOf(text, Seconds(1));
    try {
        const auto plan = compile(text, site().schema());
        plan->describe();
        for (const Side side : plan->sides())
            send(plan->selection(side), plan->schema());
        answer(plan);
    } catch (const QueryError& error) {
        require(error.span().begin <= error.span().end && error.span().end <= text.size());
    } catch (const InputError&) {
        return;
    }
}

} // namespace
} // namespace motelens::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    motelens::fuzz::query(std::string(data, data + size));
    return 0;
}
