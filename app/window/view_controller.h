#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/workspace.h"

class QSpinBox;

namespace motelens {

/// The View menu and the toolbar's choices: strategies, heatmaps, layers, themes and presenting.
class ViewController : public QObject {
public:
    ViewController(const Workspace& workspace, Document& document, Engine& engine);

    bool isPresenting() const { return !layoutBeforePresenting_.isEmpty(); }
    void present(bool on);

private:
    void addStrategies();
    void addHeatmap();
    void addLayers();
    void listLayers(QMenu* menu) const;
    void addWindowCommands();
    void listHeatmaps(const Names& sensors);
    void chooseHeat();

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    QComboBox* heat_;
    QSpinBox* last_;
    QAction* surface_ = nullptr;
    QAction* present_ = nullptr;
    QAction* leave_ = nullptr;
    QByteArray layoutBeforePresenting_;
};

} // namespace motelens
