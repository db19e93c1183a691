#include "app/window/view_controller.h"

#include "io/files.h"
#include "sink/live_picture.h"
#include "widgets/canvas/canvas.h"
#include "widgets/panels/query_editor.h"
#include "widgets/timeline.h"

#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QSettings>
#include <QSpinBox>
#include <QStatusBar>
#include <QToolBar>

namespace motelens {
namespace {

constexpr double presentationScale = 1.8;

} // namespace

ViewController::ViewController(const Workspace& workspace, Document& document, Engine& engine)
    : workspace_(workspace), document_(document), engine_(engine), heat_(new QComboBox), last_(new QSpinBox) {
    addStrategies();
    addHeatmap();
    addLayers();
    addWindowCommands();
}

void ViewController::addStrategies() {
    auto* strategy = new QComboBox;
    auto* rival = new QComboBox;
    rival->addItem("Compare\u2026", "");
    for (const Strategy& each : strategies()) {
        strategy->addItem(qt(each.name));
        strategy->setItemData(strategy->count() - 1, qt(each.summary), Qt::ToolTipRole);
        rival->addItem("vs " + qt(each.name), qt(each.name));
    }
    workspace_.mainBar->addSeparator();
    workspace_.mainBar->addWidget(new QLabel(" Strategy "));
    workspace_.addChooser(strategy, "Strategy");
    workspace_.addChooser(rival, "Compare with");
    connect(strategy, &QComboBox::textActivated, this, [this](const QString& name) {
        document_.edit("Change Strategy", [&](Scenario& edited) { edited.query.strategy = name.toStdString(); });
    });
    connect(rival, &QComboBox::currentIndexChanged, this, [=, this](int index) {
        rival->setItemText(0, index == 0 ? "Compare\u2026" : "Alone");
        engine_.compareWith(rival->currentData().toString().toStdString());
    });
    const auto show = [=, this] {
        strategy->setCurrentIndex(strategy->findText(qt(document_.scenario().query.strategy), Qt::MatchFixedString));
    };
    connect(&document_, &Document::edited, this, show);
    connect(&document_, &Document::replaced, this, show);
    connect(&engine_, &Engine::liveChanged, strategy, &QWidget::setDisabled);
    connect(&engine_, &Engine::liveChanged, rival, &QWidget::setDisabled);
}

void ViewController::addHeatmap() {
    listHeatmaps({});
    last_->setObjectName("Last epochs");
    last_->setToolTip("How many of the latest epochs the heatmap covers");
    last_->setRange(0, 99'999);
    last_->setPrefix("Last ");
    last_->setSpecialValueText("So far");
    last_->setKeyboardTracking(false);
    workspace_.mainBar->addSeparator();
    workspace_.mainBar->addWidget(new QLabel(" Heatmap "));
    workspace_.addChooser(heat_, "Heatmap");
    workspace_.mainBar->addWidget(last_);
    surface_ = workspace_.addToggle(
        workspace_.viewMenu, "&Surface", false, [this](bool) { chooseHeat(); }, Qt::Key_S);
    workspace_.mainBar->addAction(surface_);
    workspace_.add(workspace_.viewMenu, "Next &Heatmap", Qt::Key_M,
                   [this] { heat_->setCurrentIndex((heat_->currentIndex() + 1) % heat_->count()); });
    connect(heat_, &QComboBox::currentIndexChanged, this, [this] {
        // A sensor is usually wanted as it reads now, and anything else over the whole run.
        if (const bool sensor = heat_->currentData() == raw(Measure::Sensor);
            sensor != (engine_.choice().heat.measure == Measure::Sensor) && last_->value() <= 1)
            last_->setValue(sensor ? 1 : 0);
        chooseHeat();
    });
    connect(last_, &QSpinBox::valueChanged, this, &ViewController::chooseHeat);
    connect(&engine_, &Engine::loaded, this, [this](const std::shared_ptr<const Setup>& setup) {
        Names sensors;
        for (const ColumnIndex index : setup->deployment->schema().columnsOfKind(Column::Kind::Sensed))
            sensors.push_back(setup->deployment->schema()[index].name);
        listHeatmaps(sensors);
    });
    connect(&engine_, &Engine::attributesHeard, this, &ViewController::listHeatmaps);
}

void ViewController::listHeatmaps(const Names& sensors) {
    const QString chosen = heat_->currentText();
    {
        const QSignalBlocker quiet(heat_);
        heat_->clear();
        if (engine_.live()) {
            for (const auto& [measure, title] : sink::liveMeasures)
                heat_->addItem(qt(title), raw(measure));
        } else {
            for (const std::string_view title : measureTitles)
                heat_->addItem(qt(title), heat_->count());
        }
        for (const std::string& sensor : sensors)
            heat_->addItem(qt(sensor), raw(Measure::Sensor));
        heat_->setCurrentIndex(heat_->findText(chosen) < 0 ? raw(Measure::Sent) : heat_->findText(chosen));
    }
    if (!chosen.isEmpty() && heat_->currentText() != chosen)
        emit heat_->currentIndexChanged(heat_->currentIndex());
}

void ViewController::chooseHeat() {
    const auto measure = static_cast<Measure>(heat_->currentData().toInt());
    last_->setEnabled(measure == Measure::Sensor || (measure != Measure::None && measure <= Measure::Energy));
    engine_.choose([&](ViewChoice& choice) {
        choice.heat = {measure, heat_->currentText().toStdString(),
                       last_->value() == 0 ? std::nullopt : std::optional(Epochs(last_->value())),
                       surface_->isChecked()};
    });
}

void ViewController::addLayers() {
    QMenu* menu = workspace_.viewMenu;
    Canvas* canvas = workspace_.canvas;
    menu->addSeparator();
    for (const auto& [name, layer] : {std::pair("&Links", &Layers::links),
                                      {"&Tree", &Layers::tree},
                                      {"&Packets", &Layers::packets},
                                      {"Node &Ids", &Layers::labels}}) {
        workspace_.addToggle(menu, name, true, [canvas, layer = layer](bool on) {
            canvas->layers().*layer = on;
            canvas->update();
        });
    }
    QMenu* drawn = menu->addMenu("Strateg&y's Layers");
    drawn->setObjectName("layers");
    connect(drawn, &QMenu::aboutToShow, this, [this, drawn] { listLayers(drawn); });
    workspace_.addToggle(
        menu, "Single Points of &Failure", false,
        [this](bool on) { engine_.choose([on](ViewChoice& choice) { choice.critical = on; }); }, Qt::Key_C);
    menu->addSeparator();
    workspace_.add(menu, "Zoom I&n", Qt::Key_Plus, [canvas] { canvas->zoom(1.3); })
        ->setShortcuts({Qt::Key_Plus, Qt::Key_Equal});
    workspace_.add(menu, "Zoom &Out", Qt::Key_Minus, [canvas] { canvas->zoom(1 / 1.3); });
    workspace_.toolsBar->addAction(workspace_.add(
        menu, "Show &All", Qt::Key_0, [canvas] { canvas->fit(); }, "fit"));
}

void ViewController::listLayers(QMenu* menu) const {
    Canvas* canvas = workspace_.canvas;
    std::map<std::string, bool> layers;
    for (const NetworkView& view :
         canvas->snapshot() ? std::span(canvas->snapshot()->views) : std::span<const NetworkView>()) {
        for (const Sketch::Shape& shape : view.sketch.shapes)
            layers.emplace(shape.layer->name, canvas->layers().shows(*shape.layer));
    }
    menu->clear();
    for (const auto& [name, shown] : layers) {
        QAction* action = menu->addAction(qt(name), canvas, [canvas, name = name](bool on) {
            canvas->layers().chosen[name] = on;
            canvas->update();
        });
        action->setCheckable(true);
        action->setChecked(shown);
    }
    if (layers.empty())
        menu->addAction("This strategy draws none")->setEnabled(false);
}

void ViewController::addWindowCommands() {
    QMenu* menu = workspace_.viewMenu;
    menu->addSeparator();
    QMenu* panels = menu->addMenu("Pan&els");
    for (QDockWidget* dock : workspace_.docks)
        panels->addAction(dock->toggleViewAction());
    workspace_.add(menu, "Go to the &Query", Qt::CTRL | Qt::Key_L, [this] {
        workspace_.docks[1]->show();
        workspace_.query->setFocus();
    });
    workspace_.add(menu, "Go to the Net&work", Qt::CTRL | Qt::Key_K, [this] { workspace_.canvas->setFocus(); });
    workspace_.addToggle(
        menu, "&Dark", Theme::of(QApplication::palette()).dark,
        [](bool dark) {
            Theme::of(dark).apply();
            QSettings().setValue("dark", dark);
        },
        Qt::CTRL | Qt::Key_D);
    present_ = workspace_.addToggle(
        menu, "P&resent", false, [this](bool on) { present(on); }, Qt::Key_F11);
    leave_ = new QAction(this);
    leave_->setShortcut(Qt::Key_Escape);
    leave_->setEnabled(false);
    workspace_.window->addAction(leave_);
    connect(leave_, &QAction::triggered, present_, &QAction::toggle);
}

void ViewController::present(bool on) {
    QMainWindow* window = workspace_.window;
    if (on == isPresenting())
        return;
    if (on) {
        layoutBeforePresenting_ = window->saveState();
        std::ranges::for_each(workspace_.docks, &QWidget::hide);
    }
    for (QWidget* bar : std::initializer_list<QWidget*>{window->menuBar(), workspace_.mainBar, workspace_.toolsBar,
                                                        window->statusBar()})
        bar->setHidden(on);
    window->setWindowState(window->windowState().setFlag(Qt::WindowFullScreen, on));
    if (!on)
        window->restoreState(std::exchange(layoutBeforePresenting_, {}));
    workspace_.canvas->setTextScale(on ? presentationScale : 1);
    workspace_.timeline->setTextScale(on ? presentationScale : 1);
    workspace_.canvas->setFocus();
    leave_->setEnabled(on);
}

} // namespace motelens
