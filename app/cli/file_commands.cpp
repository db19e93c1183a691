#include "app/cli/command_line.h"
#include "app/cli/commands.h"
#include "io/files.h"
#include "io/import/import.h"
#include "io/loader.h"
#include "io/result_files.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "model/settings.h"

#include <QDir>
#include <QDirIterator>
#include <QFileInfo>
#include <QResource>

#include <fmt/format.h>

namespace motelens::commands {
namespace {

template <class Owner>
std::string referenceTable(const std::vector<Setting<Owner>>& settings) {
    std::string text = "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n";
    for (const Setting<Owner>& setting : settings) {
        const std::string usual = tomlText(setting.get(Owner()));
        const bool blank = usual.empty() || usual == "[]" || usual == "\"\"" || setting.key == "epoch";
        text += fmt::format("| `{}` | {}{} | {} | {} |\n", setting.key, setting.expectation(),
                            setting.unit.empty() ? "" : " (" + setting.unit + ')',
                            blank ? setting.otherwise : '`' + usual + '`', setting.help);
    }
    return text;
}

} // namespace

void import(const QStringList& arguments) {
    CommandLine line("import FILE -o SCENARIO [options]",
                     qt(fmt::format("Makes a runnable scenario from {}.", importableKinds())));
    line.addOption({"o", "output"}, "The scenario to write.", "SCENARIO");
    line.addOption({"columns"}, "Read the file as a trace with these columns, as in epoch,id,,light.", "NAMES");
    line.addOption({"site"}, "Which of the file's IoT-LAB sites to take.", "NAME");
    line.addOption({"least-gain"}, "The weakest gain that counts as a link, in dB (default -90).", "DB");
    line.addOption({"set"}, "Change a setting, as in --set radio.range=7. May be repeated.", "KEY=VALUE");
    if (!line.parse(arguments))
        return;
    const std::string path = line.required("o");
    if (QFileInfo(qt(path)) == QFileInfo(qt(line.file())))
        line.fail("the scenario would replace the file that it is made from");
    ImportOptions options{line.value("site"), Decibels(static_cast<double>(line.integer("least-gain", -200, 0, -90))),
                          parseScenario("format = 1", path, line.overrides()).data};
    for (const QString& name : line.has("columns") ? qt(line.value("columns")).split(',') : QStringList())
        options.data.columns.push_back(name.trimmed().toStdString());

    Import imported = importFile(line.file(), options);
    if (std::string& trace = imported.scenario.data.file; !trace.empty())
        trace = QFileInfo(qt(path)).absoluteDir().relativeFilePath(qt(trace)).toStdString();
    const Scenario scenario = parseScenario(scenarioText(imported.scenario), path, line.overrides());
    const auto setup = Loader().setup(scenario);
    writeFile(path, scenarioText(scenario));
    std::string report = fmt::format("Read {}: {}, {}.\n", imported.kind, counted(setup->topology().size(), "node"),
                                     counted(setup->topology().links.usableCount(), "link"));
    for (const std::string& note : imported.notes)
        report += fmt::format("  {}\n", note);
    print(report);
}

void exportNetwork(const QStringList& arguments) {
    CommandLine line("export SCENARIO -o FILE [options]",
                     "Writes the network as GraphML, or as FILE.csv and FILE-links.csv.");
    line.addScenarioOptions();
    line.addOption({"o", "output"}, "A .graphml or .csv file.", "FILE");
    if (line.parse(arguments))
        motelens::exportNetwork(line.required("o"), *Loader().topology(line.scenario()));
}

void examples(const QStringList& arguments) {
    CommandLine line("examples [DIR]", "Copies the examples to a folder, by default ./scenarios. It replaces no file.");
    if (!line.parse(arguments))
        return;
    const QDir bundled(":/scenarios");
    const QDir folder(line.hasFile() ? qt(line.file()) : "scenarios");
    std::size_t copied = 0, kept = 0;
    for (QDirIterator files(bundled.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        const QFileInfo copy(folder.filePath(bundled.relativeFilePath(files.next())));
        if (copy.exists()) {
            ++kept;
            continue;
        }
        makeFolder(copy.path().toStdString());
        writeFile(copy.filePath().toStdString(), QResource(files.filePath()).uncompressedData().toStdString());
        ++copied;
    }
    print(fmt::format("Copied {} to {}{}.\n", counted(copied, "file"), folder.path().toStdString(),
                      kept == 0 ? "" : fmt::format(", and left {} as found", kept)));
}

void reference(const QStringList& arguments) {
    if (CommandLine line("settings", "Lists every key of a scenario, as Markdown."); line.parse(arguments))
        print(fmt::format("# Settings\n\nEvery key of a scenario, as `motelens settings` prints them. "
                          "[Scenarios](scenarios.md) explains the file.\n\n{}\n"
                          "## `[attributes.NAME]`\n\n{}\n## `[[events]]`\n\n{}",
                          referenceTable(scenarioSettings()), referenceTable(attributeSettings()),
                          referenceTable(eventSettings())));
}

} // namespace motelens::commands
