#include "app/window/main_window.h"

#include "app/window/help_menu.h"
#include "app/window/query_ideas_menu.h"
#include "widgets/canvas/canvas.h"
#include "widgets/dialogs/gallery_dialog.h"
#include "widgets/panels/notice_bar.h"

#include <QApplication>
#include <QCloseEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>

namespace motelens {

MainWindow::Look::Look() {
    Theme::of(QSettings().value("dark", Theme::of(QApplication::palette()).dark).toBool()).apply();
}

MainWindow::MainWindow(const QString& path)
    : workspace_(this), files_(workspace_, document_, engine_), edits_(workspace_, document_, engine_),
      playback_(workspace_, engine_), view_(workspace_, document_, engine_), presenter_(workspace_, document_, engine_),
      overlays_(workspace_, document_, engine_), live_(workspace_, document_, engine_, files_),
      experiments_(workspace_, document_, files_) {
    addQueryIdeas(workspace_, document_, engine_);
    addHelpMenu(workspace_);
    setWindowIcon(icon("motelens"));
    setAcceptDrops(true);
    const auto entitle = [this] {
        setWindowTitle((engine_.live() ? "Sink" : document_.name().replace("[*]", "[*][*]")) + "[*] \u2013 Motelens");
        setWindowModified(document_.isModified());
    };
    connect(&document_, &Document::stateChanged, this, entitle);
    connect(&engine_, &Engine::liveChanged, this, entitle);
    connect(&document_, &Document::replaced, &playback_, &PlaybackController::pause);

    const QSettings settings;
    // The title bar is added to this size, and would push the status line off the screen.
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, 3 * fontMetrics().height())));
    restoreGeometry(settings.value("geometry").toByteArray());
    restoreState(settings.value("layout").toByteArray());
    document_.replace(ScenarioFile::open(examplePaths().front().toStdString()), false);
    workspace_.canvas->setFocus();
    openSoon(path);
}

MainWindow::~MainWindow() {
    // The widgets outlive the controllers, and an editor that loses the focus as it goes would call on them.
    for (QWidget* widget : findChildren<QWidget*>())
        widget->blockSignals(true);
    document_.history().blockSignals(true);
    engine_.worker().stop();
}

void MainWindow::open(const QString& path) {
    workspace_.notice->guard([&] { files_.open(path); });
}

void MainWindow::openSoon(const QString& path) {
    QTimer::singleShot(0, this, [this, path] {
        open(path);
        if (workspace_.notice->isHidden())
            files_.offerLeftover();
    });
}

void MainWindow::closeEvent(QCloseEvent* event) {
    playback_.pause();
    if (!files_.mayDiscard())
        return event->ignore();
    view_.present(false);
    QSettings settings;
    settings.setValue("geometry", saveGeometry());
    settings.setValue("layout", saveState());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    openSoon(event->mimeData()->urls().value(0).toLocalFile());
}

} // namespace motelens
