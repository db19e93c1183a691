#include "experiments/experiment.h"

#include "io/files.h"

#include <algorithm>
#include <fmt/format.h>

namespace motelens {
namespace {

/// The points that the factors from `first` on make among themselves.
std::size_t combinations(const std::vector<Factor>& factors, std::size_t first) {
    std::size_t count = 1;
    for (std::size_t factor = first; factor < factors.size(); ++factor)
        count *= factors[factor].levels.size();
    return count;
}

} // namespace

bool Factor::isNumeric() const {
    return std::ranges::none_of(levels, isNull, &Level::number);
}

std::size_t Experiment::pointCount() const {
    return combinations(factors, 0);
}

std::size_t Experiment::levelAt(std::size_t point, std::size_t factor) const {
    return point / combinations(factors, factor + 1) % factors[factor].levels.size();
}

const std::string& Experiment::labelAt(std::size_t point, std::size_t factor) const {
    return factors[factor].levels[levelAt(point, factor)].label;
}

std::size_t Experiment::withLevel(std::size_t point, LevelChoice choice) const {
    const std::size_t stride = combinations(factors, choice.factor + 1);
    return point - levelAt(point, choice.factor) * stride + choice.level * stride;
}

Names Experiment::settingsAt(std::size_t point) const {
    Names all = settings;
    for (std::size_t factor = 0; factor < factors.size(); ++factor)
        std::ranges::copy(factors[factor].levels[levelAt(point, factor)].settings, std::back_inserter(all));
    return all;
}

std::string Experiment::describeRun(std::size_t run) const {
    std::string words;
    for (std::size_t factor = 0; factor < factors.size(); ++factor)
        words += fmt::format("{} = {}, ", factors[factor].name, labelAt(pointOf(run), factor));
    return fmt::format("{}seed {}", words, seedOf(run));
}

Names termsOf(const std::string& measure) {
    Names terms;
    for (const QString& term : qt(measure).split('+'))
        terms.push_back(term.trimmed().toStdString());
    return terms;
}

} // namespace motelens
