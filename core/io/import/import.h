#pragma once

#include "model/scenario.h"
#include "model/topology.h"

namespace motelens {

struct ImportOptions {
    /// For a file that lists several sites; the largest if empty.
    std::string site;
    /// A gain file lists every pair. Those weaker than this are no link.
    Decibels leastGain{-90};
    /// The marks to read tables with, and for a trace the names of its columns.
    DataSettings data;
};

struct Import {
    /// Runnable as it is. It holds the network itself; a trace is only named.
    Scenario scenario;
    std::string kind;
    /// What was left out or assumed.
    Names notes;
};

/// Tells the file's kind from its contents. Throws InputError.
Import importFile(const std::string& path, const ImportOptions& options = {});

/// Whether the file is a table of readings, as opposed to a network.
bool looksLikeTrace(const std::string& path, const DataSettings& settings = {});

/// The kinds of file that can be imported, for a message.
std::string_view importableKinds();

std::string graphMlText(const Topology& topology);

} // namespace motelens
