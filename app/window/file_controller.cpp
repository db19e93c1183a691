#include "app/window/file_controller.h"

#include "app/window/figure_exports.h"
#include "io/import/import.h"
#include "io/pcap_writer.h"
#include "io/recording.h"
#include "io/result_files.h"
#include "io/trace_reader.h"
#include "run/lower_bound.h"
#include "widgets/canvas/canvas.h"
#include "widgets/chart.h"
#include "widgets/dialogs/gallery_dialog.h"
#include "widgets/dialogs/new_dialog.h"
#include "widgets/dialogs/trace_dialog.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/picture_export.h"

#include <QFileDialog>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QToolBar>

namespace motelens {
namespace {

constexpr int mostRecent = 8;
const QString pictureFilters = "PNG (*.png);;SVG (*.svg);;PDF (*.pdf)";

} // namespace

FileController::FileController(const Workspace& workspace, Document& document, Engine& engine)
    : workspace_(workspace), document_(document), engine_(engine), recovery_(document) {
    QMenu* menu = workspace.fileMenu;
    const auto create = [this] {
        if (NewDialog dialog(workspace_.window); dialog.exec() == QDialog::Accepted && mayDiscard())
            document_.replace({dialog.scenario()}, false);
    };
    const auto pickExample = [this] {
        if (GalleryDialog dialog(workspace_.window); dialog.exec() == QDialog::Accepted)
            open(dialog.chosenPath());
    };
    const auto pickFile = [this] {
        open(QFileDialog::getOpenFileName(workspace_.window, "Open a Scenario, a Network or Readings", folder()));
    };
    workspace.mainBar->addActions({workspace.add(menu, "&New\u2026", QKeySequence::New, create, "new"),
                                   workspace.add(menu, "E&xamples\u2026", Qt::CTRL | Qt::Key_E, pickExample, "gallery"),
                                   workspace.add(menu, "&Open\u2026", QKeySequence::Open, pickFile, "open")});
    QMenu* recent = menu->addMenu("Open &Recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] { fillRecent(recent); });
    workspace.mainBar->addAction(workspace.add(
        menu, "&Save", QKeySequence::Save, [this] { save(false); }, "save"));
    workspace.add(menu, "Save &As\u2026", Qt::CTRL | Qt::SHIFT | Qt::Key_S, [this] { save(true); });
    addExports();
    menu->addSeparator();
    workspace.add(menu, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { workspace_.window->close(); });
}

void FileController::addExports() {
    QMenu* menu = workspace_.fileMenu->addMenu(icon("export"), "&Export");
    workspace_.addMenuButton(menu);
    const auto add = [&](const QString& name, const QString& filters,
                         const std::function<void(const std::string&)>& write) {
        return workspace_.add(menu, name + "\u2026", {}, [=, this] {
            shownSetup();
            const QString title = "Export " + name;
            const std::string path =
                filters.isEmpty() ? QFileDialog::getExistingDirectory(workspace_.window, title, folder()).toStdString()
                                  : askPath(title, filters);
            if (!path.empty())
                write(path);
        });
    };
    const auto inForeground =
        [this](const std::string& path,
               const std::function<void(const std::shared_ptr<const Setup>&, const KeepGoing&)>& job) {
            const auto setup = workspace_.canvas->snapshot()->main().setup;
            if (runInForeground(workspace_.window, "Exporting\u2026",
                                [&](const KeepGoing& keepGoing) { job(setup, keepGoing); }))
                workspace_.say("Exported to " + qt(path));
        };
    add("Picture of the Network", pictureFilters, [=, this](const std::string& path) {
        const HeldScene held = workspace_.canvas->holdScene();
        inForeground(path, [&](auto&&...) {
            exportPicture(path, held.scene().area.size().toSize(), 2,
                          [&](QPainter& painter, bool vector) { held.scene(vector).paint(painter); });
        });
    });
    addFigureExports(workspace_, menu);
    QAction* chart = workspace_.add(menu, "Chart\u2026", {}, [this] {
        if (workspace_.chart->chartData().series.empty())
            throw std::runtime_error("There is no chart yet. Open the Charts tab to run each strategy.");
        workspace_.chart->exportAs();
    });
    connect(workspace_.exportChartButton, &QPushButton::clicked, chart, &QAction::trigger);
    QAction* results = add("Results of the Whole Run", {}, [=](const std::string& path) {
        inForeground(path, [&](const auto& setup, const KeepGoing& keepGoing) {
            if (Run run(setup, true); run.finish(keepGoing))
                writeResultFiles(path, run.simulation, run.results, keepGoing, {},
                                 lowerBound(run.simulation.setup(), keepGoing));
        });
    });
    QAction* frames = add("Frames of the Whole Run", "Packet capture (*.pcap)", [=](const std::string& path) {
        inForeground(path, [&](const auto& setup, const KeepGoing& keepGoing) {
            if (PcapWriter capture(path, setup); Run(setup, false, &capture).finish(keepGoing))
                capture.commit();
        });
    });
    for (QAction* ofRun : {results, frames})
        connect(&engine_, &Engine::liveChanged, ofRun, &QAction::setDisabled);
    add("Positions and Links", "CSV (*.csv);;GraphML (*.graphml)", [=](const std::string& path) {
        inForeground(path, [&](const auto& setup, const KeepGoing&) { exportNetwork(path, setup->topology()); });
    });
}

const Setup& FileController::shownSetup() const {
    if (!workspace_.canvas->snapshot())
        throw std::runtime_error("There is nothing to export until the scenario runs.");
    return workspace_.canvas->snapshot()->setup();
}

QString FileController::folder() const {
    const QString known =
        document_.path().isEmpty() ? QSettings().value("recent").toStringList().value(0) : document_.path();
    return known.isEmpty() ? QDir::currentPath() : QFileInfo(known).absolutePath();
}

std::string FileController::askPath(const QString& title, const QString& filters) const {
    QFileDialog dialog(workspace_.window, title, folder(), filters);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    const auto follow = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section("*.", 1, 1).section(')', 0, 0));
    };
    follow(filters);
    connect(&dialog, &QFileDialog::filterSelected, &dialog, follow);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0).toStdString() : "";
}

