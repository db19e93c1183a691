#pragma once

#include "app/window/edit_controller.h"
#include "app/window/experiment_controller.h"
#include "app/window/file_controller.h"
#include "app/window/live_controller.h"
#include "app/window/overlay_controller.h"
#include "app/window/playback_controller.h"
#include "app/window/presenter.h"
#include "app/window/view_controller.h"

#include <QMainWindow>

namespace motelens {

class MainWindow : public QMainWindow {
public:
    /// Opens the file, or else the default example.
    explicit MainWindow(const QString& path = {});
    ~MainWindow() override;

    /// Any kind of file that the window takes. A fault is told in place.
    void open(const QString& path);

    const Workspace& workspace() const { return workspace_; }
    Document& document() { return document_; }
    const LiveController& live() const { return live_; }
    /// Whether anything is still being worked out.
    bool isBusy() { return engine_.worker().isBusy() || presenter_.isBusy() || overlays_.isBusy(); }

private:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void openSoon(const QString& path);

    /// The theme is set before any widget is made.
    struct Look {
        Look();
    } look_;
    Document document_;
    Engine engine_;
    Workspace workspace_;
    FileController files_;
    EditController edits_;
    PlaybackController playback_;
    ViewController view_;
    Presenter presenter_;
    OverlayController overlays_;
    LiveController live_;
    ExperimentController experiments_;
};

} // namespace motelens
