#include "routing/route_repair.h"

namespace motelens {
namespace {

constexpr std::uint32_t everywhere = std::numeric_limits<std::uint32_t>::max();
/// The last is tried twice, since broadcasts can be lost.
constexpr std::array rings{2U, 4U, 8U, everywhere, everywhere};

/// Time to go that many hops and back, or across the network.
Duration roundTrip(const RouteRepairer::Context& context, std::uint32_t hops) {
    const MoteConfig& config = context.post.port.config();
    return (2 * Duration::rep{std::min(hops, 8 * context.depth + 32)} + 2) *
           (config.contended ? slowHop(config) / 2 : config.hop);
}

} // namespace

Bytes RouteRepairer::Request::encode(Topic topic) const {
    Bytes bytes{raw(topic), serial,
                topic == Topic::Ring ? static_cast<std::uint8_t>(reach == everywhere ? 0 : reach) : climbs.bits};
    ByteWriter out(bytes);
    writePath(out, goals);
    writePath(out, trail);
    return bytes;
}

RouteRepairer::Request RouteRepairer::Request::decode(ByteReader& in) {
    const std::uint8_t serial = in.byte();
    const std::uint8_t scope = in.byte();
    return {serial, readPath(in), readPath(in), scope == 0 ? everywhere : scope, {scope}};
}

void RouteRepairer::send(const Context& context, NodeIndex to, ByteView message) {
    frames_ += frame::fragmentOf(message, context.post.port.config().payload, 0).count;
    context.post.send(to, MessageKind::Repair, Traffic::Control, message);
}

void RouteRepairer::begin(const Context& context, const PathVector& rest) {
    const Port& port = context.post.port;
    const RouteRepair mode = port.config().substrate.repair;
    const Request request{++serial_,
                          PathVector(rest.begin() + (rest.size() > 1 ? 1 : 0), rest.end()),
                          {},
                          0,
                          Trees::first(context.forest.size())};
    if (mode >= RouteRepair::L1) {
        own_.push_back({request, {}, port.now() + 2 * roundTrip(context, everywhere)});
        return walk(context, request, rest.front());
    }
    Outcome& outcome = outcomes_.emplace_back(Outcome{rest.back()});
    for (const Located& neighbour : context.neighbours.all()) {
        if (mode == RouteRepair::Tree && rest.size() > 1 && outcome.path.empty() &&
            context.neighbours.reaches(neighbour.node, rest[1])) {
            outcome.path = rest;
            outcome.path.front() = neighbour.node;
        }
    }
}

RouteRepairer::Visit* RouteRepairer::findVisit(const Request& request) {
    const auto found = std::ranges::find_if(visits_, [&](const Visit& visit) {
        return visit.asker == request.trail.front() && visit.serial == request.serial;
    });
    return found == visits_.end() ? nullptr : &*found;
}

RouteRepairer::Visit& RouteRepairer::addVisit(const Context& context, const Request& request) {
    return visits_.emplace_back(
        Visit{request.trail.front(), request.serial, context.post.port.now() + 2 * roundTrip(context, everywhere)});
}

/// If this node is one of the goals, tells the node that asked how to get here.
bool RouteRepairer::answer(const Context& context, const Request& request) {
    if (std::ranges::count(request.goals, context.post.port.self()) == 0)
        return false;
    passBack(context, {request.serial, {}, withoutLoops(request.trail)});
    return true;
}

void RouteRepairer::passBack(const Context& context, const Request& found) {
    Request back = found;
    const auto self = std::ranges::find(back.trail, context.post.port.self());
    if (self == back.trail.begin())
        return finish(found.serial, found.trail);
    const auto next = std::find_if(back.trail.begin(), self - 1, [&](NodeIndex node) {
        return context.post.port.config().substrate.shortcut && node != back.trail.front() &&
               context.neighbours.has(node);
    });
    const NodeIndex to = *next;
    back.trail.erase(next + 1, self);
    send(context, to, back.encode(Topic::Mended));
}

void RouteRepairer::finish(std::uint8_t serial, const PathVector& way) {
    const auto own = std::ranges::find(own_, serial, [](const Own& each) { return each.request.serial; });
    if (own == own_.end())
        return;
    const PathVector& goals = own->request.goals;
    PathVector whole = way;
    if (const auto met = way.empty() ? goals.end() : std::ranges::find(goals, way.back()); met != goals.end()) {
        whole.insert(whole.end(), met + 1, goals.end());
        whole = withoutLoops(whole);
        whole.erase(whole.begin());
    } else if (!way.empty()) {
        return;
    }
    outcomes_.push_back({goals.back(), whole});
    own_.erase(own);
}

void RouteRepairer::walk(const Context& context, Request request, NodeIndex broken) {
    const NodeIndex sender = request.trail.empty() ? noNode : request.trail.back();
    request.trail.push_back(context.post.port.self());
    if (sender != noNode && answer(context, request))
        return;
    Visit* known = findVisit(request);
    Visit& visit = known ? *known : addVisit(context, request);
    std::vector<Lead> leads;
    for (const NodeIndex goal : request.goals | std::views::reverse) {
        if (!known && context.neighbours.has(goal))
            leads.push_back({goal});
    }
    const auto mayHoldGoal = [&](const SubtreeSummary& summary) {
        return std::ranges::any_of(request.goals, [&](NodeIndex goal) { return summary.nodes.mayHave(raw(goal)); });
    };
    std::ranges::copy(visit.rule.leads(context.forest, sender, request.climbs, mayHoldGoal), std::back_inserter(leads));
    std::erase_if(leads, [broken](const Lead& lead) { return lead.node == broken; });
    std::ranges::reverse(leads);
    visit.frames.push_back({std::move(request), std::move(leads)});
    tryNext(context, visit);
}

void RouteRepairer::tryNext(const Context& context, Visit& visit) {
    if (visit.frames.empty())
        return;
    Frame& frame = visit.frames.back();
    if (!frame.leads.empty()) {
        const Lead lead = frame.leads.back();
        frame.leads.pop_back();
        frame.request.climbs = lead.climbs;
        return send(context, lead.node, frame.request.encode(Topic::Probe));
    }
    const Request failed = std::move(frame.request);
    visit.frames.pop_back();
    if (failed.trail.size() == 1)
        return escalate(context, failed.serial);
    send(context, failed.trail[failed.trail.size() - 2],
         Request{failed.serial, {}, {failed.trail.front()}}.encode(Topic::Backtrack));
}

void RouteRepairer::escalate(const Context& context, std::uint8_t serial) {
    const Port& port = context.post.port;
    const auto own = std::ranges::find(own_, serial, [](const Own& each) { return each.request.serial; });
    if (own == own_.end())
        return;
    own->ring = own->ring ? *own->ring + 1 : 0;
    if (port.config().substrate.repair != RouteRepair::Ring || own->ring == rings.size())
        return finish(serial, {});
    own->request = {++serial_, own->request.goals, {port.self()}, rings.at(*own->ring)};
    own->deadline = port.now() + roundTrip(context, own->request.reach);
    addVisit(context, own->request);
    send(context, everyone, own->request.encode(Topic::Ring));
}

Time RouteRepairer::nextTime() const {
    Time next = never;
    for (const Own& own : own_)
        next = std::min(next, own.deadline);
    for (const auto& [at, bytes] : relays_)
        next = std::min(next, at);
    return next;
}

void RouteRepairer::onTime(const Context& context) {
    const Time now = context.post.port.now();
    std::erase_if(relays_, [&](const auto& relay) {
        if (relay.first <= now)
            send(context, everyone, relay.second);
        return relay.first <= now;
    });
    for (const Own& own : std::vector(own_)) {
        if (own.deadline <= now)
            escalate(context, own.request.serial);
    }
}

void RouteRepairer::onMessage(const Context& context, const Incoming& message, Topic topic, ByteReader& in) {
    const Port& port = context.post.port;
    std::erase_if(visits_, [&](const Visit& visit) { return visit.expires < port.now(); });
    Request request = Request::decode(in);
    if (topic == Topic::Probe)
        return walk(context, std::move(request), noNode);
    if (topic == Topic::Mended)
        return passBack(context, request);
    Visit* visit = findVisit(request);
    if (topic == Topic::Backtrack && visit)
        return tryNext(context, *visit);
    if (topic != Topic::Ring || visit || message.quality < Neighbourhood::goodLink ||
        std::ranges::count(request.trail, port.self()) > 0)
        return;
    addVisit(context, request);
    request.trail.push_back(port.self());
    if (answer(context, request) || request.reach == 1)
        return;
    request.reach -= request.reach == everywhere ? 0 : 1;
    relays_.emplace_back(port.config().contended ? context.post.within(port.now(), slowHop(port.config()) / 2)
                                                 : port.now(),
                         request.encode(Topic::Ring));
}

void RouteRepairer::onReturned(const Context& context, Topic topic, ByteReader& in) {
    if (Visit* visit = topic == Topic::Probe ? findVisit(Request::decode(in)) : nullptr)
        tryNext(context, *visit);
}

} // namespace motelens
