#include "run/savings.h"

#include "run/comparison.h"

#include <fmt/format.h>

namespace motelens {
namespace {

const std::string& nameOf(const Summary& run) {
    return run.setup->mainStage().asked->name;
}

double framesOf(const Summary& run) {
    return static_cast<double>(run.totals.frames.total());
}

} // namespace

std::vector<StateTable> savingsTables(const std::vector<Summary>& runs) {
    const auto baseline = std::ranges::find(runs, "centralized", nameOf);
    if (baseline == runs.end())
        return {};
    std::vector<Summary> ranked = runs;
    std::ranges::stable_sort(ranked, {}, framesOf);
    std::vector<StateTable> tables{{"Frames against centralized"}};
    for (const Summary& run : ranked) {
        const double change = framesOf(run) / std::max(framesOf(*baseline), 1.0) - 1;
        std::string verdict = framesOf(run) == framesOf(*baseline)
                                  ? "the same"
                                  : fmt::format("{:.1f}% {}", 100 * std::abs(change), change < 0 ? "fewer" : "more");
        // Frames saved by losing rows are no saving.
        if (run.progress.completeness() < 1)
            verdict += fmt::format(", {} complete", percent(run.progress.completeness()));
        if (nameOf(run) != nameOf(*baseline) || run.progress.completeness() < 1)
            tables[0].rows.push_back({nameOf(run), verdict});
    }
    std::map<std::string, Names> byReason;
    for (const std::string& name : strategyNames()) {
        if (std::ranges::find(runs, name, nameOf) == runs.end())
            byReason[underStrategy(*baseline->setup, name)->mainStage().fallbackReason].push_back(name);
    }
    if (!byReason.empty())
        tables.push_back({"No plan for this query"});
    for (const auto& [reason, names] : byReason)
        tables.back().rows.push_back({fmt::format("{}: {}.", listed(names, "and"), reason)});
    return tables;
}

std::string savingsText(const std::vector<Summary>& runs) {
    std::string text;
    for (const StateTable& table : savingsTables(runs)) {
        text += table.title + '\n';
        for (const Names& row : table.rows)
            text += row.size() == 1 ? fmt::format("  {}\n", row[0]) : fmt::format("  {:<13}{}\n", row[0], row[1]);
    }
    return text;
}

} // namespace motelens
