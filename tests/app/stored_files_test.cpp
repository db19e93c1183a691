#include "app/program.h"
#include "io/scenario_reader.h"
#include "model/settings.h"
#include "support/support.h"

#include <QDirIterator>

#include <sys/stat.h>

using namespace motelens;
using namespace motelens::test;

namespace {

QMap<QString, QByteArray> contentsOf(const Folder& folder) {
    QMap<QString, QByteArray> files;
    for (QDirIterator each(folder.path(), QDir::Files | QDir::Hidden, QDirIterator::Subdirectories); each.hasNext();) {
        const QString name = QDir(folder.path()).relativeFilePath(each.next());
        files[name] = folder.read(name.toStdString());
    }
    return files;
}

QString stored(const std::string& name) {
    return qt(sourcePath("tests/format-1/" + name));
}

} // namespace

/// What users have stored must keep opening, and a write that fails must leave it as it was.
class StoredFilesTest : public QObject {
    Q_OBJECT

private slots:
    void aScenarioOfFormat1Runs() {
        const Folder folder;
        QCOMPARE(runIn(folder, {"run", stored("scenario.toml"), "--out", "."}).errors, "");
        QByteArrayList rows = folder.read("results.csv").trimmed().split('\n');
        std::ranges::sort(rows);
        QCOMPARE(rows.join(' '), "5,3,2,24.25 6,2,1,22 7,2,1,23 7,3,4,26 8,3,4,21 ts,id,zone,temperature");
        QCONTAINS(folder.read("nodes.csv"), "\n3,20,0.5,2,2,");
        QCONTAINS(folder.read("nodes.csv"), ",window\n");
    }

    void everyKeyOfFormat1KeepsItsValue() {
        const std::string path = stored("every-key.toml").toStdString();
        const Scenario scenario = readScenario(path);
        const auto valueIn = [](const auto& settings, const auto& owner, const QString& key) {
            const auto setting = std::ranges::find(settings, key.toStdString(), &SettingInfo::key);
            return setting == settings.end() ? "(no such key)" : qt(tomlText(setting->get(owner)));
        };
        QString section;
        int keys = 0;
        for (const QString& line : qt(readText(path, 1 << 20)).split('\n')) {
            if (line.startsWith('['))
                section = QString(line).remove('[').remove(']') + '.';
            if (!line.contains(" = "))
                continue;
            const QString key = line.section(" = ", 0, 0);
            const QString value = section == "events." ? valueIn(eventSettings(), scenario.events.at(0), key)
                                  : section == "attributes.wind."
                                      ? valueIn(attributeSettings(), scenario.attributes.at(0), key)
                                      : valueIn(scenarioSettings(), scenario, section + key);
            QCOMPARE(key + " = " + value, line);
            ++keys;
        }
        QCOMPARE(keys, 128);
    }

    void anExperimentOfFormat1Runs() {
        const Folder folder;
        QCOMPARE(runIn(folder, {"sweep", stored("experiment.toml"), "--out", "."}).code, 0);
        QCOMPARE(folder.read("runs.csv").count('\n'), 1 + 8);
        for (const char* row : {"\n20,all,3,centralized,4,0,", "\n24,pushed,4,naive,2,0,"})
            QCONTAINS(folder.read("runs.csv"), row);
        for (const char* text : {"Threshold", "Rows delivered", "Everything"})
            QCONTAINS(folder.read("charts/rows.svg"), text);
        QVERIFY(!folder.read("charts/saving.csv").isEmpty());
    }

    void aRecordingOfFormat1ReplaysAndIsATrace() {
        const Folder folder;
        QVERIFY(QFile::copy(stored("recording.db"), qt(folder / "r.db")));
        const Finished replay = runIn(folder, {"sink", "r.db", "--query", "SELECT ts, id, parent, temperature"});
        QCOMPARE(replay.code, 0);
        QCOMPARE(replay.out.count('\n'), 1 + 9);
        QCONTAINS(replay.out, "\n2,3,2,28.5\n");
        Outcome outcome(setUp("topology = { kind = 'line', nodes = 4 }",
                              {"data.file=" + folder / "r.db", "query.text=SELECT ts, SUM(temperature), COUNT(*)"}));
        QSAME_ROWS(outcome.rows(), (Rows{{0, 65, 3}, {1, 67, 3}, {2, 71, 3}}));
    }

    void aFailedWriteIsReportedAndChangesNothing_data() {
        QTest::addColumn<int>("room");
        for (const char* command :
             {"run s.toml --out out", "run s.toml --pcap out/a.pcap", "run s.toml --missing out/a.csv",
              "render s.toml --epoch 1 -o out/a.png", "render s.toml --epoch 1 -o out/a.svg",
              "render s.toml --epoch 1 -o out/a.pdf", "chart s.toml -o out/a.csv", "chart s.toml -o out/a.pdf",
              "export s.toml -o out/a.graphml", "import nodes.txt -o out/a.toml", "sink log --out out",
              "sweep e.toml --out out"})
            QTest::newRow(command) << 10;
        // There is room for the first of these commands' files, but not for all.
        QTest::newRow("run s.toml --out out --set epochs=1") << 500;
        QTest::newRow("export s.toml -o out/a.csv") << 500;
        // A file too long to be buffered is cut short, which is no error at first.
        QTest::newRow("chart s.toml -o out/a.svg") << 500;
    }

    void aFailedWriteIsReportedAndChangesNothing() {
        QFETCH(int, room);
        const QString command = QTest::currentDataTag();
        const Folder folder;
        const auto writeInputs = [&](const std::string& number) {
            folder.write("s.toml", "format = 1\nepochs = 3\nquery.text = 'SELECT x'\n[topology]\nkind = 'grid'\n"
                                   "columns = 4\nrows = " +
                                       number);
            folder.write("e.toml", "format = 1\nscenario = 's.toml'\nmeasures = ['rows']\nseeds = " + number);
            folder.write("nodes.txt", "1 0 0\n2 0.5 " + number);
            folder.write("log", "id=1 count=0 light=" + number + '\n');
        };
        makeFolder(folder / "out");
        writeInputs("3");
        QCOMPARE(runIn(folder, command.split(' ')).code, 0);
        writeInputs("4");
        const auto before = contentsOf(folder);

        const Finished full = runIn(folder, command.split(' '), MOTELENS_PROGRAM, static_cast<rlim_t>(room));
        QCOMPARE(full.code, 1);
        QCONTAINS(full.errors, "cannot be written");
        QVERIFY2(!full.errors.contains("Unknown error"), qPrintable(full.errors));
        QCOMPARE(contentsOf(folder), before);
        // No one, not even root, can write in a folder that is a file.
        const Finished barred = runIn(folder, QString(command).replace(" out", " log/out").split(' '));
        QCOMPARE(barred.code, 1);
        QCONTAINS(barred.errors, "log/out");
        QCOMPARE(contentsOf(folder), before);
    }

    void aPipeIsNeitherReplacedNorHalfRead() {
        const Folder folder;
        QCOMPARE(mkfifo((folder / "pipe").c_str(), 0600), 0);
        QCONTAINS(runIn(folder, {"run", stored("scenario.toml"), "--pcap", "pipe"}).errors, "not an ordinary file");
        QCONTAINS(runIn(folder, {"import", "pipe", "-o", "a.toml"}).errors, "not an ordinary file");
    }
};

QTEST_GUILESS_MAIN(StoredFilesTest)
#include "stored_files_test.moc"
