#include "sink/recorder.h"

#include "io/files.h"
#include "model/input_limits.h"

namespace motelens::sink {
namespace {

constexpr std::size_t mostStatements = 256;

} // namespace

Recorder::Recorder(const std::string& path, const StreamSettings& settings) : file_(path, Recording::Mode::Create) {
    QSqlQuery insert = file_.prepare("INSERT INTO source VALUES (?, ?, ?, ?, ?, ?)");
    for (const QVariant& value :
         QVariantList{settings.protocol == Protocol::Forwarder ? "forwarder" : "serial", qt(settings.format),
                      qt(settings.sensor), settings.period ? settings.period->count() : null, qt(settings.layouts),
                      qt(settings.query)})
        insert.addBindValue(value);
    file_.run(insert);
}

void Recorder::add(HostTime arrival, ByteView bytes) {
    pieces_.emplace_back(arrival, arrayOf(bytes));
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
        const QString name = qt(columnName(report.fields[index].name));
        if (!columns_.contains(name) && std::cmp_less(columns_.size(), Report::mostColumns)) {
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

} // namespace motelens::sink
