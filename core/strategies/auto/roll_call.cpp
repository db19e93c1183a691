#include "strategies/auto/roll_call.h"

#include <utility>

namespace motelens::adaptive {

void RollCall::end() {
    speaks_ = false;
    heard_.clear();
}

std::uint64_t RollCall::nextNumber(Epoch now) {
    own_.latest = now;
    return ++own_.count;
}

bool RollCall::hear(NodeIndex sender, std::uint64_t number, Epoch now) {
    const auto voice = heard_.find(sender);
    return voice == heard_.end() || std::exchange(voice->second, {now, number}).count + 1 == number;
}

RollCall::Duties RollCall::onEpoch(const Port& port) {
    const Epoch now = port.epoch();
    if (!port.sensing() && !closing_)
        closing_ = now;
    const bool isOver = closing_ && now > *closing_;
    const Epoch oldest = isOver ? *closing_ : now - longestSilence_;
    Duties duties{speaks_ && !isOver && (closing_ || own_.latest <= oldest)};
    for (const auto& [sender, voice] : heard_) {
        if (voice.latest < oldest)
            duties.absent = sender;
    }
    if (isOver)
        end();
    return duties;
}

} // namespace motelens::adaptive
