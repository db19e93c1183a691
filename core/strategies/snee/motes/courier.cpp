#include "strategies/snee/motes/courier.h"

namespace motelens::snee {
namespace {

constexpr std::size_t framesInPage = 8;
constexpr std::uint8_t mostResends = 2;
/// No node has failed yet, so only loss can be in the way.
constexpr std::uint8_t mostResendsInSetUp = 40;

} // namespace

void Courier::send(Port& port, NodeIndex to, const Signal& signal, std::uint8_t stage) {
    queue_.push_front(
        {{.to = to, .kind = MessageKind::Activation, .persistent = true, .query = stage}, signal.encode()});
    resume(port);
}

bool Courier::forward(Port& port, const Parcel& parcel, std::uint8_t stage) {
    const bool back = parcel.type == Parcel::Type::Undelivered;
    if (port.self() == (back ? parcel.route.front() : parcel.route.back()))
        return false;
    if (!back && !parcel.alsoFor.empty() && port.self() == parcel.route.end()[-2]) {
        Parcel copy = parcel;
        copy.alsoFor.clear();
        forward(port, copy, stage);
        for (const NodeIndex member : parcel.alsoFor) {
            copy.route.back() = member;
            forward(port, copy, stage);
        }
        return true;
    }
    const Envelope envelope{.to = *(std::ranges::find(parcel.route, port.self()) + (back ? -1 : 1)),
                            .kind = MessageKind::Image,
                            .traffic = back ? Traffic::Control : Traffic::Query,
                            .persistent = true,
                            .query = stage};
    const std::size_t page = framesInPage * (port.config().payload - frame::fragmentHeaderBytes);
    static_assert(raw(Parcel::Type::Code) == 0);
    if (parcel.codeBytes >= page)
        queue_.push_back({envelope, Bytes(page), parcel.codeBytes / page});
    if (parcel.codeBytes % page > 0)
        queue_.push_back({envelope, Bytes(parcel.codeBytes % page)});
    queue_.push_back({envelope, parcel.encode()});
    resume(port);
    return true;
}

bool Courier::retries(Port& port, const Returned& message) {
    // The envelope's check counts the times that it has been sent again.
    Envelope envelope = message.envelope;
    if (!port.config().contended || ++envelope.check > (port.now() < Time() ? mostResendsInSetUp : mostResends))
        return false;
    queue_.push_front({envelope, Bytes(message.payload.begin(), message.payload.end())});
    resume(port);
    return true;
}

void Courier::resume(Port& port) {
    while (!queue_.empty() && port.send(queue_.front().envelope, queue_.front().message)) {
        if (--queue_.front().copies == 0)
            queue_.pop_front();
    }
}

} // namespace motelens::snee
