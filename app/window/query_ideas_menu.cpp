#include "app/window/query_ideas_menu.h"

#include "io/files.h"
#include "widgets/canvas/canvas.h"
#include "widgets/panels/query_editor.h"

#include <QMenu>
#include <QPushButton>

namespace motelens {

void useQueryIdea(const Workspace& workspace, Document& document, QueryIdea idea, const std::string& attribute) {
    if (!workspace.canvas->snapshot())
        return;
    const std::shared_ptr<const Deployment> deployment = workspace.canvas->snapshot()->setup().deployment;
    workspace.query->commit();
    for (const ColumnIndex column : deployment->schema().columnsOfKind(Column::Kind::Sensed)) {
        if (sameName(deployment->schema()[column].name, attribute))
            document.edit("Suggested Query",
                          [&](Scenario& scenario) { scenario.query.text = queryFor(idea, *deployment, column); });
    }
}

void addQueryIdeas(const Workspace& workspace, Document& document, const Engine& engine) {
    QMenu* menu = workspace.editMenu->addMenu("Suggest a &Query");
    workspace.suggestButton->setMenu(menu);
    QObject::connect(&engine, &Engine::liveChanged, menu->menuAction(), &QAction::setDisabled);
    QObject::connect(&engine, &Engine::liveChanged, workspace.suggestButton, &QWidget::setHidden);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &workspace, &document] {
        qDeleteAll(menu->findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
        if (!workspace.canvas->snapshot())
            return;
        const Schema& schema = workspace.canvas->snapshot()->setup().deployment->schema();
        for (const ColumnIndex column : schema.columnsOfKind(Column::Kind::Sensed)) {
            QMenu* ideas = menu->addMenu(qt(schema[column].name).replace('&', "&&"));
            for (std::size_t idea = 0; idea < queryIdeaTitles.size(); ++idea)
                ideas->addAction(qt(queryIdeaTitles.at(idea)), menu,
                                 [&workspace, &document, idea, name = schema[column].name] {
                                     useQueryIdea(workspace, document, static_cast<QueryIdea>(idea), name);
                                 });
        }
    });
}

} // namespace motelens
