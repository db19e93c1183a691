#include "experiments/findings.h"

#include "experiments/statistics.h"
#include "io/csv_writer.h"
#include "run/summary.h"

#include <fmt/format.h>

namespace motelens {
namespace {

using State = RunOutcome::State;

Names headingsOf(const Experiment& experiment, std::initializer_list<Names> rest) {
    Names headings;
    std::ranges::transform(experiment.factors, std::back_inserter(headings), &Factor::name);
    for (const Names& group : rest) {
        // `epochs`, for one, can be both varied and measured.
        for (const std::string& name : group)
            headings.push_back(std::ranges::count(headings, name) > 0 ? "run." + name : name);
    }
    return headings;
}

CsvText& beginRow(CsvWriter& file, const Experiment& experiment, std::size_t point) {
    CsvText& row = file.row();
    for (std::size_t factor = 0; factor < experiment.factors.size(); ++factor) {
        const Level& level = experiment.factors[factor].levels[experiment.levelAt(point, factor)];
        isNull(level.number) ? row.text(level.label) : row.number(level.number);
    }
    return row;
}

} // namespace

Numbers Findings::sample(std::size_t point, std::size_t measure) const {
    Numbers values;
    for (const RunOutcome& run : std::span(runs).subspan(point * experiment->seeds.size(), experiment->seeds.size()))
        values.push_back(run.state == State::Done ? run.measures[measure] : null);
    return values;
}

std::size_t Findings::count(State state) const {
    return static_cast<std::size_t>(std::ranges::count(runs, state, &RunOutcome::state));
}

Names Findings::warnings() const {
    constexpr std::size_t mostFailures = 10;
    Names lines;
    for (std::size_t run = 0; run < runs.size() && lines.size() < mostFailures; ++run) {
        if (runs[run].state == State::Failed)
            lines.push_back(fmt::format("the run with {} failed: {}", experiment->describeRun(run), runs[run].remark));
    }
    if (const std::size_t failed = count(State::Failed); failed > mostFailures)
        lines.push_back(fmt::format("{} more failed; runs.csv says why", grouped(failed - mostFailures)));
    if (const auto first = std::ranges::find(runs, true, &RunOutcome::fellBack); first != runs.end())
        lines.push_back(
            fmt::format("{} fell back to {}, since the strategy does not apply; the first has {}",
                        counted(static_cast<std::size_t>(std::ranges::count(runs, true, &RunOutcome::fellBack)), "run"),
                        first->remark, experiment->describeRun(static_cast<std::size_t>(first - runs.begin()))));
    for (std::size_t measure = 0; measure < experiment->measures.size(); ++measure) {
        const auto lacks = [&](const RunOutcome& run) {
            return run.state == State::Done && isNull(run.measures[measure]);
        };
        if (std::ranges::all_of(runs, lacks))
            lines.push_back(fmt::format("no run gave a value for {}", inQuotes(experiment->measures[measure])));
    }
    return lines;
}

void Findings::writeRuns(const std::string& path) const {
    CsvWriter file(path, headingsOf(*experiment, {{"seed", "strategy"}, experiment->measures, {"error", "seconds"}}));
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const RunOutcome& run = runs[index];
        if (run.state == State::Waiting)
            continue;
        const bool done = run.state == State::Done;
        CsvText& row = beginRow(file, *experiment, experiment->pointOf(index));
        row.number(experiment->seedOf(index)).text(done ? run.remark : "");
        for (std::size_t measure = 0; measure < experiment->measures.size(); ++measure)
            row.number(done ? run.measures[measure] : null);
        row.text(done ? "" : run.remark).number(run.seconds).endRow();
    }
    file.commit();
}

void Findings::writeSummary(const std::string& path) const {
    CsvWriter file(path, headingsOf(*experiment, {{"measure", "n", "mean", "sd", "ci95_low", "ci95_high"}}));
    for (std::size_t point = 0; point < experiment->pointCount(); ++point) {
        for (std::size_t measure = 0; measure < experiment->measures.size(); ++measure) {
            const auto [count, mean, deviation, margin] = estimate(sample(point, measure));
            CsvText& row = beginRow(file, *experiment, point).text(experiment->measures[measure]);
            row.number(count).number(mean).number(deviation).number(mean - margin).number(mean + margin).endRow();
        }
    }
    file.commit();
}

} // namespace motelens
