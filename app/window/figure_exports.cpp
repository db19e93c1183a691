#include "app/window/figure_exports.h"

#include "app/window/worker.h"
#include "widgets/canvas/canvas.h"
#include "widgets/charts/export_dialog.h"
#include "widgets/timeline.h"

#include <QMainWindow>
#include <QPainter>

namespace motelens {
namespace {

using Output = std::function<void(QSize, const Drawing&)>;
/// Gives the output a picture in that format.
using Figure = void (*)(const Workspace&, const PictureFormat&, const Output&);

void networkFigure(const Workspace& workspace, const PictureFormat& format, const Output& output) {
    const HeldScene held = workspace.canvas->holdScene();
    runInForeground(workspace.window, "Exporting\u2026", [&](const KeepGoing&) {
        output(format.size, [&](QPainter& painter, bool vector) {
            Scene{*held.snapshot,
                  *held.ground,
                  Theme::of(false),
                  QRect({}, format.size),
                  format.font(),
                  held.asShown.layers,
                  {},
                  &held.overlay,
                  vector}
                .paint(painter);
        });
    });
}

void timelineFigure(const Workspace& workspace, const PictureFormat& format, const Output& output) {
    Timeline timeline;
    const Theme& light = Theme::of(false);
    timeline.setPalette(QPalette(light.panel, light.panel));
    timeline.setTextScale(static_cast<double>(format.textHeight) / sceneFont().pixelSize());
    timeline.resize(format.size);
    timeline.showSnapshot(workspace.canvas->holdScene().snapshot);
    timeline.resize(format.size.width(), static_cast<QWidget&>(timeline).sizeHint().height());
    output(timeline.size(), [&](QPainter& painter, bool) { timeline.render(&painter); });
}

void offer(const Workspace& workspace, const QString& name, Figure figure) {
    if (!workspace.canvas->snapshot())
        throw std::runtime_error("There is nothing to export until the scenario runs.");
    const auto write = [&](const std::string& path, const PictureFormat& format) {
        figure(workspace, format,
               [&](QSize size, const Drawing& draw) { exportPicture(path, size, format.scale(), draw); });
    };
    const auto image = [&](const PictureFormat& format) {
        QImage drawn;
        figure(workspace, format,
               [&](QSize size, const Drawing& draw) { drawn = imageOf(size, format.scale(), draw); });
        return drawn;
    };
    ExportDialog(workspace.window, {name, write, image}).exec();
}

} // namespace

void addFigureExports(const Workspace& workspace, QMenu* menu) {
    workspace.add(menu, "Figure of the Network\u2026", {},
                  [&workspace] { offer(workspace, "Network", networkFigure); });
    workspace.add(menu, "Figure of the Timeline\u2026", {},
                  [&workspace] { offer(workspace, "Timeline", timelineFigure); });
}

} // namespace motelens
