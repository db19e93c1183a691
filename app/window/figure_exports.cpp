#include "app/window/figure_exports.h"

#include "app/window/worker.h"
#include "widgets/canvas/canvas.h"
#include "widgets/charts/export_dialog.h"
#include "widgets/figures.h"
#include "widgets/panels/agenda_chart.h"
#include "widgets/timeline.h"

#include <QMainWindow>
#include <QPainter>
#include <QTabWidget>

namespace motelens {
namespace {

using Output = std::function<void(const Figure&)>;
/// Gives the output a picture in that format.
using Source = void (*)(const Workspace&, const PictureFormat&, const Output&);

void ofNetwork(const Workspace& workspace, const PictureFormat& format, const Output& output) {
    const HeldScene held = workspace.canvas->holdScene();
    runInForeground(workspace.window, "Exporting\u2026", [&](const KeepGoing&) {
        output({format.size, [&](QPainter& painter, bool vector) {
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
                }});
    });
}

void ofTimeline(const Workspace& workspace, const PictureFormat& format, const Output& output) {
    output(timelineFigure(workspace.canvas->holdScene().snapshot, workspace.timeline->firstInSight(),
                          workspace.timeline->lastInSight(), format));
}

Agenda shownAgenda(const Workspace& workspace) {
    const std::optional<Agenda>& agenda = workspace.outputTabs->findChild<AgendaChart*>()->agenda();
    if (!agenda)
        throw std::runtime_error("There is no agenda to export. Only the snee strategy has one.");
    return *agenda;
}

void ofAgenda(const Workspace& workspace, const PictureFormat& format, const Output& output) {
    output(agendaFigure(shownAgenda(workspace), workspace.canvas->holdScene().snapshot, format));
}

void offer(const Workspace& workspace, const QString& name, Source source) {
    if (!workspace.canvas->snapshot())
        throw std::runtime_error("There is nothing to export until the scenario runs.");
    const auto write = [&](const std::string& path, const PictureFormat& format) {
        source(workspace, format,
               [&](const Figure& figure) { exportPicture(path, figure.size, format.scale(), figure.draw); });
    };
    const auto image = [&](const PictureFormat& format) {
        QImage drawn;
        source(workspace, format,
               [&](const Figure& figure) { drawn = imageOf(figure.size, format.scale(), figure.draw); });
        return drawn;
    };
    ExportDialog(workspace.window, {name, write, image}).exec();
}

} // namespace

void addFigureExports(const Workspace& workspace, QMenu* menu) {
    workspace.add(menu, "Figure of the Network\u2026", {}, [&workspace] { offer(workspace, "Network", ofNetwork); });
    workspace.add(menu, "Figure of the Timeline\u2026", {}, [&workspace] { offer(workspace, "Timeline", ofTimeline); });
    workspace.add(menu, "Figure of the Agenda\u2026", {}, [&workspace] {
        shownAgenda(workspace);
        offer(workspace, "Agenda", ofAgenda);
    });
}

} // namespace motelens