void FileController::open(const QString& path) {
    if (path.isEmpty())
        return;
    const QString whole = QFileInfo(path).absoluteFilePath();
    if (Recording::isOne(whole.toStdString()) || path.endsWith(".bin", Qt::CaseInsensitive) ||
        path.endsWith(".log", Qt::CaseInsensitive)) {
        openCapture(whole);
        return rememberRecent(whole);
    }
    if (path.endsWith(".experiment.toml", Qt::CaseInsensitive)) {
        openExperiment(whole);
        return rememberRecent(whole);
    }
    if (!path.endsWith(".toml", Qt::CaseInsensitive))
        return import(whole);
    ScenarioFile file;
    if (!runInForeground(workspace_.window, "Opening\u2026",
                         [&](const KeepGoing&) { file = ScenarioFile::open(whole.toStdString()); }) ||
        !mayDiscard())
        return;
    workspace_.notice->hide();
    // Saving the open scenario just now may have changed this very file.
    document_.replace(file.changedOnDisk() ? ScenarioFile::open(whole.toStdString()) : std::move(file), false);
    rememberRecent(document_.path());
}

void FileController::import(const QString& path) {
    ImportOptions options;
    if (looksLikeTrace(path.toStdString())) {
        TraceDialog dialog(path.toStdString(), workspace_.window);
        if (dialog.exec() != QDialog::Accepted)
            return;
        options.data = dialog.settings();
        if (dialog.keepsNetwork() && !engine_.live()) {
            std::optional<Seconds> period;
            if (!runInForeground(workspace_.window, "Importing\u2026", [&](const KeepGoing&) {
                    period = outlineTrace({options.data.file}, options.data).period;
                }))
                return;
            return document_.edit("Import Readings", [&](Scenario& scenario) {
                scenario.period = period.value_or(scenario.period);
                scenario.data = options.data;
                scenario.attributes.clear();
                scenario.workload = {};
            });
        }
    }
    Import imported;
    if (!runInForeground(workspace_.window, "Importing\u2026",
                         [&](const KeepGoing&) { imported = importFile(path.toStdString(), options); }) ||
        !mayDiscard())
        return;
    document_.replace({imported.scenario}, true);
    workspace_.notice->notify(qt("Imported " + imported.kind) +
                                  (imported.notes.empty() ? "." : ": " + qt(imported.notes).join("; ") + '.'),
                              false);
    rememberRecent(path);
}

bool FileController::save(bool askWhere) {
    workspace_.query->commit();
    const std::string path = askWhere || document_.path().isEmpty() ? askPath("Save the Scenario", "Scenario (*.toml)")
                                                                    : document_.path().toStdString();
    if (path.empty())
        return false;
    if (!askWhere && !document_.path().isEmpty() && !document_.file().bytes.empty() &&
        document_.file().changedOnDisk() &&
        QMessageBox::question(workspace_.window, "Save",
                              "Another program has changed the file since it was opened. Replace it?") !=
            QMessageBox::Yes)
        return false;
    ScenarioFile saved = document_.file();
    runInForeground(workspace_.window, "Saving\u2026", [&](const KeepGoing&) { saved = saved.saveAs(path); });
    document_.markSaved(std::move(saved));
    rememberRecent(qt(path));
    workspace_.say("Saved " + qt(path));
    return true;
}

bool FileController::mayDiscard() {
    workspace_.query->commit();
    if (!document_.isModified())
        return true;
    QMessageBox question(QMessageBox::NoIcon, "Unsaved Changes",
                         QString("Save the changes to %1?").arg(document_.name()),
                         QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, workspace_.window);
    question.setTextFormat(Qt::PlainText);
    const int answer = question.exec();
    bool saved = false;
    if (answer == QMessageBox::Save)
        workspace_.notice->guard([&] { saved = save(false); });
    return saved || answer == QMessageBox::Discard;
}

void FileController::offerLeftover() {
    const auto leftover = recovery_.findLeftover();
    if (!leftover)
        return;
    const auto restore = [this, leftover] {
        if (!mayDiscard())
            return;
        document_.replace(leftover->open(), true);
        recovery_.updateNow();
        leftover->discard();
    };
    const auto discard = [this, leftover] {
        leftover->discard();
        offerLeftover();
    };
    workspace_.notice->notify(QString("Motelens stopped with unsaved changes to %1.").arg(leftover->name), false,
                              {{"Restore", restore}, {"Discard", discard}});
}

void FileController::rememberRecent(const QString& path) {
    QSettings settings;
    QStringList recent = QStringList(path) + settings.value("recent").toStringList();
    recent.removeAll("");
    recent.removeDuplicates();
    settings.setValue("recent", recent.mid(0, mostRecent));
}

void FileController::fillRecent(QMenu* menu) {
    menu->clear();
    for (const QString& path : QSettings().value("recent").toStringList())
        menu->addAction(QString(path).replace('&', "&&"), this,
                        [this, path] { workspace_.notice->guard([&] { open(path); }); });
    if (menu->isEmpty())
        menu->addAction("No recent files")->setEnabled(false);
}

} // namespace motelens
