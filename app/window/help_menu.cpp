#include "app/window/help_menu.h"

#include "widgets/dialogs/manual_window.h"

#include <QCoreApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>

namespace motelens {

void addHelpMenu(const Workspace& workspace) {
    QMainWindow* window = workspace.window;
    const auto reader = [window](const QString& page) {
        return [window, page] {
            auto* manual = window->findChild<ManualWindow*>();
            (manual ? manual : new ManualWindow(window))->showPage(page);
        };
    };
    QMenu* menu = window->menuBar()->addMenu("&Help");
    workspace.add(menu, "&Tutorial", Qt::Key_F1, reader("docs/tutorial.md"));
    workspace.add(menu, "The &Window and Its Keys", {}, reader("docs/window.md"));
    workspace.add(menu, "The &Query Language", {}, reader("docs/queries.md"));
    workspace.add(menu, "&Manual", {}, reader("README.md"));
    menu->addSeparator();
    workspace.add(menu, "&About Motelens", {}, [window] {
        QMessageBox::about(window, "About Motelens",
                           QString("Motelens %1, on Qt %2\n\nA testbed for queries inside wireless sensor networks.")
                               .arg(QCoreApplication::applicationVersion(), qVersion()));
    });
}

} // namespace motelens
