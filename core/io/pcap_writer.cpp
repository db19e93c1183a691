#include "io/pcap_writer.h"

#include "run/packet.h"

namespace motelens {
namespace {

constexpr std::uint32_t nanosecondMagic = 0xa1b23c4d;
constexpr std::uint32_t ieee802154WithChecksum = 195;

std::string_view asText(const Bytes& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace

PcapWriter::PcapWriter(const std::string& path, std::shared_ptr<const Setup> setup)
    : setup_(std::move(setup)), file_(path) {
    ByteWriter out(record_);
    for (const std::uint32_t word : {nanosecondMagic, 2U | 4U << 16, 0U, 0U, 127U, ieee802154WithChecksum})
        out.fixed(word, 4);
    file_.write(asText(record_));
}

void PcapWriter::observe(Event event) {
    const auto* frame = event.as<event::FrameSent>();
    const auto* ack = event.as<event::AckSent>();
    if (!frame && !ack)
        return;
    const Bytes bytes = frame ? frameBytes(*frame, *setup_) : frameBytes(*ack);
    const auto sinceBoot =
        static_cast<std::uint64_t>((event.time.time_since_epoch() + setup_->firmware->setUpTime).count());
    record_.clear();
    ByteWriter out(record_);
    for (const std::uint64_t word : {sinceBoot / std::nano::den, sinceBoot % std::nano::den,
                                     std::uint64_t{bytes.size()}, std::uint64_t{bytes.size()}})
        out.fixed(word, 4);
    out.append(bytes);
    file_.write(asText(record_));
}

void PcapWriter::commit() {
    file_.commit();
}

} // namespace motelens
