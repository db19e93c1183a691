#pragma once

#include "sink/decoder.h"
#include "support/support.h"

#include <QFile>

namespace motelens::test {

/// A packet, given in hex, as a mote would send it.
inline QByteArray framed(const QByteArray& hex) {
    const QByteArray packet = QByteArray::fromHex(hex);
    return sink::arrayOf(sink::encodeFrame({sink::FrameKind::Packet, 0, Bytes(packet.begin(), packet.end())}));
}

inline QByteArray mviz(int node, int count, int reading, int parent) {
    return framed(
        QString::asprintf("00 ffff 0000 10 00 93 0000 0400 %04x %04x %04x 000a 000a %04x", node, count, reading, parent)
            .toLatin1());
}

/// A chain of 7, 8 and 9, for three epochs.
inline QByteArray chain() {
    QByteArray bytes;
    for (int count = 0; count < 3; ++count)
        bytes += mviz(7, count, 70 + count, 7) + mviz(8, count, 80 + count, 7) + mviz(9, count, 90 + count, 8);
    return bytes;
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
        return {[this](ByteView packet) { dump += sink::arrayOf(packet).toHex(' ') + '\n'; },
                [this](const sink::Report& report) { reports << qt(report.text()); },
                [this](const std::string& line) { console << qt(line); }};
    }
};

} // namespace motelens::test
