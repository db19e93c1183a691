#include "app/window/workspace.h"

#include "widgets/canvas/canvas.h"
#include "widgets/chart.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/messages_panel.h"
#include "widgets/panels/node_panel.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/results_panel.h"
#include "widgets/panels/settings_form.h"
#include "widgets/panels/state_view.h"
#include "widgets/timeline.h"

#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QListWidget>
#include <QMainWindow>
#include <QMenuBar>
#include <QPushButton>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>

namespace motelens {

Workspace::Workspace(QMainWindow* owner)
    : window(owner), fileMenu(owner->menuBar()->addMenu("&File")), editMenu(owner->menuBar()->addMenu("&Edit")),
      runMenu(owner->menuBar()->addMenu("&Run")), viewMenu(owner->menuBar()->addMenu("&View")),
      mainBar(owner->addToolBar("Toolbar")), toolsBar(new QToolBar("Tools")), notice(new NoticeBar("notice")),
      fault(new NoticeBar("fault")), canvas(new Canvas), timeline(new Timeline), scenarioTabs(new QTabWidget),
      settings(new SettingsForm), nodes(new NodePanel), query(new QueryEditor), queryProblem(problemLabel()),
      suggestButton(new QPushButton("Suggest a Query")), inspector(new StateView), cost(new StateView),
      outputTabs(new QTabWidget), results(new ResultsPanel), missing(new MissingPanel), chartPage(new QWidget),
      chart(new ChartView), savings(new StateView), compareButton(new QPushButton("Run Each Strategy")),
      exportChartButton(new QPushButton("Export\u2026")), stripChooser(new QComboBox), plan(new QPlainTextEdit),
      messages(new MessagesPanel), problems(new QListWidget), hint(new QLabel) {
    const int line = window->fontMetrics().height();
    mainBar->setObjectName("toolbar");
    mainBar->setMovable(false);
    mainBar->setIconSize(QSize(line + 4, line + 4));
    toolsBar->setIconSize(mainBar->iconSize());
    toolsBar->setOrientation(Qt::Vertical);
    inspector->setObjectName("inspector");
    cost->setObjectName("cost");

    auto* centre = new QWidget;
    auto* grid = new QGridLayout(centre);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(notice, 0, 0, 1, 2);
    grid->addWidget(fault, 1, 0, 1, 2);
    grid->addWidget(toolsBar, 2, 0);
    grid->addWidget(canvas, 2, 1);
    grid->addWidget(timeline, 3, 0, 1, 2);
    grid->setRowStretch(2, 1);
    grid->setColumnStretch(1, 1);
    window->setCentralWidget(centre);

    scenarioTabs->addTab(settings, "Settings");
    scenarioTabs->addTab(nodes, "Nodes");
    auto* queryPage = new QWidget;
    placeAbove(queryPage, query, {queryProblem, suggestButton});
    suggestButton->setFlat(true);
    stripChooser->setObjectName("strips");
    stripChooser->setAccessibleName("Attribute to chart");
    stripChooser->setToolTip("The attribute to chart, for the selected nodes or else the first eight");
    savings->setObjectName("savings");
    savings->document()->setDocumentMargin(0);
    savings->viewport()->setAutoFillBackground(false);
    placeBeside(chartPage, chart, {stripChooser, compareButton, savings, exportChartButton});
    savings->parentWidget()->setFixedWidth(17 * line);
    static_cast<QBoxLayout*>(savings->parentWidget()->layout())->setStretchFactor(savings, 1);
    plan->setReadOnly(true);
    plan->setFont(query->font());
    plan->setFrameShape(QFrame::NoFrame);
    problems->setFrameShape(QFrame::NoFrame);
    problems->setWordWrap(true);
    for (const auto& [page, name] : {std::pair<QWidget*, const char*>(results, "Results"),
                                     {missing, "Missing"},
                                     {chartPage, "Charts"},
                                     {plan, "Plan"},
                                     {messages, "Messages"},
                                     {problems, "Problems"}})
        outputTabs->addTab(page, name);

    const auto dock = [this](const QString& name, QWidget* content, Qt::DockWidgetArea area) {
        auto* made = new QDockWidget(name);
        made->setObjectName(name);
        made->setWidget(content);
        // Tabs name themselves, and a title above them would only take room.
        if (auto* tabs = qobject_cast<QTabWidget*>(content)) {
            tabs->setDocumentMode(true);
            made->setTitleBarWidget(new QWidget);
        }
        window->addDockWidget(area, made);
        docks << made;
    };
    window->setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    window->setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    dock("Scenario", scenarioTabs, Qt::LeftDockWidgetArea);
    dock("Query", queryPage, Qt::LeftDockWidgetArea);
    dock("Inspector", inspector, Qt::RightDockWidgetArea);
    dock("Cost", cost, Qt::RightDockWidgetArea);
    dock("Output", outputTabs, Qt::BottomDockWidgetArea);
    window->resizeDocks({docks[0], docks[2]}, {19 * line, 17 * line}, Qt::Horizontal);
    window->resizeDocks(docks, {27 * line, 14 * line, 27 * line, 14 * line, 10 * line}, Qt::Vertical);

    hint->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    hint->setForegroundRole(QPalette::PlaceholderText);
    window->statusBar()->addWidget(hint, 1);
}

QAction* Workspace::add(QMenu* menu, const QString& text, const QKeySequence& shortcut, std::function<void()> act,
                        const QString& iconName) const {
    QAction* action = menu->addAction(text);
    action->setObjectName(action->iconText().remove(u'\u2026'));
    action->setShortcut(shortcut);
    if (!shortcut.isEmpty())
        action->setToolTip(QString("%1 (%2)").arg(action->objectName(), shortcut.toString(QKeySequence::NativeText)));
    if (!iconName.isEmpty())
        action->setIcon(icon(iconName));
    window->addAction(action);
    // A fault that no command expects, such as a full disk, is told in place and costs no work.
    QObject::connect(action, &QAction::triggered, window, [bar = notice, act = std::move(act)] { bar->guard(act); });
    return action;
}

QAction* Workspace::addToggle(QMenu* menu, const QString& text, bool on, std::function<void(bool)> act,
                              const QKeySequence& shortcut) const {
    QAction* action = add(menu, text, shortcut, [] {});
    action->setCheckable(true);
    action->setChecked(on);
    QObject::connect(action, &QAction::toggled, window, std::move(act));
    return action;
}

void Workspace::addChooser(QComboBox* chooser, const QString& name) const {
    chooser->setObjectName(name);
    chooser->setAccessibleName(name);
    chooser->setToolTip(name);
    // A click must not take the keys away from the canvas.
    chooser->setFocusPolicy(Qt::TabFocus);
    chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    mainBar->addWidget(chooser);
}

void Workspace::addMenuButton(QMenu* menu) const {
    mainBar->addAction(menu->menuAction());
    static_cast<QToolButton*>(mainBar->widgetForAction(menu->menuAction()))->setPopupMode(QToolButton::InstantPopup);
}

void Workspace::raiseOutput(int lines) const {
    const int height = std::min(lines * window->fontMetrics().height(), window->height() / 3);
    if (docks.back()->height() < height)
        window->resizeDocks({docks.back()}, {height}, Qt::Vertical);
}

void Workspace::say(const QString& status) const {
    window->statusBar()->showMessage(status, 6000);
}

} // namespace motelens
