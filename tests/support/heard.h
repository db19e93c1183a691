#pragma once

#include "sink/decoder.h"
#include "support/support.h"

#include <QFile>

namespace motelens::test {

inline QByteArray asQt(ByteView bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)};
}

/// A packet, given in hex, as a mote would send it.
inline QByteArray framed(const QByteArray& hex) {
    const QByteArray packet = QByteArray::fromHex(hex);
    return asQt(sink::encodeFrame({sink::FrameKind::Packet, 0, Bytes(packet.begin(), packet.end())}));
}

inline QByteArray contentsOf(const std::string& path) {
    QFile file(qt(path));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : throw std::runtime_error("cannot read " + path);
}

/// All that a decoder has said.
struct Heard {
    QByteArray dump;
    QStringList reports;
    QStringList console;
    QString status;

    sink::Listener listener() {
        return {[this](ByteView packet) { dump += asQt(packet).toHex(' ') + '\n'; },
                [this](const sink::Report& report) { reports << qt(report.text()); },
                [this](const std::string& line) { console << qt(line); }};
    }
};

} // namespace motelens::test
