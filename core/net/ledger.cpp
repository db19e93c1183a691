#include "net/ledger.h"

namespace motelens {
namespace {

void repeat(std::uint64_t& count, std::uint64_t before, double times) {
    count += static_cast<std::uint64_t>(std::llround(static_cast<double>(count - before) * times));
}

template <class Counts>
void repeatEach(Counts& tally, const Counts& before, double times) {
    for (std::size_t index = 0; index < tally.counts.size(); ++index)
        repeat(tally.counts[index], before.counts[index], times);
}

} // namespace

void NodeCounters::repeatSince(const NodeCounters& before, double times) {
    using C = NodeCounters;
    for (const auto count : {&C::sent, &C::received, &C::bytesSent, &C::bytesReceived, &C::missed, &C::dropped,
                             &C::readings, &C::epochsAlive})
        repeat(this->*count, before.*count, times);
    waiting += scaled(waiting - before.waiting, times);
}

void NetworkCounters::repeatSince(const NetworkCounters& before, double times) {
    repeatEach(frames, before.frames, times);
    repeat(retries, before.retries, times);
    repeatEach(missed, before.missed, times);
    repeatEach(dropped, before.dropped, times);
}

} // namespace motelens
