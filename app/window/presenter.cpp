#include "app/window/presenter.h"

#include "run/comparison.h"
#include "run/explain.h"
#include "run/lower_bound.h"
#include "run/narration.h"
#include "run/packet.h"
#include "run/savings.h"
#include "widgets/canvas/canvas.h"
#include "widgets/chart.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/descriptions.h"
#include "widgets/panels/messages_panel.h"
#include "widgets/panels/node_panel.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/results_panel.h"
#include "widgets/panels/state_view.h"
#include "widgets/timeline.h"

#include <QListWidget>
#include <QPushButton>
#include <QStyle>
#include <QTabWidget>

namespace motelens {
namespace {

constexpr std::chrono::milliseconds panelInterval{100};
constexpr std::size_t mostMissingListed = 500;
/// Flooding a larger network takes long enough that the user should ask for it.
constexpr std::size_t largestChartedUnasked = 500;

} // namespace

Presenter::Presenter(const Workspace& workspace, Document& document, Engine& engine)
    : workspace_(workspace), document_(document), engine_(engine) {
    panelsDue_.setSingleShot(true);
    connect(&panelsDue_, &QTimer::timeout, this, &Presenter::updatePanels);
    connect(&document, &Document::replaced, this, [this] {
        clear("Opening\u2026");
        workspace_.timeline->resetZoom();
        workspace_.canvas->select({});
        engine_.load(document_.scenario(), true);
    });
    connect(&engine, &Engine::liveChanged, this, [this](bool live) {
        if (!live)
            return;
        clear("Connecting\u2026");
        listProblems({}, {});
        workspace_.timeline->resetZoom();
        workspace_.canvas->select({});
        workspace_.compareButton->hide();
    });
    connect(&document, &Document::edited, this, [this] { engine_.load(document_.scenario(), false); });
    connect(&engine, &Engine::loaded, this, &Presenter::onLoaded);
    connect(&engine, &Engine::shown, this, &Presenter::onShown);
    connect(&engine, &Engine::refused, this, [this](const QString& problem, bool nothingToShow) {
        if (nothingToShow)
            clear("The scenario cannot run until this is put right.");
        workspace_.canvas->showDrag(std::nullopt);
        listProblems(problem + (nothingToShow ? "" : "\nThe network on show is from before this change."), {});
    });
    connect(workspace.query, &QueryEditor::problemChanged, this,
            [this](const QString& problem) { showProblem(workspace_.queryProblem, problem); });
    connect(workspace.timeline, &Timeline::sightChanged, this, [this] {
        engine_.choose([this](ViewChoice& choice) {
            choice.timelineFrom = workspace_.timeline->firstInSight();
            choice.timelineTo = workspace_.timeline->lastInSight();
        });
    });
    connect(workspace.results, &ResultsPanel::pageChanged, this,
            [this] { engine_.choose([this](ViewChoice& choice) { choice.page = workspace_.results->page(); }); });
    connect(workspace.outputTabs, &QTabWidget::currentChanged, this, &Presenter::updatePanels);
    connect(workspace.compareButton, &QPushButton::clicked, this, [this] { compare(true); });
    connect(&background_, &Worker::failed, this,
            [this](const QString& message) { workspace_.notice->notify(message, true); });
    connectSelection();
}

void Presenter::connectSelection() {
    connect(workspace_.canvas, &Canvas::selectionChanged, this, [this] {
        const NodeIds& ids = workspace_.canvas->selection();
        inspectsNode_ = true;
        workspace_.canvas->showJourneys({});
        engine_.choose([&](ViewChoice& choice) {
            choice.inspected = ids.size() == 1 ? std::optional(ids.front()) : std::nullopt;
        });
    });
    connect(workspace_.nodes, &NodePanel::nodePicked, this, [this](NodeId node) { workspace_.canvas->select({node}); });
    connect(workspace_.canvas, &Canvas::packetPicked, this,
            [this](std::size_t line) { inspectPacket(snapshot_->script, line); });
    connect(workspace_.messages, &MessagesPanel::packetPicked, this, &Presenter::inspectPacket);
    connect(workspace_.missing, &MissingPanel::rowPicked, this, &Presenter::inspectRow);
    connect(workspace_.results, &ResultsPanel::rowPicked, this, [this](std::size_t stage, std::uint64_t row) {
        const Names headings =
            snapshot_->setup().stages.at(std::min(stage, snapshot_->setup().stages.size() - 1)).plan->project().names;
        engine_.ask(
            "row", [=](Player& player, const KeepGoing&) { return traceRow(player.history(), stage, row); },
            [=, this](const auto& traced) { inspectRow(*traced, headings); });
    });
}

void Presenter::clear(const QString& message) {
    setup_.reset();
    snapshot_.reset();
    whole_.reset();
    background_.cancelAll();
    workspace_.canvas->showMessage(message);
    workspace_.timeline->showSnapshot(nullptr);
    workspace_.nodes->showNodes(nullptr);
    workspace_.plan->clear();
    showComparison({}, {});
    updatePanels();
}

void Presenter::listProblems(const QString& fault, const Names& warnings) const {
    QListWidget* list = workspace_.problems;
    list->clear();
    if (fault.isEmpty()) {
        workspace_.fault->hide();
    } else {
        workspace_.fault->notify(fault, true, {});
        list->addItem(new QListWidgetItem(list->style()->standardIcon(QStyle::SP_MessageBoxCritical), fault));
    }
    for (const std::string& warning : warnings)
        list->addItem(new QListWidgetItem(list->style()->standardIcon(QStyle::SP_MessageBoxInformation), qt(warning)));
    workspace_.outputTabs->setTabText(workspace_.outputTabs->indexOf(list),
                                      list->count() == 0 ? "Problems" : QString("Problems (%1)").arg(list->count()));
}

void Presenter::onLoaded(const std::shared_ptr<const Setup>& setup, const QString& problem, const Names& warnings) {
    if (engine_.live())
        return;
    setup_ = setup;
    whole_.reset();
    const std::shared_ptr<const Nodes> nodes(setup, &setup->topology().nodes);
    if (setup->scenario.topology == document_.scenario().topology)
        document_.rememberNodes(setup->scenario, nodes);
    listProblems(problem, warnings);
    workspace_.nodes->showNodes(nodes);
    workspace_.query->setSchema(setup->deployment->schema());
    workspace_.plan->setPlainText(problem.isEmpty() ? qt(explainPlan(*setup)) : problem);
    showComparison({}, {});
    background_.cancelAll();
    background_.post({}, [this, setup](const KeepGoing& keepGoing) {
        const auto summary = keepGoing(0) ? runToEnd(setup, keepGoing) : std::nullopt;
        background_.reply([=, this] {
            if (setup == setup_) {
                whole_ = summary;
                updatePanels();
            }
        });
        if (!summary)
            return;
        const auto leastFrames = lowerBound(*setup, keepGoing);
        background_.reply([=, this] {
            if (setup == setup_ && whole_) {
                whole_->leastFrames = leastFrames;
                updatePanels();
            }
        });
    });
}

void Presenter::onShown(const std::shared_ptr<const Snapshot>& snapshot, const std::shared_ptr<const Ground>& ground) {
    const bool edited = !snapshot_ || &snapshot_->setup() != &snapshot->setup();
    inspectsNode_ = inspectsNode_ || edited;
    snapshot_ = snapshot;
    workspace_.canvas->showSnapshot(snapshot, ground);
    workspace_.timeline->showSnapshot(snapshot);
    if (edited || sincePanels_.hasExpired(panelInterval.count()))
        updatePanels();
    else if (!panelsDue_.isActive())
        panelsDue_.start(panelInterval);
}

void Presenter::updatePanels() {
    sincePanels_.start();
    workspace_.results->showSnapshot(snapshot_);
    workspace_.messages->showSnapshot(snapshot_);
    if (!engine_.live())
        workspace_.cost->showTables(snapshot_ ? costTables(snapshot_->main(), whole_ ? &*whole_ : nullptr)
                                              : std::vector<StateTable>());
    if (const std::size_t selected = workspace_.canvas->selection().size(); inspectsNode_ && selected > 1)
        workspace_.inspector->showTables({{"Selection", {}, {{counted(selected, "node")}}}});
    else if (inspectsNode_)
        workspace_.inspector->showTables(!snapshot_                     ? std::vector<StateTable>()
                                         : snapshot_->inspected.empty() ? overviewTables(snapshot_->setup())
                                                                        : snapshot_->inspected);
    if (snapshot_ && workspace_.missing->isVisible())
        findMissing();
    if (workspace_.chartPage->isVisible())
        compare(false);
    if (workspace_.plan->isVisible())
        priceCandidates();
}

void Presenter::inspectPacket(const std::shared_ptr<const EpochScript>& script, std::size_t line) {
    if (!script)
        return;
    const Event& event = script->lines.at(line).event;
    const auto* frame = event.as<event::FrameSent>();
    inspectsNode_ = false;
    workspace_.inspector->showTables(
        frame ? decodeFrame(*frame, event.time, snapshot_->setup())
              : std::vector<StateTable>{{"Loss", {}, {{describe(event, snapshot_->setup())}}}});
    if (frame && frame->envelope.to != everyone)
        workspace_.canvas->showJourneys({{.hops = {{event.time, frame->from, frame->envelope.to, 1, true}}}});
    else
        workspace_.canvas->showJourneys({});
}

void Presenter::inspectRow(const TracedRow& row, const Names& headings) {
    if (!snapshot_)
        return;
    inspectsNode_ = false;
    workspace_.inspector->showTables(rowTables(row, headings, snapshot_->setup()));
    workspace_.canvas->showJourneys(row.journeys);
}

void Presenter::findMissing() {
    const std::tuple wanted(snapshot_->main().setup, snapshot_->stage, snapshot_->frontier);
    if (snapshot_->playing || std::exchange(missingFor_, wanted) == wanted)
        return;
    const auto find = [stage = snapshot_->stage](Player& player, const KeepGoing& keepGoing) {
        return findMissingRows(player.history(), std::min(stage, player.history().setup().stages.size() - 1),
                               mostMissingListed, keepGoing);
    };
    engine_.ask("missing", find,
                [this, upTo = epochName(snapshot_->frontier, snapshot_->setup())](const auto& missing) {
                    workspace_.missing->showRows(missing, upTo);
                });
}

void Presenter::showComparison(const ChartData& data, const std::vector<StateTable>& savings) const {
    workspace_.chart->setChartData(data);
    workspace_.savings->showTables(savings);
    workspace_.savings->setHidden(savings.empty());
}

void Presenter::priceCandidates() {
    if (!setup_ || !whole_ || !whole_->leastFrames || std::exchange(priced_, setup_) == setup_ ||
        setup_->mainStage().text.empty())
        return;
    background_.post("plan", [this, setup = setup_, bound = *whole_->leastFrames](const KeepGoing& keepGoing) {
        background_.reply([=, this, candidates = explainCandidates(*setup, keepGoing)] {
            if (setup == setup_)
                workspace_.plan->setPlainText(qt((candidates.empty() ? "" : candidates + '\n') + explainPlan(*setup) +
                                                 '\n' + explainBound(bound)));
        });
    });
}

void Presenter::compare(bool asked) {
    workspace_.compareButton->setVisible(setup_ && charted_ != setup_);
    if (!setup_ || charted_ == setup_ || (!asked && setup_->topology().size() > largestChartedUnasked))
        return;
    charted_ = setup_;
    workspace_.compareButton->hide();
    workspace_.say("Running each strategy for the chart\u2026");
    background_.post("chart", [this, setup = setup_](const KeepGoing& keepGoing) {
        const std::vector<Summary> runs = compareStrategies(*setup, keepGoing);
        background_.reply([=, this, data = transmissionChart(runs), savings = savingsTables(runs)] {
            if (setup == setup_) {
                showComparison(data, savings);
                workspace_.raiseOutput(static_cast<int>(data.categories.size()) + 8);
                workspace_.say({});
            }
        });
    });
}

} // namespace motelens
