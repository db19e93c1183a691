#include "routing/round.h"

namespace motelens {

Round::Round(const MoteConfig& config, std::uint8_t number, Time start, std::uint32_t depth, std::size_t trees)
    : number_(number), trees_(trees), start_(start), step_(config.hop * (config.contended ? 64 : 4)),
      // No node is further from another root than twice its distance from the sink.
      levels_(2 * Duration::rep{depth} + 4), patience_(6 * (levels_ + 1) * slowHop(config)),
      searchesOver_(searchOf(static_cast<NodeIndex>(config.nodeCount))),
      // A packet that goes round the whole network's edge may pass most nodes twice.
      decision_(searchesOver_ +
                std::max(attempts * patience_, 4 * static_cast<Duration::rep>(config.nodeCount) * slowHop(config))) {}

} // namespace motelens
