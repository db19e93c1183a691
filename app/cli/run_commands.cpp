#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/loader.h"
#include "io/pcap_writer.h"
#include "io/result_files.h"
#include "run/explain.h"
#include "run/lower_bound.h"

namespace motelens::commands {

namespace {

constexpr std::size_t mostMissingRows = 10'000;

} // namespace

void run(const QStringList& arguments) {
    CommandLine line("run SCENARIO [options]", "Simulates a scenario and prints a summary.");
    line.addScenarioOptions();
    line.addOption({"out"}, "Write results.csv, nodes.csv and summary.json to this folder.", "DIR");
    line.addOption({"json"}, "Print the summary as summary.json has it.");
    line.addOption({"pcap"}, "Write every frame to this capture file, for Wireshark.", "FILE");
    line.addOption({"missing"}, "Write the first 10,000 rows that were not delivered, and why, to this CSV file.",
                   "FILE");
    line.addOption({"to-death"}, "Also run on until some source can no longer deliver, as lifetime.run does.");
    if (!line.parse(arguments))
        return;

    const auto setup = Loader().setup(line.scenario());
    if (line.has("out"))
        makeFolder(line.required("out"));
    std::optional<PcapWriter> capture;
    if (line.has("pcap"))
        capture.emplace(line.required("pcap"), setup);
    Run run(setup, line.has("out"), capture ? &*capture : nullptr);
    std::optional<LifeStudy> life;
    std::optional<std::uint64_t> leastFrames;
    {
        ProgressLine progress;
        run.finish(progress.of("Simulating"));
        if (capture)
            capture->commit();
        leastFrames = lowerBound(*setup, progress.of("Finding the lower bound"));
        if (line.has("to-death") || setup->scenario.lifetime.run)
            life = studyLife(*setup, progress.of("Running to death"));
        if (line.has("out"))
            writeResultFiles(line.value("out"), run.simulation, run.results, progress.of("Writing rows"), life,
                             leastFrames);
        if (line.has("missing")) {
            History history(setup);
            history.seek(run.simulation.moment(), progress.of("Tracing"));
            writeMissingRows(line.required("missing"),
                             findMissingRows(history, setup->queryStages().front(), mostMissingRows), *setup);
        }
    }
    Summary summary = summarise(run.simulation, run.results);
    summary.life = life;
    summary.leastFrames = leastFrames;
    print(line.has("json") ? summaryJson(summary) : summaryText(summary));
}

void explain(const QStringList& arguments) {
    CommandLine line("explain SCENARIO [options]", "Prints the query's plan and its estimated cost.");
    line.addScenarioOptions();
    if (!line.parse(arguments))
        return;
    const auto setup = Loader().setup(line.scenario());
    const std::string candidates = explainCandidates(*setup);
    print(explainPlan(*setup) + '\n' + explainCost(*setup) + (candidates.empty() ? "" : '\n' + candidates) + '\n' +
          explainBound(lowerBound(*setup).value()));
}

} // namespace motelens::commands
