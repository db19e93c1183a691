#pragma once

#include "net/bytes.h"

#include <QFile>
#include <QSocketNotifier>
#include <QTimer>

#include <functional>

namespace motelens::sink {

/// The device's end of a serial line that other programs open by its path.
class PseudoTerminal {
public:
    /// Throws std::runtime_error.
    explicit PseudoTerminal(std::function<void(ByteView)> received);

    const std::string& path() const { return path_; }
    /// Whether a program has the other end open.
    bool isAttended() const;
    bool isDrained() const { return waiting_.isEmpty(); }
    /// Bytes that nobody is there to read are lost, as on a real line.
    void write(ByteView bytes);

private:
    void read();
    void flush();

    std::function<void(ByteView)> received_;

    QFile file_;
    std::string path_;
    QByteArray waiting_;
    QSocketNotifier readable_{QSocketNotifier::Read};
    QSocketNotifier writable_{QSocketNotifier::Write};
    /// An end that nobody has open always seems readable, so then it is looked at only now and again.
    QTimer watch_;
};

} // namespace motelens::sink
