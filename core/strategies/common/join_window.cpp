#include "strategies/common/join_window.h"

#include <utility>

namespace motelens {
namespace {

bool joins(const JoinWindow::Context& context, RowView first, RowView second) {
    const Epochs apart = epochOf(second) - epochOf(first);
    const RowPair pair{first.data(), second.data()};
    return apart >= context.window.least && apart <= context.window.most && holds(*context.tests[0], pair) &&
           holds(*context.tests[1], pair);
}

} // namespace

void JoinWindow::Store::add(RowView reading, const Kept& facts) {
    kept.push_back(facts);
    rows.insert(rows.end(), reading.begin(), reading.end());
}

RowView JoinWindow::Store::rowOf(const Kept& facts) const {
    const std::size_t width = rows.size() / kept.size();
    return RowView(rows).subspan(static_cast<std::size_t>(&facts - kept.data()) * width, width);
}

void JoinWindow::Store::forgetBefore(Epoch epoch) {
    const auto first = std::ranges::find_if(kept, [epoch](const Kept& facts) { return facts.epoch >= epoch; });
    rows.erase(rows.begin(), first == kept.end() ? rows.end() : rows.begin() + (rowOf(*first).data() - rows.data()));
    kept.erase(kept.begin(), first);
}

bool JoinWindow::probe(const Context& context, Store& store, RowView reading, const Kept& facts) {
    const Epochs reach = context.window.reach();
    bool found = false;
    for (Kept& other : store.kept) {
        if (other.epoch < facts.epoch - reach || other.epoch > facts.epoch + reach ||
            (other.isSent && (found || facts.isSent)))
            continue;
        const RowView row = store.rowOf(other);
        if ((facts.sides.has(Side::First) && other.sides.has(Side::Second) && joins(context, reading, row)) ||
            (facts.sides.has(Side::Second) && other.sides.has(Side::First) && joins(context, row, reading))) {
            found = true;
            if (!std::exchange(other.isSent, true))
                context.program.submit(context.port, row, other.sides);
        }
    }
    return found;
}

void JoinWindow::add(const Context& context, Store& into, Store& across, RowView reading, const Kept& given,
                     bool joinsWithin) {
    into.add(reading, given);
    const bool hasPartnerWithin = joinsWithin && probe(context, into, reading, given);
    Kept& facts = into.kept.back();
    if ((probe(context, across, reading, facts) || hasPartnerWithin) && !std::exchange(facts.isSent, true))
        context.program.submit(context.port, reading, given.sides);
}

void JoinWindow::addOwn(const Context& context, RowView reading, Sides sides, bool isSent, bool joinsInPlace) {
    add(context, own_, received_, reading, {epochOf(reading), sides, isSent}, joinsInPlace);
}

void JoinWindow::addReceived(const Context& context, RowView reading, Sides sides, bool isSent) {
    add(context, received_, own_, reading, {epochOf(reading), sides, isSent}, context.joinsReceived);
}

void JoinWindow::ship(const Context& context, Sides sides) {
    for (Kept& facts : own_.kept) {
        if ((facts.sides.bits & sides.bits) != 0 && !std::exchange(facts.isSent, true))
            context.program.submit(context.port, own_.rowOf(facts), facts.sides);
    }
}

void JoinWindow::expire(const Context& context) {
    const Epoch oldest = context.port.epoch() - context.retention;
    own_.forgetBefore(oldest);
    // A node's own readings are never late, so what waits only for them need not outlast the window.
    received_.forgetBefore(context.joinsReceived ? oldest : context.port.epoch() - context.window.reach());
}

StateTable JoinWindow::describe() const {
    StateTable table{"Join window", {"readings", "kept", "sent to the sink"}};
    for (const auto& [name, store] : {std::pair("own", &own_), {"received", &received_}})
        table.rows.push_back({name, std::to_string(store->kept.size()),
                              std::to_string(std::ranges::count(store->kept, true, &Kept::isSent))});
    return table;
}

} // namespace motelens
