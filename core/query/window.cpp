#include "query/window.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace motelens {
namespace {

Epochs roundedDown(Duration span, Duration period) {
    return Epochs(span / period - (span % period < Duration() ? 1 : 0));
}

Epochs roundedUp(Duration span, Duration period) {
    return -roundedDown(-span, period);
}

} // namespace

bool Window::isNow() const {
    const auto* time = std::get_if<InTime>(&extent);
    return time && everySample && time->newest == Duration() && time->oldest < period;
}

std::vector<Duration> Window::renewalsIn(Epoch epoch) const {
    // An epoch's start, in nanoseconds from epoch 0, may not fit 64 bits.
    const boost::multiprecision::int128_t start = boost::multiprecision::int128_t(epoch.number()) * period.count();
    const Duration sinceLast(static_cast<Duration::rep>(start % slide.count()));
    std::vector<Duration> offsets;
    for (Duration offset = (slide - sinceLast) % slide; offset < period; offset += slide)
        offsets.push_back(offset);
    return offsets;
}

EpochRange Window::rangeAt(Epoch epoch, Duration offset) const {
    const auto& time = std::get<InTime>(extent);
    return {epoch + roundedUp(offset - time.oldest, period), epoch + roundedDown(offset - time.newest, period)};
}

Ages Window::agesWhenRenewed() const {
    if (!goesByTime())
        return {Epochs(0), std::nullopt};
    const auto& time = std::get<InTime>(extent);
    const bool onEpochs = slide % period == Duration();
    return {onEpochs ? roundedUp(time.newest, period) : roundedDown(time.newest, period),
            roundedDown(time.oldest, period)};
}

Ages Window::agesWhileHeld() const {
    Ages ages = agesWhenRenewed();
    if (ages.oldest && !everySample)
        *ages.oldest += roundedUp(slide, period);
    return ages;
}

} // namespace motelens
