#include "io/files.h"
#include "io/import/import.h"
#include "io/loader.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"
#include "site.h"

#include <QFile>
#include <QTemporaryDir>

namespace motelens::fuzz {
namespace {

void import(const std::string& text) {
    static const QTemporaryDir folder;
    QFile file(folder.filePath("input"));
    require(file.open(QIODevice::WriteOnly) && file.write(QByteArray::fromStdString(text)) >= 0);
    file.close();
    const Import imported = importFile(file.fileName().toStdString());
    Loader().deployment(parseScenario(scenarioText(imported.scenario), "imported.toml"));
}

/// It is never loaded, since it could name any file.
void editScenario(const std::string& text) {
    Scenario scenario = parseScenario(text, "input.toml");
    scenario.title += "!";
    scenario.radio.merge = !scenario.radio.merge;
    scenario.epochs.reset();
    if (!scenario.events.empty())
        scenario.events.erase(scenario.events.begin());
    require(sameScenario(parseScenario(scenarioText(scenario, text), "input.toml"), scenario));
}

void read(char reader, const std::string& text) {
    Scenario scenario;
    if (reader == 'S')
        return editScenario(text);
    if (reader == 'N') {
        scenario.topology.nodeTable = text;
    } else if (reader == 'L') {
        scenario.topology.linkTable = text;
    } else if (reader == 'T') {
        scenario.topology.kind = TopologyKind::Grid;
        scenario.topology.rows = scenario.topology.columns = 2;
        scenario.data.table = text;
    } else {
        return import(text);
    }
    Loader().deployment(scenario);
}

} // namespace
} // namespace motelens::fuzz

/// The first byte says whether the rest is a scenario, nodes, links, a trace, or else a file to import.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        if (size > 0)
            motelens::fuzz::read(static_cast<char>(data[0]), std::string(data + 1, data + size));
    } catch (const motelens::InputError&) {
        return 0;
    }
    return 0;
}
