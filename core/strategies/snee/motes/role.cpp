#include "strategies/snee/motes/role.h"

#include "strategies/snee/motes/messages.h"

#include <fmt/format.h>

namespace motelens::snee {
namespace {

/// The two lowest bits are the sides.
enum Flag : std::uint8_t { Confluence = 4, Listens = 8, Watches = 16, Joins = 32, Ends = 64 };

void writeSlot(ByteWriter& out, Slot slot) {
    out.count(static_cast<std::uint64_t>(slot.start.count()));
    out.count(static_cast<std::uint64_t>(slot.length.count()));
}

Slot readSlot(ByteReader& in) {
    const Duration start(in.count());
    return {start, Duration(in.count())};
}

} // namespace

std::string fragmentName(std::size_t index) {
    return fmt::format("F{}", index + 1);
}

Names Role::fragments() const {
    Names names;
    if (depth == 0)
        names.push_back(fragmentName(0));
    if (confluence)
        names.push_back(fragmentName(1));
    const std::size_t firstLeaf = query->aggregator || query->selections.size() > 1 ? 2 : 1;
    for (const Side side : bothSides) {
        if (sides.has(side))
            names.push_back(fragmentName(firstLeaf + raw(side)));
    }
    return names;
}

void Role::write(ByteWriter& out, const MoteConfig& config) const {
    out.count(serial);
    out.integer((from - config.calendar.first).count());
    writeNodes(out, members);
    if (members.empty())
        return;
    out.byte(sides.bits | (confluence ? Confluence : 0) | (listensThroughSlots ? Listens : 0) |
             (watchesEveryChild ? Watches : 0) | (join ? Joins : 0) | (until ? Ends : 0));
    if (until)
        out.integer((*until - from).count());
    out.integer(cycle.count());
    out.count(raw(parent));
    out.count(depth);
    writeSlot(out, slot);
    out.count(children.size());
    for (const Child& child : children) {
        writeNodes(out, child.members);
        writeSlot(out, child.slot);
    }
    if (join) {
        out.integer(join->window.least.count());
        out.integer(join->window.most.count());
        writeExprs(out, join->predicates, config.schema);
    }
    query->write(out, config, 0);
}

Role Role::read(ByteReader& in, const MoteConfig& config) {
    Role role{static_cast<std::uint32_t>(in.count()), config.calendar.first + Epochs(in.integer())};
    role.members = readNodes(in);
    if (role.members.empty())
        return role;
    const std::uint8_t flags = in.byte();
    role.sides = {static_cast<std::uint8_t>(flags % Confluence)};
    role.confluence = (flags & Confluence) != 0;
    role.listensThroughSlots = (flags & Listens) != 0;
    role.watchesEveryChild = (flags & Watches) != 0;
    if ((flags & Ends) != 0)
        role.until = role.from + Epochs(in.integer());
    role.cycle = Epochs(in.integer());
    role.parent = readNode(in);
    role.depth = static_cast<std::uint32_t>(in.count());
    role.slot = readSlot(in);
    for (const std::uint64_t count = in.count(); role.children.size() < count;)
        role.children.push_back({readNodes(in), readSlot(in)});
    if ((flags & Joins) != 0)
        role.join = Join{{Epochs(in.integer()), Epochs(in.integer())}, readExprs(in, config.schema)};
    const auto query = std::make_shared<AgendaQuery>();
    query->read(in, config);
    role.query = query;
    return role;
}

} // namespace motelens::snee
