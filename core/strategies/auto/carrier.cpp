#include "strategies/auto/carrier.h"

namespace motelens::adaptive {

namespace {

constexpr Sketch::Layer routeLayer{"join path", 4};
constexpr Sketch::Layer pointLayer{"join point", 3};
constexpr std::size_t source = std::numeric_limits<std::size_t>::max();
/// On a mote, for a stop or for a neighbour's count of broadcasts.
constexpr std::size_t entryBytes = 4;
/// For a parcel's stop and number.
constexpr std::size_t headerBytes = 4;
/// Tallies come at doubling intervals, and at once when the readings exceed what the last one foretold by so much.
constexpr std::int64_t fewestTallyWaves = 16;
constexpr std::int64_t mostTallyWaves = 256;
constexpr double surgeFactor = 1.5;
constexpr double surgeReadings = 8;

bool isDue(const Outflow& tally, const Outflow& last, Epochs span) {
    const double foretold = rateOf(last) * static_cast<double>(tally.epochs.count());
    return tally.epochs >= std::clamp(last.epochs * 2, span * fewestTallyWaves, span * mostTallyWaves) ||
           static_cast<double>(tally.readings) >= surgeFactor * foretold + surgeReadings;
}

} // namespace

Carrier::Carrier(const Port& port, const Query& query, const Hush& hush)
    : rollCall_(hush.from, query.longestSilence(port.config())) {
    std::size_t first = 0;
    for (const Member& member : hush.silence.members) {
        const std::vector<Fanout::Stop>& all = member.fanout.stops;
        for (std::size_t place = 0; place < all.size(); ++place) {
            if (all[place].node != port.self())
                continue;
            Stop stop{first + place, all[place].joins, member.broadcasts, member.toSink};
            for (std::size_t later = place + 1; later < all.size(); ++later) {
                if (all[later].before == place)
                    stop.next.emplace_back(all[later].node, first + later);
            }
            pairsGuests_ |= stop.joins && !member.meetsOnlyHosts;
            if (member.broadcasts && !stop.next.empty())
                rollCall_.speak();
            if (place == 0)
                own_ = member;
            else if (member.broadcasts)
                rollCall_.listenTo(all[all[place].before].node);
            stops_[place == 0 ? source : first + (member.broadcasts ? all[place].before : place)] = std::move(stop);
        }
        first += all.size();
    }
    if (own_ && own_->tallies)
        tallyFrom_ = hush.from;
}

void Carrier::dismiss() {
    rollCall_.end();
    tallyFrom_.reset();
}

std::size_t Carrier::memory() const {
    return (stops_.size() + rollCall_.voices()) * entryBytes;
}

void Carrier::onEpoch(const Context& context) {
    const RollCall::Duties duties = rollCall_.onEpoch(context.port);
    if (duties.owesSign)
        transmit(context, everyone, {.number = rollCall_.nextNumber(context.port.epoch())});
    if (duties.absent)
        context.client.fault(*duties.absent);
    if (tallyFrom_ && context.port.sensing())
        keepTally(context);
}

void Carrier::keepTally(const Context& context) {
    const Epoch now = context.port.epoch();
    const Wave& wave = context.query.wave;
    // What waits for this wave has not been counted yet.
    const Outflow tally{sent_, now.next() - wave.span() - *tallyFrom_};
    if (wave.carrier(now) != now || now == context.query.until || !isDue(tally, lastTally_, wave.span()))
        return;
    context.client.tell(tally);
    lastTally_ = tally;
    *tallyFrom_ = *tallyFrom_ + tally.epochs;
    sent_ = 0;
}

void Carrier::send(const Context& context, const Bundle& readings) {
    sent_ += context.query.dense->count(readings);
    const std::size_t room = context.query.denseRoom;
    context.query.dense->pack(readings, context.port.epoch(), room - std::min(room / 2, headerBytes),
                              [&](ByteView message) { passOn(context, stops_.at(source), message); });
}

void Carrier::onParcel(const Context& context, NodeIndex sender, const Parcel& parcel) {
    const bool isBroadcast = parcel.number > 0;
    if (isBroadcast && !rollCall_.hear(sender, parcel.number, context.port.epoch()))
        context.client.fault(context.port.self());
    const auto found = stops_.find(parcel.stop);
    if (found == stops_.end() || found->second.broadcasts != isBroadcast) {
        if (!isBroadcast)
            context.client.fault(context.port.self());
        return;
    }
    if (parcel.readings.empty())
        return;
    const Stop& stop = found->second;
    if (stop.joins)
        context.client.join(parcel.readings, stop.atSink);
    passOn(context, stop, parcel.readings);
}

void Carrier::passOn(const Context& context, const Stop& stop, ByteView readings) {
    if (stop.broadcasts && !stop.next.empty())
        return transmit(context, everyone, {stop.place, rollCall_.nextNumber(context.port.epoch()), readings});
    for (const auto& [node, place] : stop.next)
        transmit(context, node, {place, 0, readings});
}

void Carrier::transmit(const Context& context, NodeIndex to, const Parcel& parcel) {
    if (!context.port.send({.to = to,
                            .kind = MessageKind::Routed,
                            .traffic = Traffic::Data,
                            .persistent = true,
                            .query = context.query.number},
                           parcel.encode()))
        context.client.fault(context.port.self());
}

void Carrier::draw(Sketch& sketch) const {
    if (!own_)
        return;
    const std::vector<Fanout::Stop>& all = own_->fanout.stops;
    for (const Fanout::Stop& stop : std::span(all).subspan(1)) {
        sketch.shapes.push_back({&routeLayer, Sketch::Style::Path, {all[stop.before].node, stop.node}});
        if (stop.joins)
            sketch.shapes.push_back({&pointLayer, Sketch::Style::Ring, {stop.node}});
    }
}

} // namespace motelens::adaptive
