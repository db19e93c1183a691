#include "experiments/sweep.h"

#include "experiments/run_report.h"
#include "experiments/sweep_folder.h"
#include "io/files.h"
#include "run/summary.h"

#include <QFileInfo>

#include <fmt/format.h>

namespace motelens {
namespace {

/// Empty if they are shards of one sweep.
std::string mismatch(const SweepRecord& record, const SweepRecord& first) {
    if (record.build != first.build)
        return "was run by another build of Motelens";
    if (record.pointKeys != first.pointKeys)
        return "has other settings or data";
    if (record.experiment->seeds != first.experiment->seeds)
        return "has other seeds";
    if (record.shard.count != first.shard.count)
        return fmt::format("is one of {} shards, not of {}, and so is cut differently", record.shard.count,
                           first.shard.count);
    return {};
}

/// The shards that have been accepted, by number.
using Shards = std::map<std::size_t, std::string>;

Names missingShards(const Shards& shards, std::size_t count) {
    Names missing;
    for (std::size_t number = 1; number <= count; ++number) {
        if (!shards.contains(number))
            missing.push_back(fmt::format("{}/{}", number, count));
    }
    return missing;
}

std::size_t runsLacking(const Findings& findings, Shard shard) {
    std::size_t lacking = 0;
    for (std::size_t run = shard.number - 1; run < findings.runs.size(); run += shard.count)
        lacking += findings.runs[run].state == RunOutcome::State::Waiting ? 1 : 0;
    return lacking;
}

} // namespace

SweepResult mergeShards(const Names& shardFolders, const std::string& folder) {
    std::optional<SweepRecord> whole;
    std::optional<Findings> findings;
    Shards shards;
    Names faults;
    for (const std::string& path : shardFolders) {
        try {
            if (QFileInfo::exists(qt(path)) && QFileInfo(qt(path)) == QFileInfo(qt(folder)))
                throw InputError({path}, "a shard's folder cannot also take the merged results");
            const SweepRecord record = SweepRecord::read(path);
            const auto [number, count] = record.shard;
            if (!whole)
                findings.emplace(whole.emplace(record).experiment);
            if (const std::string why = mismatch(record, *whole); !why.empty())
                throw InputError({path}, fmt::format("does not match {}: it {}", shards.begin()->second, why));
            if (const auto [earlier, isNew] = shards.emplace(number, path); !isNew)
                throw InputError({path}, fmt::format("is shard {}/{}, as {} is", number, count, earlier->second));
            readJournal(path, record, [&](std::size_t run, const QJsonObject& report) {
                findings->runs[run] = outcomeOf(report, *whole->experiment);
            });
            if (const std::size_t lacking = runsLacking(*findings, record.shard); lacking > 0)
                throw InputError({path}, fmt::format("shard {}/{} lacks {}; run it again to resume it", number, count,
                                                     counted(lacking, "run")));
        } catch (const InputError& error) {
            faults.emplace_back(error.what());
        }
    }
    if (const Names missing = whole ? missingShards(shards, whole->shard.count) : Names(); !missing.empty())
        faults.push_back(fmt::format("missing: shard{} {}", missing.size() == 1 ? "" : "s", listed(missing, "and")));
    if (!faults.empty() || !whole)
        throw InputError({}, fmt::format("the shards cannot be merged:\n  {}", fmt::join(faults, "\n  ")));

    // With the shards' journals in it, the merged folder resumes like any other.
    whole->shard = {};
    SweepFolder merged(folder, *whole);
    std::vector<bool> known(findings->runs.size());
    readJournal(folder, *whole,
                [&](std::size_t run, const QJsonObject& report) { known[run] = !report.contains("error"); });
    for (const auto& [number, path] : shards) {
        readJournal(path, *whole, [&](std::size_t run, const QJsonObject& report) {
            if (!known[run])
                merged.remember(run, report);
        });
    }
    merged.writeTables(*findings);
    return {std::move(*findings), {known.size(), known.size()}};
}

} // namespace motelens
