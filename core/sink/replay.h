#pragma once

#include "sink/recorder.h"

#include <QFile>

namespace motelens::sink {

/// Reads a recording, or a capture of a serial line or a SerialForwarder, back a piece at a time.
class Replay {
public:
    struct Piece {
        /// A capture has no times.
        std::optional<HostTime> arrival;
        /// Empty where a new connection began.
        QByteArray bytes;
    };

    /// Throws InputError.
    explicit Replay(const std::string& path);

    bool isRecording() const { return recording_.has_value(); }
    const StreamSettings& settings() const { return settings_; }
    /// Nothing at the end.
    std::optional<Piece> next();

private:
    StreamSettings settings_;
    QFile capture_;
    std::optional<Recording> recording_;
    std::optional<QSqlQuery> pieces_;
};

} // namespace motelens::sink
