#pragma once

#include "model/topology.h"

namespace motelens::bench {

struct SampleFile {
    std::string kind;
    std::string name;
    std::string text;
};

/// The network in each form that can be imported, with a trace of so many epochs.
std::vector<SampleFile> sampleFiles(const Topology& topology, int epochs);

} // namespace motelens::bench
