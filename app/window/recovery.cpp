#include "app/window/recovery.h"

#include "io/files.h"
#include "io/scenario_reader.h"
#include "io/scenario_writer.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStandardPaths>
#include <QUuid>

namespace motelens {
namespace {

constexpr std::chrono::milliseconds editingPause{500};

QDir folder() {
    const QString path = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation) + "/recovery";
    QDir().mkpath(path);
    return path;
}

} // namespace

Recovery::Recovery(Document& document)
    : document_(document), path_(folder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")),
      lock_(path_ + ".lock") {
    lock_.tryLock();
    pause_.setSingleShot(true);
    pause_.setInterval(editingPause);
    connect(&pause_, &QTimer::timeout, this, &Recovery::update);
    for (const auto signal : {&Document::edited, &Document::stateChanged}) {
        connect(&document, signal, this, [this] {
            if (!pause_.isActive())
                pause_.start();
        });
    }
}

Recovery::~Recovery() {
    worker_.stop();
    QFile::remove(path_);
}

void Recovery::updateNow() {
    update();
    worker_.wait();
}

void Recovery::update() {
    if (!document_.isModified())
        return worker_.post("copy", [path = path_](const KeepGoing&) { QFile::remove(path); });
    worker_.post("copy", [path = path_, name = document_.name(), file = document_.file()](const KeepGoing& wanted) {
        if (wanted(0)) {
            const QJsonObject copy{
                {"name", name}, {"path", qt(file.scenario.path)}, {"text", qt(scenarioText(file.scenario, file.text))}};
            writeFile(path.toStdString(), QJsonDocument(copy).toJson().toStdString());
        }
    });
}

std::optional<Recovery::Leftover> Recovery::findLeftover() const {
    for (const QFileInfo& entry : folder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
        const QString path = entry.filePath();
        // The lock of a window that is still open cannot be taken, however old it is.
        auto lock = std::make_shared<QLockFile>(path + ".lock");
        lock->setStaleLockTime(0);
        QFile file(path);
        if (path == path_ || !lock->tryLock() || !file.open(QIODevice::ReadOnly))
            continue;
        const QJsonObject copy = QJsonDocument::fromJson(file.readAll()).object();
        const auto open = [copy] {
            const std::string original = copy["path"].toString().toStdString();
            const std::string text = copy["text"].toString().toStdString();
            return ScenarioFile{parseScenario(text, original), text};
        };
        return Leftover{copy["name"].toString(), open, [path, lock] { QFile::remove(path); }};
    }
    return std::nullopt;
}

} // namespace motelens
