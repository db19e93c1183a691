#include "sink/replay.h"

#include "io/files.h"

#include <QSqlRecord>

namespace motelens::sink {

Replay::Replay(const std::string& path) : capture_(qt(path)) {
    if (!capture_.open(QIODevice::ReadOnly))
        throw InputError({path}, "the file cannot be read: " + capture_.errorString().toStdString());
    if (!Recording::isOne(path)) {
        // A greeting, a length, and the zero that begins an active message.
        const QByteArray start = capture_.peek(4);
        const bool forwarded = start.size() == 4 && start.startsWith("U ") && start.back() == '\0';
        settings_.protocol = forwarded ? Protocol::Forwarder : Protocol::FramesOrLines;
        return;
    }
    QSqlQuery source = recording_.emplace(path, Recording::Mode::Open).run("SELECT * FROM source");
    const QSqlRecord record = recording_->next(source) ? source.record() : QSqlRecord();
    const auto text = [&](const char* name) { return record.value(name).toString().toStdString(); };
    const Seconds period(record.value("period").toDouble());
    settings_ = {text("protocol") == "forwarder" ? Protocol::Forwarder : Protocol::FramesOrLines,
                 text("format"),
                 text("sensor"),
                 period >= std::chrono::milliseconds(1) ? std::optional(period) : std::nullopt,
                 text("layouts"),
                 text("query")};
    pieces_ = recording_->run("SELECT time, data FROM bytes ORDER BY rowid");
}

std::optional<Replay::Piece> Replay::next() {
    constexpr qint64 pieceBytes = 1 << 14;
    if (!recording_)
        return capture_.atEnd() ? std::nullopt : std::optional(Piece{{}, capture_.read(pieceBytes)});
    if (!recording_->next(*pieces_))
        return std::nullopt;
    return Piece{HostTime(Seconds(pieces_->value(0).toDouble())), pieces_->value(1).toByteArray()};
}

} // namespace motelens::sink
