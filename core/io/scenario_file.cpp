#include "io/scenario_file.h"

#include "io/files.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "model/input_limits.h"

#include <QFile>

#include <fmt/format.h>

namespace motelens {
namespace {

std::string bytesOf(const std::string& path) {
    QFile file(qt(path));
    return file.open(QIODevice::ReadOnly)
               ? file.read(std::min<qint64>(file.size(), limits::scenarioBytes)).toStdString()
               : "";
}

} // namespace

ScenarioFile ScenarioFile::open(const std::string& path) {
    std::string text = readText(path, limits::scenarioBytes);
    return {parseScenario(text, path), std::move(text), bytesOf(path)};
}

bool ScenarioFile::changedOnDisk() const {
    return QFile::exists(qt(scenario.path)) && bytesOf(scenario.path) != bytes;
}

ScenarioFile ScenarioFile::saveAs(const std::string& path) const {
    Scenario moved = scenario;
    relocate(moved, path);
    const std::string newText = scenarioText(moved, text);
    const std::string newBytes = newText == text && !bytes.empty() ? bytes : newText;
    writeFile(path, newBytes);
    return {parseScenario(newText, path), newText, newBytes};
}

void forgetChangedPlaces(const Scenario& before, Scenario& after) {
    const std::vector<Assignment> earlier = assignmentsOf(before);
    for (const Assignment& assignment : assignmentsOf(after)) {
        if (const std::string key = fmt::format("{}", fmt::join(assignment.first, "."));
            std::ranges::count(earlier, assignment) == 0)
            after.places[key] = {key};
    }
    if (before.events == after.events)
        return;
    std::erase_if(after.places, [](const auto& place) { return place.first.starts_with("events."); });
    for (std::size_t index = 0; index < after.events.size(); ++index)
        after.places[fmt::format("events.{}", index)] = {
            fmt::format("the event at epoch {}", after.events[index].epoch.number())};
}

} // namespace motelens
