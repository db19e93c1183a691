#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/workspace.h"
#include "run/lifetime.h"

namespace motelens {

class AgendaChart;
class PlanDiagram;
class TextTable;

/// The Agenda and Lifetime tabs, and their commands.
class OverlayController : public QObject {
public:
    OverlayController(const Workspace& workspace, Document& document, Engine& engine);

    bool isBusy() const { return background_.isBusy(); }

private:
    struct NamedLife {
        std::string name;
        Life life;
        std::optional<Seconds> bound;
    };

    void addAgendaTab();
    void addLifetimeTab();
    void clear();
    void onShown(const std::shared_ptr<const Snapshot>& snapshot);
    void showStage();
    void followReplanning();
    void placeSpares();
    void runToDeath();
    void showLives();

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::vector<NamedLife> lives_;

    PlanDiagram* diagram_;
    AgendaChart* agenda_;
    QLabel* overlay_;
    QPushButton* placeButton_;
    QAction* placeAction_ = nullptr;
    QWidget* lifetimePage_;
    TextTable* lifeTable_;
    ChartView* lifeChart_;
    QComboBox* lifeMeasure_;
    QPushButton* runButton_;
    Worker background_;
};

} // namespace motelens
