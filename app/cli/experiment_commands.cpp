#include "app/cli/commands.h"
#include "app/cli/picture_options.h"
#include "experiments/experiment_reader.h"
#include "experiments/slurm.h"
#include "experiments/sweep.h"
#include "io/files.h"
#include "widgets/charts/experiment_charts.h"

#include <QRegularExpression>

#include <fmt/format.h>

namespace motelens::commands {
namespace {

constexpr int mostJobs = 4096;
constexpr std::int64_t mostShards = 100'000;
constexpr std::int64_t usualShards = 16;
constexpr PictureFormat usualFormat = picturePresets.front().format;

Shard shardOf(const CommandLine& line) {
    if (!line.has("shard"))
        return {};
    const auto match = QRegularExpression(R"(^(\d{1,9})/(\d{1,9})$)").match(qt(line.value("shard")));
    const std::size_t number = match.captured(1).toUInt(), count = match.captured(2).toUInt();
    if (count < 1 || count > mostShards || number > count)
        line.fail(fmt::format("--shard should be I/N, as in 2/8, with I from 1 to N and N at most {}, but is {}",
                              mostShards, inQuotes(line.value("shard"))));
    // Some schedulers count from 0.
    return {number == 0 ? count : number, count};
}

/// Throws if any run failed.
void report(const SweepResult& result, const std::string& folder) {
    const std::size_t failed = result.findings.count(RunOutcome::State::Failed);
    print(fmt::format("{} ({} reused, {} failed) in {}\n", counted(result.progress.runs, "run"),
                      grouped(result.progress.reused), grouped(failed), folder));
    for (const std::string& warning : result.findings.warnings())
        fmt::print(stderr, "motelens: {}\n", warning);
    if (failed > 0)
        throw std::runtime_error(counted(failed, "run") + " failed");
}

void submit(const CommandLine& line, const SweepRecord& record, const std::string& folder, int cores) {
    const auto shards = static_cast<std::size_t>(line.integer("shards", 1, mostShards, usualShards));
    Names sbatchOptions, mergeOptions;
    for (const QString& option : line.values("sbatch"))
        sbatchOptions.push_back(option.toStdString());
    for (const char* option : {"preset", "dpi"}) {
        if (line.has(option))
            mergeOptions.push_back(fmt::format("--{}={}", option, line.value(option)));
    }
    const SlurmJobs jobs = submitToSlurm(
        record, folder, {std::min(shards, record.experiment->runCount()), cores, sbatchOptions, mergeOptions});
    print(fmt::format("Submitted the sweep as job {} and its merge as job {}. Logs go to {}/slurm.\n", jobs.array,
                      jobs.merge, folder));
}

} // namespace

void sweep(const QStringList& arguments) {
    CommandLine line("sweep EXPERIMENT --out DIR [options]",
                     "Runs an experiment, or the part of it that DIR lacks, and writes its tables and charts.");
    line.addOption({"out"}, "Write runs.csv, summary.csv and the charts to this folder.", "DIR");
    line.addOption({"jobs"}, "Runs at a time; one for each core by default, or one under --slurm.", "N");
    line.addOption({"seeds"}, "Use the seeds 1 to N in place of the experiment's.", "N");
    line.addOption({"shard"}, "Do the Ith of N equal shares, for 'motelens merge'.", "I/N");
    line.addOption({"slurm"}, "Submit the shards as a job array, and a merge that waits for them.");
    line.addOption({"shards"}, "The array's tasks under --slurm; 16 by default.", "N");
    line.addOption({"sbatch"}, "Pass this to sbatch, as in --sbatch=--time=30. May be repeated.", "OPTION");
    addPictureOptions(line);
    if (!line.parse(arguments))
        return;
    if (line.has("slurm") ? line.has("shard") : line.has("shards") || line.has("sbatch"))
        line.fail("--slurm goes with --shards and --sbatch, and --shard goes without them");

    const std::string path = line.file(), folder = line.required("out");
    const auto jobs = static_cast<int>(line.integer("jobs", 1, mostJobs, 0));
    const PictureFormat format = pictureFormatOf(line, usualFormat);
    Experiment experiment = readExperiment(path);
    if (line.has("seeds"))
        experiment = withSeeds(experiment, line.integer("seeds", 1, mostRuns, 1));
    const SweepRecord record = SweepRecord::of(std::move(experiment), shardOf(line));
    if (line.has("slurm"))
        return submit(line, record, folder, std::max(jobs, 1));
    const SweepResult result = [&] {
        ProgressLine shown;
        return runSweep(record, folder, jobs, [&](const Findings&, const SweepProgress& progress) {
            shown.show(progress.text(), progress.share());
            return true;
        });
    }();
    if (record.shard.count == 1)
        writeCharts(result.findings, folder, format);
    report(result, folder);
}

void merge(const QStringList& arguments) {
    CommandLine line("merge DIR... --out DIR [options]",
                     "Joins an experiment's shards, and writes its tables and charts.");
    line.addOption({"out"}, "Write runs.csv, summary.csv and the charts to this folder.", "DIR");
    addPictureOptions(line);
    if (!line.parse(arguments))
        return;
    if (!line.hasFile())
        line.fail("no shard's folder was given");
    const std::string folder = line.required("out");
    const PictureFormat format = pictureFormatOf(line, usualFormat);
    Names shards;
    for (const QString& shard : line.files())
        shards.push_back(shard.toStdString());
    const SweepResult result = mergeShards(shards, folder);
    writeCharts(result.findings, folder, format);
    report(result, folder);
}

} // namespace motelens::commands
