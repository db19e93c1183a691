#pragma once

#include "model/scenario.h"
#include "sink/format.h"
#include "sink/report.h"

#include <QString>

namespace motelens::sink {

/// Gathers bytes into lines of text, and drops any that is too long or is not text.
class LineSplitter {
public:
    std::optional<std::string> take(char byte);
    void discard() { *this = {}; }

private:
    std::string line_;
    bool spoilt_ = false;
};

/// Reads lines of Contiki's collect-view, JSON, `key=value`, and CSV once it has seen the header. Each must name a
/// node.
class LineDecoder {
public:
    std::optional<Report> decode(const std::string& line, Format format);

private:
    std::optional<Report> csv(const QString& line);

    Names header_;
    char separator_ = ',';
};

} // namespace motelens::sink
