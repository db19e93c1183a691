#include "experiments/sweep_folder.h"

#include "io/files.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fmt/format.h>
#include <unordered_map>

namespace motelens {
namespace {

QString journalPath(const std::string& folder) {
    return qt(folder + "/journal.jsonl");
}

} // namespace

void readJournal(const std::string& folder, const SweepRecord& record,
                 const std::function<void(std::size_t, const QJsonObject&)>& take) {
    QFile journal(journalPath(folder));
    if (!journal.open(QIODevice::ReadOnly))
        return;
    const std::vector<std::int64_t>& seeds = record.experiment->seeds;
    std::unordered_multimap<std::string, std::size_t> points;
    for (std::size_t point = 0; point < record.pointKeys.size(); ++point)
        points.emplace(record.pointKeys[point], point);
    std::unordered_map<std::int64_t, std::size_t> seedPlaces;
    for (std::size_t place = 0; place < seeds.size(); ++place)
        seedPlaces.emplace(seeds[place], place);
    for (QByteArray line = journal.readLine(); !line.isEmpty(); line = journal.readLine()) {
        const QJsonObject report = QJsonDocument::fromJson(line).object();
        const auto seed = seedPlaces.find(report["seed"].toInteger(-1));
        auto [point, end] = points.equal_range(report["point"].toString().toStdString());
        for (; point != end && seed != seedPlaces.end(); ++point) {
            if (const std::size_t run = point->second * seeds.size() + seed->second; record.shard.holds(run))
                take(run, report);
        }
    }
}

Names chartPaths(const std::string& folder, const ChartPlan& chart) {
    Names paths;
    for (const char* ending : {"pdf", "svg", "png", "csv"})
        paths.push_back(fmt::format("{}/charts/{}.{}", folder, chart.name, ending));
    return paths;
}

SweepFolder::SweepFolder(std::string path, const SweepRecord& record)
    : path_(std::move(path)), record_(record), lock_(qt(path_ + "/lock")), journal_(journalPath(path_)) {
    makeFolder(path_);
    // A sweep may take days, so only the death of its process makes a lock stale.
    lock_.setStaleLockTime(0);
    if (!lock_.tryLock(0))
        throw std::runtime_error(path_ + (lock_.error() == QLockFile::LockFailedError
                                              ? ": another sweep is writing here; if none is, delete the file 'lock'"
                                              : ": cannot be written: it is read-only, or its disk is full"));
    // Only once the record is written, so that a full disk costs nothing that was here.
    const Names outdated = outdatedFiles();
    record.write(path_);
    for (const std::string& file : outdated)
        QFile::remove(qt(file));
    if (!journal_.open(QIODevice::ReadWrite))
        throw std::runtime_error(fmt::format("{}: cannot be written: {}", journal_.fileName().toStdString(),
                                             journal_.errorString().toStdString()));
    // A sweep that was killed may have left half a line.
    const bool torn = journal_.size() > 0 && journal_.seek(journal_.size() - 1) && journal_.read(1) != "\n";
    if (torn)
        append("\n");
}

/// The tables and charts of an earlier sweep, unless that was this very one.
Names SweepFolder::outdatedFiles() const {
    Names paths{path_ + "/runs.csv", path_ + "/summary.csv"};
    try {
        const SweepRecord earlier = SweepRecord::read(path_);
        if (earlier.pointKeys == record_.pointKeys && earlier.experiment->text == record_.experiment->text &&
            earlier.shard.number == record_.shard.number && earlier.shard.count == record_.shard.count)
            return {};
        for (const ChartPlan& chart : earlier.experiment->charts)
            std::ranges::copy(chartPaths(path_, chart), std::back_inserter(paths));
    } catch (const InputError&) {
        // With no record, nothing here is known to be a sweep's.
        return {};
    }
    return paths;
}

void SweepFolder::append(const QByteArray& bytes) {
    if (journal_.write(bytes) != bytes.size() || !journal_.flush())
        throw std::runtime_error(fmt::format("{}: cannot be written: {}", journal_.fileName().toStdString(),
                                             journal_.errorString().toStdString()));
}

void SweepFolder::remember(std::size_t run, QJsonObject report) {
    report["point"] = qt(record_.pointKeys[record_.experiment->pointOf(run)]);
    report["seed"] = static_cast<qint64>(record_.experiment->seedOf(run));
    append(QJsonDocument(report).toJson(QJsonDocument::Compact) + '\n');
}

void SweepFolder::writeTables(const Findings& findings) const {
    findings.writeRuns(path_ + "/runs.csv");
    if (record_.shard.count == 1)
        findings.writeSummary(path_ + "/summary.csv");
}

} // namespace motelens
