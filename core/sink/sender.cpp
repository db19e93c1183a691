#include "sink/sender.h"

namespace motelens::sink {
namespace {

constexpr std::chrono::milliseconds ackWait{250};
constexpr int mostTries = 10;

} // namespace

Sender::Sender(std::function<void(ByteView)> write, std::function<void()> gaveUp)
    : write_(std::move(write)), gaveUp_(std::move(gaveUp)) {
    patience_.setSingleShot(true);
    patience_.callOnTimeout([this] {
        if (tries_ < mostTries)
            return tryFirst();
        takeNext();
        gaveUp_();
    });
}

void Sender::send(Bytes packet) {
    waiting_.push_back(std::move(packet));
    if (waiting_.size() == 1)
        tryFirst();
}

void Sender::onAck(std::uint8_t sequence) {
    if (!waiting_.empty() && sequence == sequence_)
        takeNext();
}

void Sender::tryFirst() {
    ++tries_;
    patience_.start(ackWait);
    write_(encodeFrame({FrameKind::WantsAck, sequence_, waiting_.front()}));
}

void Sender::takeNext() {
    patience_.stop();
    waiting_.pop_front();
    ++sequence_;
    tries_ = 0;
    if (!waiting_.empty())
        tryFirst();
}

} // namespace motelens::sink
