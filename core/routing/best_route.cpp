#include "routing/best_route.h"

namespace motelens {
namespace {

constexpr int treeBits = 5;

void writeId(ByteWriter& out, SearchId id) {
    writeNode(out, id.initiator);
    out.byte(id.serial);
}

SearchId readId(ByteReader& in) {
    return {readNode(in), in.byte()};
}

} // namespace

Bytes Search::encode() const {
    Bytes bytes;
    bytes.reserve(wanted.size() + trail.size() + 4 * recipients.size() + 8);
    ByteWriter out(bytes);
    writeId(out, id);
    out.count(sending * 2U + (narrow ? 1 : 0));
    for (const Lead& lead : recipients) {
        writeNode(out, lead.node);
        out.byte(static_cast<std::uint8_t>(lead.climbs.bits | (&lead == &recipients.back() ? 0 : 1 << treeBits)));
    }
    out.count(wanted.size());
    out.append(wanted);
    out.append(trail);
    return bytes;
}

Search Search::decode(ByteView bytes) {
    ByteReader in(bytes);
    Search search{readId(in)};
    const std::uint64_t code = in.count();
    search.narrow = code % 2 == 1;
    search.sending = static_cast<std::uint8_t>(code / 2);
    for (bool more = true; more;) {
        Lead& lead = search.recipients.emplace_back(Lead{readNode(in), {in.byte()}});
        more = lead.climbs.has(treeBits);
        lead.climbs.bits &= Trees::first(treeBits).bits;
    }
    const ByteView wanted = in.take(in.count());
    search.wanted.assign(wanted.begin(), wanted.end());
    search.trail.reserve(in.rest().size() + sizeof(NodeIndex));
    search.trail.assign(in.rest().begin(), in.rest().end());
    return search;
}

PathVector Search::path() const {
    PathVector path{id.initiator};
    for (ByteReader in(trail); !in.done();)
        path.push_back(readNode(in));
    return path;
}

Bytes Echo::encode() const {
    Bytes bytes;
    bytes.reserve(sizeof(Echo));
    ByteWriter out(bytes);
    writeId(out, id);
    out.byte(sending);
    out.count(targets);
    return bytes;
}

Echo Echo::decode(ByteView bytes) {
    ByteReader in(bytes);
    return {readId(in), in.byte(), in.count()};
}

BestRoute::Reaction BestRoute::onSearch(std::span<const Branching> forest, Search search, const Probe& probe,
                                        const Arrival& arrival) {
    const auto known = std::ranges::find(visits_, search.id, &Visit::id);
    Visit& visit = known != visits_.end() ? *known : visits_.emplace_back(Visit{search.id, arrival.expires});
    if (std::ranges::any_of(visit.sendings, [&](const Sending& each) {
            return each.sender == arrival.sender && each.sendersSending == search.sending;
        }))
        return {false};

    Sending sending{arrival.sender, search.sending, arrival.isTarget && visit.sendings.empty() ? 1U : 0U};
    search.recipients.clear();
    if (!arrival.isTarget || !arrival.isOnlyTarget)
        search.recipients =
            visit.rule.leads(forest.first(search.narrow ? 1 : forest.size()), arrival.sender, arrival.climbs,
                             [&](const SubtreeSummary& summary) { return summary.mayHave(probe); });
    std::ranges::transform(search.recipients, std::back_inserter(sending.awaited), &Lead::node);
    if (search.recipients.empty()) {
        visit.sendings.push_back(sending);
        return {.echo = {{arrival.sender, {search.id, search.sending, sending.targets}}}};
    }
    // Few arrivals lead anywhere, so those are kept first, where their places fit a byte.
    const auto place = std::ranges::find_if(visit.sendings, [](const Sending& each) { return !each.wentOn; });
    sending.wentOn = true;
    search.sending = static_cast<std::uint8_t>(place - visit.sendings.begin());
    visit.sendings.insert(place, std::move(sending));
    if (ByteWriter out(search.trail); arrival.sender != noNode)
        writeNode(out, arrival.self);
    return {.onward = std::move(search)};
}

BestRoute::Reaction BestRoute::onEcho(NodeIndex sender, const Echo& echo) {
    const auto visit = std::ranges::find(visits_, echo.id, &Visit::id);
    if (visit == visits_.end() || echo.sending >= visit->sendings.size())
        return {false};
    Sending& sending = visit->sendings[echo.sending];
    const auto awaited = std::ranges::find(sending.awaited, sender);
    if (awaited == sending.awaited.end())
        return {false};
    sending.awaited.erase(awaited);
    sending.targets += echo.targets;
    if (!sending.awaited.empty())
        return {};
    return {.echo = {{sending.sender, {echo.id, sending.sendersSending, sending.targets}}}};
}

void BestRoute::forgetBefore(Time now) {
    visits_.erase(visits_.begin(),
                  std::ranges::find_if(visits_, [now](const Visit& visit) { return visit.expires >= now; }));
}

std::size_t BestRoute::memory() const {
    // Its id, its rule, and one sending with a few recipients.
    constexpr std::size_t visitBytes = 16;
    return visits_.size() * visitBytes;
}

} // namespace motelens
