#include "sink/recorder.h"

#include "io/files.h"
#include "model/input_limits.h"

namespace motelens::sink {
namespace {

constexpr auto forwarderName = "forwarder";
constexpr std::size_t mostStatements = 256;
/// With the table's own and the built-in ones, a trace must stay within its limit.
constexpr auto mostColumns = static_cast<qsizetype>(limits::columns - 10);

QString columnFor(const std::string& field) {
    return qt(field == "time" || field == "format" || field == "epoch" || field == "rowid" ? "sent_" + field : field);
}

} // namespace

Recorder::Recorder(const std::string& path, Protocol protocol) : file_(path, Recording::Mode::Create) {
    file_.run(
        QString("INSERT INTO source VALUES ('%1')").arg(protocol == Protocol::Forwarder ? forwarderName : "serial"));
}

void Recorder::add(HostTime arrival, ByteView bytes) {
    pieces_.emplace_back(
        arrival, QByteArray(bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)));
}

void Recorder::add(std::optional<HostTime> arrival, Epoch epoch, const Report& reading) {
    readings_.push_back({arrival, epoch, reading});
}

Recorder::Insertion& Recorder::insertionFor(const Report& report) {
    std::string key;
    for (const Field& field : report.fields)
        key.append(field.name).append(" ");
    if (const auto known = insertions_.find(key); known != insertions_.end())
        return known->second;
    if (insertions_.size() == mostStatements)
        insertions_.clear();

    // A field's name has only letters, digits and underscores, so quotes make it safe.
    QStringList names;
    std::vector<std::size_t> fields;
    for (std::size_t index = 0; index < report.fields.size(); ++index) {
        const QString name = columnFor(report.fields[index].name);
        if (!columns_.contains(name) && columns_.size() < mostColumns) {
            file_.run("ALTER TABLE readings ADD COLUMN \"" + name + "\" REAL");
            columns_ << name;
        }
        if (columns_.contains(name) && !names.contains(name)) {
            names << name;
            fields.push_back(index);
        }
    }
    const QString sql = "INSERT INTO readings (time, format, epoch, \"" + names.join("\", \"") + "\") VALUES (?, ?, ?" +
                        QString(", ?").repeated(names.size()) + ')';
    return insertions_.emplace(key, Insertion{file_.prepare(sql), fields}).first->second;
}

void Recorder::save() {
    if (pieces_.empty() && readings_.empty())
        return;
    file_.run("BEGIN");
    QSqlQuery insertPiece = file_.prepare("INSERT INTO bytes VALUES (?, ?)");
    for (const auto& [arrival, bytes] : std::exchange(pieces_, {})) {
        insertPiece.addBindValue(arrival.time_since_epoch().count());
        insertPiece.addBindValue(bytes);
        file_.run(insertPiece);
    }
    for (const auto& [arrival, epoch, report] : std::exchange(readings_, {})) {
        auto& [query, fields] = insertionFor(report);
        // SQLite stores NaN as NULL.
        query.addBindValue(arrival ? arrival->time_since_epoch().count() : null);
        query.addBindValue(qt(report.format));
        query.addBindValue(qint64{epoch.number()});
        for (const std::size_t field : fields)
            query.addBindValue(report.fields[field].value);
        file_.run(query);
    }
    file_.run("COMMIT");
}

Replay::Replay(const std::string& path) : file_(path, Recording::Mode::Open) {
    QSqlQuery source = file_.run("SELECT protocol FROM source");
    protocol_ = file_.next(source) && source.value(0) == forwarderName ? Protocol::Forwarder : Protocol::FramesOrLines;
}

void Replay::play(Decoder& decoder, const std::function<void(HostTime)>& arriving) const {
    for (QSqlQuery pieces = file_.run("SELECT time, data FROM bytes ORDER BY rowid"); file_.next(pieces);) {
        arriving(HostTime(Seconds(pieces.value(0).toDouble())));
        const QByteArray bytes = pieces.value(1).toByteArray();
        bytes.isEmpty() ? decoder.restart() : decoder.feed(viewOf(bytes));
    }
}

} // namespace motelens::sink
