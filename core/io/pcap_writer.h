#pragma once

#include "io/files.h"
#include "run/setup.h"

namespace motelens {

/// Writes every frame and acknowledgement of a run as a pcap file of IEEE 802.15.4. Time starts when the motes are
/// switched on.
class PcapWriter final : public Observer {
public:
    PcapWriter(const std::string& path, std::shared_ptr<const Setup> setup);

    void observe(Event event) override;
    void commit();

private:
    std::shared_ptr<const Setup> setup_;
    OutputFile file_;
    Bytes record_;
};

} // namespace motelens
