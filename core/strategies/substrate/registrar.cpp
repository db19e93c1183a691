#include "strategies/substrate/registrar.h"

#include <fmt/format.h>

namespace motelens::substrate {

void Registrar::onRequest(Port& port, TreeProgram& program, const Query& query, const Notice& notice) {
    // Beyond this, one notice for all is cheaper than one for each.
    const bool tooMany = published_.size() >= std::max<std::size_t>(port.config().nodeCount / 8, 32);
    crowded_ |= notice.kind == Notice::Kind::Crowded;
    const Bytes bytes = crowded_  ? Notice{Notice::Kind::Crowded}.encode()
                        : tooMany ? Notice{Notice::Kind::All}.encode()
                                  : notice.encode();
    lastFault_ = port.epoch();
    // One that is still in the nodes' logs will reach whoever lacks it.
    const auto [place, isNew] = published_.try_emplace(bytes, port.epoch());
    if (!isNew && port.epoch() - place->second < query.retention(port.config()) - port.config().tree.heartbeat)
        return;
    place->second = port.epoch();
    if (port.observed())
        port.report(event::Decision{
            port.self(), event::Decision::Kind::Notable,
            "The sink tells every node: " + describe(Notice::decode(bytes), port.nameOf(notice.node)) + '.'});
    program.publish(port, bytes);
}

void Registrar::onEpoch(Port& port, TreeProgram& program, const Query& query, bool initiating) {
    const MoteConfig& config = port.config();
    if (!port.sensing()) {
        if (std::exchange(ended_, true))
            return;
        port.report(
            event::PhaseBegan{"Termination", "The sink tells the nodes to let go of their pairs and summaries."});
        return program.publish(port, Notice{Notice::Kind::End}.encode());
    }
    // Each round waits longer than the last, so that a network which is never calm does not pay for many.
    const Epochs calm = config.tree.heartbeat * (std::int64_t{2} << std::min<std::uint64_t>(rounds_, 10));
    if (initiating || crowded_ || !lastFault_ || port.epoch() - *lastFault_ < calm)
        return;
    lastFault_.reset();
    published_.clear();
    const Epoch start = port.epoch() + query.wave.lag() + Epochs(2);
    program.publish(port, Notice{.kind = Notice::Kind::Begin,
                                 .round = static_cast<std::uint8_t>(rounds_++),
                                 .epoch = start - config.calendar.first}
                              .encode());
}

void Registrar::count(NamedCounts& counts) const {
    counts["substrate.rounds"] = rounds_;
    counts["substrate.crowded"] = crowded_ ? 1 : 0;
}

} // namespace motelens::substrate
