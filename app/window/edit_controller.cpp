#include "app/window/edit_controller.h"

#include "app/window/live_feed.h"
#include "io/network_edits.h"
#include "io/network_tables.h"
#include "run/route_study.h"
#include "strategies/substrate/layers.h"
#include "widgets/canvas/canvas.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/node_panel.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/settings_form.h"
#include "widgets/timeline.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QInputDialog>
#include <QLabel>
#include <QMainWindow>
#include <QMenu>
#include <QTabWidget>
#include <QToolBar>

namespace motelens {

EditController::EditController(const Workspace& workspace, Document& document, Engine& engine)
    : workspace_(workspace), document_(document), engine_(engine), canvas_(*workspace.canvas) {
    addCommands();
    addTools();
    connectCanvas();
    connectTimeline();
    connectForms();
}

void EditController::attempt(const std::function<void()>& act) const {
    if (canvas_.snapshot() && !engine_.live())
        workspace_.notice->guard(act);
}

void EditController::editNodes(const QString& name, const std::function<void(Nodes&)>& change) {
    attempt([&] {
        canvas_.holdStill();
        if (const std::string& file = document_.scenario().topology.file; !file.empty())
            workspace_.say("The scenario now lists its nodes itself. " + qt(file) + " is left as it was.");
        document_.editNodes(name, change);
    });
}

void EditController::addCommands() {
    QMenu* menu = workspace_.editMenu;
    QAction* undo = document_.history().createUndoAction(this, "&Undo");
    QAction* redo = document_.history().createRedoAction(this, "&Redo");
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu->addActions({undo, redo});
    workspace_.window->addActions({undo, redo});
    connect(&engine_, &Engine::liveChanged, this, [=](bool live) {
        undo->setVisible(!live);
        redo->setVisible(!live);
    });
    menu->addSeparator();

    // These act on the canvas's selection, so their keys must not fire from a table or a form.
    auto* context = new QMenu(&canvas_);
    const auto onSelection = [&](const QString& text, const QKeySequence& key, const std::function<void()>& act,
                                 bool edits = true) {
        QAction* action = workspace_.add(menu, text, key, [this, act] {
            if (canvas_.snapshot())
                act();
        });
        if (edits)
            connect(&engine_, &Engine::liveChanged, action, &QAction::setDisabled);
        workspace_.window->removeAction(action);
        action->setShortcutContext(Qt::WidgetShortcut);
        canvas_.addAction(action);
        context->addAction(action);
    };
    onSelection("Cu&t", QKeySequence::Cut, [this] {
        copy();
        removeSelected();
    });
    onSelection("&Copy", QKeySequence::Copy, [this] { copy(); });
    onSelection("&Paste", QKeySequence::Paste, [this] { paste(); });
    onSelection("&Delete", QKeySequence::Delete, [this] { removeSelected(); });
    onSelection(
        "Select &All", QKeySequence::SelectAll, [this] { canvas_.select(canvas_.nodes().ids); }, false);
    onSelection(
        "Select &Next Node", Qt::Key_N, [this] { canvas_.selectNeighbour(1); }, false);
    onSelection(
        "Select Pre&vious Node", Qt::Key_P, [this] { canvas_.selectNeighbour(-1); }, false);
    menu->addSeparator();
    context->addSeparator();
    onSelection("&Fail or Revive Selected", Qt::SHIFT | Qt::Key_X, [this] { toggleAlive(canvas_.selection()); });
    onSelection("Ma&ke Selected the Sink", Qt::SHIFT | Qt::Key_K, [this] {
        if (!canvas_.selection().empty())
            emit canvas_.sinkRequested(canvas_.selection().front());
    });
    onSelection("&Explore the Route Between Two Selected", Qt::SHIFT | Qt::Key_E, [this] { exploreRoute(); });
    QMenu* tables = menu->addMenu("Put Selected in Ta&ble");
    context->addMenu(tables);
    connect(&engine_, &Engine::liveChanged, tables, &QWidget::setDisabled);
    connect(tables, &QMenu::aboutToShow, this, [this, tables] { fillTableMenu(tables); });
    connect(&canvas_, &Canvas::menuRequested, context, [context](QPoint at) { context->popup(at); });
    workspace_.add(menu, "Lay a F&loor Plan\u2026", {}, [this] { layFloorPlan(); });
}

void EditController::addTools() {
    QMenu* menu = workspace_.editMenu->addMenu("T&ool");
    auto* group = new QActionGroup(this);
    for (const auto& each : canvas_.tools()) {
        const auto choose = [this, tool = each.get()] {
            canvas_.setTool(tool);
            canvas_.setFocus();
            workspace_.hint->setText(tool->hint);
        };
        QAction* action = group->addAction(workspace_.add(menu, each->name, each->shortcut, choose, each->id));
        action->setCheckable(true);
        workspace_.toolsBar->addAction(action);
    }
    group->actions().front()->trigger();
    // A tool left over from the last scenario would change the new one at the first click.
    connect(&document_, &Document::replaced, group->actions().front(), &QAction::trigger);
    connect(&engine_, &Engine::liveChanged, this, [group](bool live) {
        group->actions().front()->trigger();
        // The first two select and pan.
        for (QAction* action : group->actions().mid(2))
            action->setEnabled(!live);
    });
    QAction* snap = workspace_.addToggle(
        workspace_.editMenu, "&Snap to Grid", false, [this](bool on) { canvas_.setSnapping(on); }, Qt::Key_G);
    snap->setIcon(icon("snap"));
    workspace_.toolsBar->addSeparator();
    workspace_.toolsBar->addAction(snap);
}

void EditController::connectCanvas() {
    connect(&canvas_, &Canvas::placeRequested, this, [this](Position at) {
        editNodes("Place Node", [&](Nodes& nodes) { canvas_.select({edits::addNode(nodes, at)}); });
    });
    connect(&canvas_, &Canvas::moveRequested, this, [this](Position by) {
        if (engine_.live()) {
            canvas_.holdStill();
            canvas_.showDrag(std::nullopt);
            return engine_.live()->command(
                [ids = canvas_.selection(), by](sink::Monitor& monitor) { monitor.move(ids, by); });
        }
        editNodes("Move", [&](Nodes& nodes) { edits::moveNodes(nodes, canvas_.selection(), by.x, by.y); });
    });
    connect(&canvas_, &Canvas::sinkRequested, this, [this](NodeId node) {
        document_.edit("Set the Sink", [&](Scenario& edited) { edits::setSink(edited, node); });
    });
    const auto linkOf = [this](NodeId a, NodeId b) {
        const Topology& topology = canvas_.snapshot()->setup().topology();
        const std::pair ends(topology.nodes.find(a).value(), topology.nodes.find(b).value());
        const auto works = [&](NodeIndex from, NodeIndex to) {
            return topology.links.between(from, to) && topology.links.between(from, to)->usable();
        };
        return works(ends.first, ends.second)   ? ends
               : works(ends.second, ends.first) ? std::pair(ends.second, ends.first)
                                                : std::pair(noNode, noNode);
    };
    connect(&canvas_, &Canvas::linkToggleRequested, this, [=, this](NodeId a, NodeId b) {
        const bool linked = linkOf(a, b).first != noNode;
        document_.edit(linked ? "Remove Link" : "Add Link",
                       [&](Scenario& edited) { edits::toggleLink(edited, a, b, linked); });
    });
    connect(&canvas_, &Canvas::cutToggleRequested, this, [=, this](NodeId a, NodeId b) {
        if (linkOf(a, b).first == noNode)
            return workspace_.say("Those nodes have no link to cut.");
        const bool isCut = std::ranges::count(canvas_.snapshot()->main().cutLinks, linkOf(a, b)) > 0;
        happen(isCut ? "Restore Link" : "Cut Link",
               [&](Scenario& edited, Epoch epoch) { edits::setLinkWorking(edited, epoch, a, b, isCut); });
    });
    connect(&canvas_, &Canvas::failToggleRequested, this, [this](NodeId node) { toggleAlive({node}); });
    connect(&canvas_, &Canvas::disturbanceRequested, this, &EditController::disturb);
}

void EditController::connectTimeline() {
    connect(workspace_.timeline, &Timeline::eventMoved, this, [this](std::size_t index, Epoch epoch) {
        if (index < document_.scenario().events.size())
            document_.edit("Move Event", [&](Scenario& edited) { edited.events[index].epoch = epoch; });
    });
    connect(workspace_.timeline, &Timeline::eventPicked, this, [this](std::size_t index) {
        workspace_.scenarioTabs->setCurrentWidget(workspace_.settings);
        workspace_.settings->reveal("events." + std::to_string(index));
    });
    connect(workspace_.timeline, &Timeline::menuRequested, this, &EditController::showTimelineMenu);
}

void EditController::connectForms() {
    connect(workspace_.settings, &SettingsForm::changeRequested, this,
            [this](const QString& name, const ScenarioChange& change) {
                const TopologySettings before = document_.scenario().topology;
                document_.edit(name, change);
                if (before != document_.scenario().topology || name.contains("range"))
                    canvas_.fit();
            });
    connect(workspace_.nodes, &NodePanel::edited, this,
            [this](const std::function<void(Nodes&)>& change) { editNodes("Edit Nodes", change); });
    connect(workspace_.query, &QueryEditor::edited, this, [this](const QString& text) {
        if (engine_.live())
            return;
        document_.edit(
            "Edit Query", [&](Scenario& edited) { edited.query.text = text.toStdString(); }, true);
    });
    const auto show = [this] {
        workspace_.settings->showScenario(document_.scenario());
        workspace_.query->showQuery(qt(document_.scenario().query.text));
    };
    connect(&document_, &Document::edited, this, show);
    connect(&document_, &Document::replaced, this, show);
}

void EditController::removeSelected() {
    const NodeIds ids = canvas_.selection();
    if (ids.empty())
        return;
    if (edits::subset(document_.nodes(), ids, false).size() == 0)
        return workspace_.say("A network needs at least one node.");
    editNodes("Delete", [&](Nodes& nodes) { nodes = edits::subset(nodes, ids, false); });
    canvas_.select({});
}

/// As a node table, which a spreadsheet takes too.
void EditController::copy() const {
    if (!canvas_.selection().empty())
        QApplication::clipboard()->setText(
            qt(nodeTableText(edits::subset(document_.nodes(), canvas_.selection(), true))));
}

void EditController::paste() {
    Names leftOut;
    const Nodes copied = readNodeTable({"the clipboard", QApplication::clipboard()->text().toStdString()}, {}, leftOut);
    const double step = canvas_.scene().ground.spacing().count() / 2;
    editNodes("Paste", [&](Nodes& nodes) {
        // Clear of the nodes that were copied, and of what was pasted before.
        double shift = 0;
        const Position& first = copied.positions.front();
        while (std::ranges::any_of(nodes.positions, [&](const Position& at) {
            return distance(at, {first.x + shift, first.y - shift, at.z}).count() < step / 2;
        }))
            shift += step;
        canvas_.select(edits::pasteNodes(nodes, copied, shift, -shift));
    });
}

void EditController::exploreRoute() {
    const NodeIds ids = canvas_.selection();
    if (ids.size() != 2)
        return workspace_.say("Select two nodes first: click one, and Shift-click the other.");
    document_.edit("Explore a Route", [&](Scenario& edited) { askForRoute(edited, ids[0], ids[1]); });
    canvas_.layers().chosen[std::string(substrate::layers::searchPaths.name)] = true;
    workspace_.window->findChild<QAction*>("Step by Event")->trigger();
    engine_.command("seek", [](Player& player, const KeepGoing&) {
        const auto script = player.history().script(player.history().setup().calendar().first.previous());
        const auto phase =
            std::ranges::find(script->phases, "Initiation", &std::pair<std::size_t, std::string>::second);
        if (phase != script->phases.end() && player.history().seek({script->epoch, script->lines[phase->first].step}))
            player.stepForward(StepUnit::Event);
    });
    workspace_.say("Press . to step through the search. Undo brings your query back.");
}

void EditController::fillTableMenu(QMenu* menu) {
    menu->clear();
    const auto assign = [this](const std::string& table, bool member) {
        attempt([&] {
            const Nodes& nodes = document_.nodes();
            document_.edit("Change Table", [&](Scenario& edited) {
                edits::setMembership(edited, table, canvas_.selection(), member, nodes);
            });
        });
    };
    for (const TableSettings& table : document_.scenario().tables) {
        QAction* action = menu->addAction(qt(table.name).replace('&', "&&"));
        action->setCheckable(true);
        const std::set<NodeId> members =
            table.nodes ? std::set(table.nodes->begin(), table.nodes->end()) : std::set<NodeId>();
        action->setChecked(!table.nodes || std::ranges::includes(members, canvas_.selection()));
        connect(action, &QAction::triggered, this, [assign, name = table.name](bool member) { assign(name, member); });
    }
    menu->addAction("New Table\u2026", this, [this, assign] {
        if (const QString name = QInputDialog::getText(workspace_.window, "New Table", "Name:").trimmed();
            !name.isEmpty())
            assign(name.toStdString(), true);
    });
    for (QAction* action : menu->actions())
        action->setEnabled(!canvas_.selection().empty());
}

void EditController::layFloorPlan() {
    const QString path = QFileDialog::getOpenFileName(workspace_.window, "Choose a Floor Plan", {},
                                                      "Pictures (*.png *.jpg *.jpeg *.bmp *.svg)");
    if (path.isEmpty())
        return;
    const Extent extent =
        Extent::of(engine_.live() && canvas_.snapshot() ? canvas_.nodes().positions : document_.nodes().positions);
    bool accepted = false;
    const double width = QInputDialog::getDouble(workspace_.window, "Floor Plan", "How wide is the picture, in metres?",
                                                 std::max(std::ceil(extent.width()), 20.0), 0.01, 1e6, 2, &accepted);
    if (!accepted)
        return;
    const FloorPlanSettings plan{path.toStdString(), Metres(std::floor(extent.least.x)),
                                 Metres(std::floor(extent.least.y)), Metres(width)};
    if (engine_.live())
        engine_.live()->command([plan](sink::Monitor& monitor) { monitor.layFloorPlan(plan); });
    else
        document_.edit("Lay a Floor Plan", [&](Scenario& edited) { edited.floorPlan = plan; });
    canvas_.fit();
    workspace_.settings->reveal("floor_plan");
}

Epoch EditController::nextEpoch() const {
    const Moment now = canvas_.snapshot()->moment;
    const Deployment& deployment = *canvas_.snapshot()->setup().deployment;
    return std::clamp(now.step == 0 ? now.epoch : now.epoch.next(), deployment.firstEpoch(), deployment.lastEpoch());
}

void EditController::happen(const QString& name, const std::function<void(Scenario&, Epoch)>& change) {
    const Epoch epoch = nextEpoch();
    document_.edit(name, [&](Scenario& edited) { change(edited, epoch); });
    engine_.command("seek", [epoch](Player& player, const KeepGoing& keepGoing) {
        if (player.moment().epoch < epoch)
            player.seekStartOf(epoch, keepGoing);
    });
}

void EditController::toggleAlive(const NodeIds& ids) {
    const NetworkView& view = canvas_.snapshot()->main();
    const Topology& topology = view.setup->topology();
    NodeIds others;
    std::ranges::copy_if(ids, std::back_inserter(others),
                         [&](NodeId id) { return topology.nodes.find(id).value_or(topology.sink) != topology.sink; });
    if (others.empty())
        return workspace_.say(ids.empty() ? "Select some nodes first."
                                          : "The sink cannot fail. Cut its links instead.");
    const bool revive = view.states[*topology.nodes.find(others.front())] == NodeState::Down;
    happen(revive ? "Revive" : "Fail",
           [&](Scenario& edited, Epoch epoch) { edits::setAlive(edited, epoch, others, revive); });
}

void EditController::disturb(Position centre, Metres radius) {
    const Setup& setup = canvas_.snapshot()->setup();
    const Schema& schema = setup.deployment->schema();
    std::vector<ColumnIndex> candidates = setup.mainStage().plan->sensedColumns();
    std::ranges::copy(schema.columnsOfKind(Column::Kind::Sensed), std::back_inserter(candidates));
    if (const auto shown = schema.find(engine_.choice().heat.sensor);
        shown && engine_.choice().heat.measure == Measure::Sensor)
        candidates.insert(candidates.begin(), *shown);
    if (candidates.empty())
        return workspace_.say("The nodes have no sensors.");
    const Column& sensor = schema[candidates.front()];
    const double range = sensor.encoding.resolution() * static_cast<double>(sensor.encoding.valueCount().value_or(100));
    const Position at = edits::snapped(centre, Metres(0.01));
    happen("Paint a Sensor Event", [&](Scenario& edited, Epoch epoch) {
        edited.events.push_back({.epoch = epoch,
                                 .attribute = sensor.name,
                                 .region = {at.x, at.y, std::max(roundedTo(radius.count(), 0.01), 0.01)},
                                 .amplitude = roundStep(range / 8)});
    });
    workspace_.settings->reveal("events." + std::to_string(document_.scenario().events.size() - 1) + ".amplitude");
}

void EditController::showTimelineMenu(QPoint at, Epoch epoch, std::optional<std::size_t> event) {
    if (engine_.live())
        return;
    auto* menu = new QMenu(workspace_.timeline);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto add = [&](const QString& name, const std::function<void(Scenario&)>& change) {
        return menu->addAction(name, this, [=, this] { document_.edit(name, change); });
    };
    if (event && *event < document_.scenario().events.size())
        add("Delete Event", [=](Scenario& edited) {
            edited.events.erase(edited.events.begin() + static_cast<std::ptrdiff_t>(*event));
        });
    menu->addSection(QString("From epoch %1").arg(epoch.number()));
    NodeIds ids = canvas_.selection();
    std::erase(ids, canvas_.nodes().ids[canvas_.snapshot()->setup().topology().sink]);
    for (const bool alive : {false, true})
        add(alive ? "Revive Selected Nodes" : "Fail Selected Nodes", [=](Scenario& edited) {
            edits::setAlive(edited, epoch, ids, alive);
        })->setEnabled(!ids.empty());
    add("Start the Query", [=](Scenario& edited) { edited.events.push_back({.epoch = epoch, .start = true}); });
    add("Stop the Query", [=](Scenario& edited) { edited.events.push_back({.epoch = epoch, .stop = true}); });
    menu->addAction("Replace the Query\u2026", this, [=, this] {
        bool accepted = false;
        const QString text = QInputDialog::getMultiLineText(
            workspace_.window, "Replace the Query", "New query:", qt(document_.scenario().query.text), &accepted);
        if (accepted && !text.trimmed().isEmpty())
            document_.edit("Replace the Query", [&](Scenario& edited) {
                edited.events.push_back({.epoch = epoch, .query = text.toStdString()});
            });
    });
    menu->popup(at);
}

} // namespace motelens
