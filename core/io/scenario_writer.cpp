#include "io/scenario_writer.h"

#include "io/files.h"
#include "io/scenario_reader.h"
#include "io/toml_text.h"
#include "model/settings.h"

#include <QDir>
#include <QFileInfo>

namespace motelens {
namespace {

void patch(TomlText& text, const Names& within, const std::vector<Assignment>& before,
           const std::vector<Assignment>& after) {
    const auto pathTo = [&](const Names& key) {
        Names path = within;
        path.insert(path.end(), key.begin(), key.end());
        return path;
    };
    for (const auto& [key, value] : before) {
        if (std::ranges::find(after, key, &Assignment::first) == after.end())
            text.remove(pathTo(key));
    }
    for (const Assignment& assignment : after) {
        if (std::ranges::find(before, assignment) == before.end())
            text.set(pathTo(assignment.first), tomlText(assignment.second));
    }
}

std::ptrdiff_t likeness(const ScriptedEvent& a, const ScriptedEvent& b) {
    const std::vector<Assignment> others = assignmentsOf(b);
    return std::ranges::count_if(assignmentsOf(a),
                                 [&](const Assignment& each) { return std::ranges::count(others, each) > 0; });
}

/// Events have no names. Where some are gone, each that is left is paired with the one most like it that it could be.
void patchEvents(TomlText& text, std::span<const ScriptedEvent> before, const std::vector<ScriptedEvent>& after) {
    const std::size_t existing = before.size();
    for (std::size_t index = 0; !before.empty(); ++index) {
        const std::size_t left = after.size() - std::min(index, after.size());
        const auto candidates =
            before.first(before.size() - std::min(before.size(), std::max<std::size_t>(left, 1)) + 1);
        const auto match = left == 0 ? before.end() : std::ranges::max_element(candidates, {}, [&](const auto& each) {
            return likeness(each, after[index]);
        });
        for (auto gone = before.begin(); gone != match; ++gone)
            text.remove({"events", std::to_string(index)});
        if (left == 0)
            break;
        patch(text, {"events", std::to_string(index)}, assignmentsOf(*match), assignmentsOf(after[index]));
        before = {match + 1, before.end()};
    }
    for (std::size_t index = existing; index < after.size(); ++index) {
        TomlText::Entries entries;
        for (const auto& [key, value] : assignmentsOf(after[index]))
            entries.emplace_back(key.front(), tomlText(value));
        text.append("events", entries);
    }
}

} // namespace

bool sameScenario(const Scenario& a, const Scenario& b) {
    return a.events == b.events && std::ranges::is_permutation(assignmentsOf(a), assignmentsOf(b));
}

std::string scenarioText(const Scenario& edited, const std::string& original) {
    std::string start = original.empty() ? "format = 1\n" : original;
    const Scenario before = parseScenario(start, edited.path);
    if (sameScenario(before, edited))
        return start;
    TomlText text(start);
    for (const AttributeSettings& attribute : before.attributes) {
        if (std::ranges::find(edited.attributes, attribute.name, &AttributeSettings::name) == edited.attributes.end())
            text.remove({"attributes", attribute.name});
    }
    patch(text, {}, assignmentsOf(before), assignmentsOf(edited));
    patchEvents(text, before.events, edited.events);
    if (!sameScenario(parseScenario(text.text(), edited.path), edited))
        throw std::logic_error("the edited scenario would not read back as it is");
    return text.text();
}

void relocate(Scenario& scenario, const std::string& path) {
    const QDir folder = QFileInfo(qt(path)).absoluteDir();
    for (const Setting<Scenario>& setting : scenarioSettings()) {
        const std::string written = setting.namesFile() ? std::get<std::string>(setting.get(scenario)) : "";
        if (written.empty() || QDir::isAbsolutePath(qt(written)) || scenario.path.starts_with(':'))
            continue;
        if (QFileInfo(qt(scenario.path)).absoluteDir() != folder)
            setting.set(scenario,
                        folder.relativeFilePath(QFileInfo(qt(resolvePath(written, scenario.path))).absoluteFilePath())
                            .toStdString());
    }
    scenario.path = path;
}

} // namespace motelens
