#pragma once

#include "io/recording.h"
#include "sink/decoder.h"
#include "sink/epoch_clock.h"

#include <map>

namespace motelens::sink {

/// How a stream is to be understood. A recording keeps this, so that it replays as it was heard.
struct StreamSettings {
    Protocol protocol{};
    /// Each of these may be empty.
    std::string format;
    std::string sensor;
    std::optional<Seconds> period;
    /// The text of a file of layouts.
    std::string layouts;
    std::string query;
};

/// Gathers a capture, and adds it to a new recording at each `save`. Only that and the constructor throw.
class Recorder {
public:
    Recorder(const std::string& path, const StreamSettings& settings);

    /// No bytes mark a new connection.
    void add(HostTime arrival, ByteView bytes);
    void add(std::optional<HostTime> arrival, Epoch epoch, const Report& reading);
    /// All of it or none.
    void save();

    const Recording& file() const { return file_; }

private:
    struct Reading {
        std::optional<HostTime> arrival;
        Epoch epoch;
        Report report;
    };

    /// The statement for a report with these fields, and which of them have columns.
    struct Insertion {
        QSqlQuery query;
        std::vector<std::size_t> fields;
    };

    Insertion& insertionFor(const Report& report);

    Recording file_;
    std::vector<std::pair<HostTime, QByteArray>> pieces_;
    std::vector<Reading> readings_;
    QStringList columns_{"id"};
    std::map<std::string, Insertion> insertions_;
};

} // namespace motelens::sink
