#include "io/recording.h"

#include "io/csv_writer.h"

#include <QFile>
#include <QSqlError>
#include <QSqlRecord>
#include <QUuid>

namespace motelens {
namespace {

/// "MOTE".
constexpr int applicationId = 0x4d4f5445;
constexpr int formatVersion = 1;

} // namespace

Recording::Recording(std::string path, Mode mode)
    : path_(std::move(path)), mode_(mode), connection_{QUuid::createUuid().toString()},
      database_(QSqlDatabase::addDatabase("QSQLITE", connection_.name)) {
    if (QFile file(qt(path_)); mode == Mode::Create && !file.open(QIODevice::NewOnly))
        throw InputError({path_}, file.exists() ? "the file exists, and a recording never replaces one"
                                                : file.errorString().toStdString());
    database_.setDatabaseName(qt(path_));
    if (!database_.open())
        throw InputError({path_}, database_.lastError().text().toStdString());
    if (mode == Mode::Create) {
        for (const QString& sql : QStringList{
                 "BEGIN", QString("PRAGMA application_id = %1").arg(applicationId),
                 QString("PRAGMA user_version = %1").arg(formatVersion),
                 QString("CREATE TABLE source (protocol TEXT NOT NULL, format TEXT, sensor TEXT, period REAL, layouts "
                         "TEXT, "
                         "query TEXT)"),
                 "CREATE TABLE bytes (time REAL NOT NULL, data BLOB NOT NULL)",
                 "CREATE TABLE readings (time REAL, format TEXT NOT NULL, epoch INTEGER NOT NULL, id INTEGER NOT NULL)",
                 "COMMIT"})
            run(sql);
        return;
    }
    // A view could be made to run without end.
    QSqlQuery marks =
        run("SELECT application_id, user_version, (SELECT COUNT(*) FROM sqlite_master WHERE type = 'table' AND name IN "
            "('source', 'bytes', 'readings')) FROM pragma_application_id, pragma_user_version");
    const bool ours = next(marks) && marks.value(0) == applicationId;
    if (ours && marks.value(1).toInt() > formatVersion)
        throw InputError({path_}, "the recording is from a later version of Motelens");
    if (!ours || marks.value(2) != 3)
        throw InputError({path_}, "this database is not a recording made by Motelens");
}

bool Recording::isOne(const std::string& path) {
    QFile file(qt(path));
    return file.open(QIODevice::ReadOnly) && file.read(16) == QByteArray("SQLite format 3", 16);
}

void Recording::fail(const QSqlQuery& query) const {
    const std::string cause = query.lastError().databaseText().toStdString();
    if (mode_ == Mode::Open)
        throw InputError({path_}, "the recording cannot be read: " + cause);
    throw std::runtime_error(path_ + ": the recording cannot be written: " + cause);
}

QSqlQuery Recording::prepare(const QString& sql) const {
    QSqlQuery query(database_);
    query.setForwardOnly(true);
    if (!query.prepare(sql))
        fail(query);
    return query;
}

void Recording::run(QSqlQuery& query) const {
    if (!query.exec())
        fail(query);
}

QSqlQuery Recording::run(const QString& sql) const {
    QSqlQuery query = prepare(sql);
    run(query);
    return query;
}

bool Recording::next(QSqlQuery& query) const {
    const bool more = query.next();
    if (!more && query.lastError().isValid())
        fail(query);
    return more;
}

void Recording::readTrace(const std::function<void(std::string_view)>& take) const {
    // The host's time and the format come first, and are left out: the epochs already say when.
    constexpr int firstColumn = 2;
    constexpr std::size_t pieceBytes = 1 << 16;
    QSqlQuery rows = run("SELECT * FROM readings ORDER BY rowid");
    const int columns = rows.record().count();
    Names headings;
    for (int column = firstColumn; column < columns; ++column)
        headings.push_back(rows.record().fieldName(column).toStdString());
    CsvText csv(headings);
    while (next(rows)) {
        for (int column = firstColumn; column < columns; ++column)
            csv.number(rows.isNull(column) ? null : rows.value(column).toDouble());
        csv.endRow();
        if (csv.size() > pieceBytes)
            take(csv.take());
    }
    take(csv.take());
}

} // namespace motelens
