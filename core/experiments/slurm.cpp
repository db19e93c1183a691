#include "experiments/slurm.h"

#include "io/files.h"
#include "io/toml_text.h"
#include "model/settings.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QProcess>

#include <fmt/format.h>

namespace motelens {
namespace {

constexpr int patienceMilliseconds = 120'000;

std::string absolute(const std::string& path) {
    return QFileInfo(qt(path)).absoluteFilePath().toStdString();
}

/// One word of a shell script, whatever is in it.
std::string shellWord(const std::string& text) {
    return '\'' + qt(text).replace('\'', R"('\'')").toStdString() + '\'';
}

/// Gives the job's id. Its log goes to the script's folder.
std::string submit(const std::string& folder, const std::string& name, const std::string& command, Names options,
                   const Names& usersOptions) {
    const std::string script = fmt::format("{}/{}.sh", folder, name);
    writeFile(script, "#!/bin/sh\n" + command + '\n');
    options.insert(options.end(), usersOptions.begin(), usersOptions.end());
    QStringList arguments{"--parsable", qt("--job-name=motelens-" + name), qt("--chdir=" + folder)};
    for (const std::string& option : options)
        arguments << qt(option);
    QProcess sbatch;
    sbatch.start("sbatch", arguments << qt(script));
    if (!sbatch.waitForStarted())
        throw std::runtime_error("sbatch cannot be started; use --slurm on a machine from which jobs are submitted");
    if (!sbatch.waitForFinished(patienceMilliseconds))
        throw std::runtime_error("sbatch did not answer; see with squeue whether it took the " + name);
    // The answer is "ID" or "ID;CLUSTER".
    const QByteArray id = sbatch.readAllStandardOutput().trimmed().split('\n').back().split(';').front();
    if (sbatch.exitStatus() != QProcess::NormalExit || sbatch.exitCode() != 0 || id.toULongLong() == 0)
        throw std::runtime_error(
            fmt::format("Slurm refused the {}: {}", name, sbatch.readAllStandardError().trimmed().toStdString()));
    return id.toStdString();
}

} // namespace

SlurmJobs submitToSlurm(const SweepRecord& record, const std::string& folder, const SlurmRequest& request) {
    const auto& [shards, cores, options, mergeOptions] = request;
    const std::string work = absolute(folder + "/slurm");
    const std::string program = shellWord(QCoreApplication::applicationFilePath().toStdString());
    makeFolder(work);
    // Tasks may wait in the queue for hours, so they read a copy that later edits do not reach.
    const std::string copy = work + "/sweep.experiment.toml";
    TomlText text(record.experiment->text);
    text.set({"scenario"}, tomlText(absolute(resolvePath(record.experiment->scenario, record.experiment->path))));
    writeFile(copy, text.text());
    SlurmJobs jobs;
    jobs.array =
        submit(work, "sweep",
               fmt::format(R"(exec {} sweep {} --jobs {} --shard "$SLURM_ARRAY_TASK_ID/{}" --out {})"
                           R"("$SLURM_ARRAY_TASK_ID")",
                           program, shellWord(copy), cores, shards, shellWord(work + "/shard-")),
               {fmt::format("--array=1-{}", shards), fmt::format("--cpus-per-task={}", cores), "--output=shard-%a.log"},
               options);
    std::string merge = fmt::format("exec {} merge --out {}", program, shellWord(absolute(folder)));
    for (const std::string& option : mergeOptions)
        merge += ' ' + shellWord(option);
    for (std::size_t shard = 1; shard <= shards; ++shard)
        merge += " \\\n    " + shellWord(fmt::format("{}/shard-{}", work, shard));
    try {
        // After any ending, so that the merge's log names the shards that did not finish.
        jobs.merge =
            submit(work, "merge", merge, {"--dependency=afterany:" + jobs.array, "--output=merge.log"}, options);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}\nThe sweep is job {}; when it has ended, run: sh {}", error.what(),
                                             jobs.array, shellWord(work + "/merge.sh")));
    }
    return jobs;
}

} // namespace motelens
