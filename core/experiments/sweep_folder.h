#pragma once

#include "experiments/findings.h"
#include "experiments/sweep_record.h"

#include <QFile>
#include <QLockFile>

#include <functional>

class QJsonObject;

namespace motelens {

/// Gives each report in a folder's journal that is of one of the record's runs. Stale and torn lines are passed over.
void readJournal(const std::string& folder, const SweepRecord& record,
                 const std::function<void(std::size_t run, const QJsonObject& report)>& take);

/// The files that hold one chart.
Names chartPaths(const std::string& folder, const ChartPlan& chart);

/// The folder that a sweep writes to, held against other sweeps. Opening it removes the tables and charts of the sweep
/// before, which would seem to be this one's, and keeps the journal.
class SweepFolder {
public:
    SweepFolder(std::string path, const SweepRecord& record);

    /// Adds a line to the journal, where it outlasts the process.
    void remember(std::size_t run, QJsonObject report);
    /// runs.csv and, unless this is one shard of several, summary.csv.
    void writeTables(const Findings& findings) const;

private:
    void append(const QByteArray& bytes);
    Names outdatedFiles() const;

    std::string path_;
    const SweepRecord& record_;
    QLockFile lock_;
    QFile journal_;
};

} // namespace motelens
