#pragma once

#include "model/scenario.h"

#include <QSqlDatabase>
#include <QSqlQuery>

namespace motelens {

/// The SQLite file of a live capture. docs/sink.md gives its tables.
class Recording {
public:
    enum class Mode : std::uint8_t { Open, Create };

    /// Never creates over an existing file. Throws InputError.
    Recording(std::string path, Mode mode);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    static bool isOne(const std::string& path);

    /// These throw with SQLite's reason, such as a full disk.
    QSqlQuery prepare(const QString& sql) const;
    void run(QSqlQuery& query) const;
    QSqlQuery run(const QString& sql) const;
    bool next(QSqlQuery& query) const;

    /// Gives the readings as the CSV of a trace, a piece at a time.
    void readTrace(const std::function<void(std::string_view)>& take) const;

private:
    [[noreturn]] void fail(const QSqlQuery& query) const;

    /// Drops the connection even if the constructor throws.
    struct Connection {
        QString name;
        ~Connection() { QSqlDatabase::removeDatabase(name); }
    };

    std::string path_;
    Mode mode_;
    Connection connection_;
    QSqlDatabase database_;
};

} // namespace motelens
