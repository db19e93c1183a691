#pragma once

#include <QKeySequence>
#include <QList>

#include <functional>

class QAction;
class QComboBox;
class QDockWidget;
class QLabel;
class QListWidget;
class QMainWindow;
class QMenu;
class QPlainTextEdit;
class QPushButton;
class QTabWidget;
class QToolBar;
class QWidget;

namespace motelens {

class Canvas;
class ChartView;
class MessagesPanel;
class MissingPanel;
class NodePanel;
class NoticeBar;
class QueryEditor;
class ResultsPanel;
class SettingsForm;
class StateView;
class Timeline;

/// The window's widgets, laid out and not yet connected to anything.
struct Workspace {
    explicit Workspace(QMainWindow* owner);

    /// Adds a command to a menu. Its shortcut also works while the menu bar is hidden.
    QAction* add(QMenu* menu, const QString& text, const QKeySequence& shortcut, std::function<void()> act,
                 const QString& iconName = {}) const;
    QAction* addToggle(QMenu* menu, const QString& text, bool on, std::function<void(bool)> act,
                       const QKeySequence& shortcut = {}) const;
    /// Puts a list of choices, or a button that opens a menu, on the toolbar.
    void addChooser(QComboBox* chooser, const QString& name) const;
    void addMenuButton(QMenu* menu) const;
    /// Makes the output panel at least so many lines of text high, as far as the window has room.
    void raiseOutput(int lines) const;
    void say(const QString& status) const;

    QMainWindow* window;
    QMenu* fileMenu;
    QMenu* editMenu;
    QMenu* runMenu;
    QMenu* viewMenu;
    QToolBar* mainBar;
    QToolBar* toolsBar;
    QList<QDockWidget*> docks;

    NoticeBar* notice;
    NoticeBar* fault;
    Canvas* canvas;
    Timeline* timeline;

    QTabWidget* scenarioTabs;
    SettingsForm* settings;
    NodePanel* nodes;
    QueryEditor* query;
    QLabel* queryProblem;
    QPushButton* suggestButton;
    StateView* inspector;
    StateView* cost;

    QTabWidget* outputTabs;
    ResultsPanel* results;
    MissingPanel* missing;
    QWidget* chartPage;
    ChartView* chart;
    StateView* savings;
    QPushButton* compareButton;
    QPushButton* exportChartButton;
    QComboBox* stripChooser;
    QPlainTextEdit* plan;
    MessagesPanel* messages;
    QListWidget* problems;
    QLabel* hint;
};

} // namespace motelens
