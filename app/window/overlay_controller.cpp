#include "app/window/overlay_controller.h"

#include "io/spare_placing.h"
#include "strategies/snee/report.h"
#include "strategies/snee/snee.h"
#include "widgets/canvas/canvas.h"
#include "widgets/chart.h"
#include "widgets/panels/agenda_chart.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/plan_diagram.h"
#include "widgets/panels/text_table.h"

#include <QAction>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTabWidget>

#include <utility>

namespace motelens {
namespace {

constexpr std::array modeNames{"paper", "joint", "replan"};
const char* const runText = "Run to Death";

std::shared_ptr<const snee::CompiledPlan> compiledPlanIn(const Snapshot& snapshot) {
    return snee::compiledPlanOf(snapshot.setup().stages.at(snapshot.stage).network);
}

} // namespace

OverlayController::OverlayController(const Workspace& workspace, Document& document, Engine& engine)
    : workspace_(workspace), document_(document), engine_(engine), diagram_(new PlanDiagram), agenda_(new AgendaChart),
      overlay_(new QLabel), placeButton_(new QPushButton("Place Spares")), lifetimePage_(new QWidget),
      lifeTable_(new TextTable("lives")), lifeChart_(new ChartView), lifeMeasure_(new QComboBox),
      runButton_(new QPushButton(runText)) {
    addAgendaTab();
    addLifetimeTab();
    connect(&engine, &Engine::shown, this, &OverlayController::onShown);
    connect(&engine, &Engine::liveChanged, this, &OverlayController::clear);
    connect(&document, &Document::replaced, this, &OverlayController::clear);
    // The suggestions are for the network as it was.
    connect(&document, &Document::edited, this, [this] { placeAction_->setEnabled(false); });
    clear();
}

void OverlayController::addAgendaTab() {
    const int line = agenda_->fontMetrics().height();
    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    diagram_->setFixedWidth(13 * line);
    overlay_->setObjectName("overlay");
    overlay_->setIndent(6);
    overlay_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    grid->addWidget(diagram_, 0, 0, 2, 1);
    grid->addWidget(agenda_, 0, 1, 1, 2);
    grid->addWidget(overlay_, 1, 1);
    grid->addWidget(placeButton_, 1, 2);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(0, 1);
    workspace_.outputTabs->addTab(page, "Agenda");

    placeAction_ = workspace_.add(workspace_.editMenu, "Place Suggested Spares", {}, [this] { placeSpares(); });
    placeButton_->setObjectName("place spares");
    placeButton_->setToolTip("Add a mote beside each relay that is short of spares");
    connect(placeButton_, &QPushButton::clicked, placeAction_, &QAction::trigger);
    connect(placeAction_, &QAction::enabledChanged, placeButton_, &QWidget::setVisible);
    connect(agenda_, &AgendaChart::nodePicked, this, [this](NodeId node) { workspace_.canvas->select({node}); });
}

void OverlayController::addLifetimeTab() {
    lifeMeasure_->addItems({"Chart lifetime", "Chart rows"});
    lifeMeasure_->setObjectName("life measure");
    lifeMeasure_->setAccessibleName("What to chart across the failures");
    lifeChart_->setObjectName("life chart");
    runButton_->setObjectName("run to death");
    runButton_->setToolTip("Run on until some source can no longer deliver; under snee, in each overlay mode");
    auto* grid = new QGridLayout(lifetimePage_);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(lifeTable_, 0, 0, 1, 2);
    grid->addWidget(runButton_, 1, 0);
    grid->addWidget(lifeMeasure_, 1, 1);
    grid->addWidget(lifeChart_, 0, 2, 2, 1);
    grid->setColumnStretch(2, 1);
    lifeTable_->setFixedWidth(20 * lifeTable_->fontMetrics().height());
    lifeTable_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    workspace_.outputTabs->addTab(lifetimePage_, "Lifetime");

    QAction* run = workspace_.add(workspace_.runMenu, "Run to the Network's Death", {}, [this] { runToDeath(); });
    connect(runButton_, &QPushButton::clicked, this,
            [this, run] { background_.isBusy() ? background_.cancelAll() : run->trigger(); });
    connect(lifeMeasure_, &QComboBox::currentIndexChanged, this, &OverlayController::showLives);
    connect(&background_, &Worker::started, this, [this] { runButton_->setText("Stop"); });
    connect(&background_, &Worker::idle, this, [this] { runButton_->setText(runText); });
    connect(&background_, &Worker::failed, this,
            [this](const QString& message) { workspace_.notice->notify(message, true); });
}

void OverlayController::clear() {
    snapshot_.reset();
    background_.cancelAll();
    lives_.clear();
    showLives();
    showStage();
}

void OverlayController::onShown(const std::shared_ptr<const Snapshot>& snapshot) {
    if (snapshot->live)
        return;
    if (snapshot_ && snapshot_->main().setup != snapshot->main().setup)
        clear();
    const std::shared_ptr<const Snapshot> before = std::exchange(snapshot_, snapshot);
    if (!before || before->stage != snapshot->stage)
        showStage();
    else if (before->main().parents != snapshot->main().parents)
        followReplanning();
    agenda_->showSnapshot(snapshot_);
}

void OverlayController::showStage() {
    const Stage* stage = snapshot_ ? &snapshot_->setup().stages.at(snapshot_->stage) : nullptr;
    const auto compiled = stage ? compiledPlanIn(*snapshot_) : nullptr;
    diagram_->showStage(stage, stage ? &snapshot_->setup().topology() : nullptr);
    diagram_->setVisible(compiled != nullptr);
    overlay_->setVisible(compiled && compiled->problem.k > 0);
    runButton_->setEnabled(stage != nullptr);
    placeAction_->setEnabled(
        compiled && !snapshot_->setup().scenario.overlay.plant &&
        std::ranges::any_of(compiled->shortages, [](const auto& each) { return !each.places.empty(); }));
    agenda_->showSnapshot(nullptr);
    if (!compiled) {
        const bool fellBack = stage && stage->asked->compiler;
        return agenda_->showAgenda({}, fellBack ? qt("The query runs under " + stage->strategyText() + '.')
                                                : "Choose the snee strategy to see its plan and agenda.");
    }
    overlay_->setText((compiled->problem.mode == OverlayMode::Replan ? "First overlay: " : "Overlay: ") +
                      qt(snee::overlayText(*compiled, snapshot_->setup().topology())));
    overlay_->setToolTip(overlay_->text());
    agenda_->showAgenda(Agenda{compiled->layout(), stage->from});
    followReplanning();
}

/// Only the sink knows which layout is in force.
void OverlayController::followReplanning() {
    const auto compiled = compiledPlanIn(*snapshot_);
    if (!compiled || compiled->problem.mode != OverlayMode::Replan)
        return;
    struct InForce {
        std::shared_ptr<const Setup> setup;
        std::optional<Agenda> agenda;
    };
    engine_.ask(
        "agenda",
        [](Player& player, const KeepGoing&) {
            const Simulation& simulation = player.history().simulation();
            return InForce{simulation.sharedSetup(), agendaOf(simulation)};
        },
        [this](const auto& inForce) {
            if (snapshot_ && inForce->setup == snapshot_->main().setup)
                agenda_->showAgenda(inForce->agenda);
        });
}

void OverlayController::placeSpares() {
    const std::shared_ptr<const Snapshot> shown = snapshot_;
    NodeIds added;
    document_.edit("Place Spares", [&](Scenario& scenario) {
        added = edits::placeSpares(scenario, shown->setup().topology(), compiledPlanIn(*shown)->shortages);
    });
    workspace_.say(qt("Placed " + counted(added.size(), "mote") + '.'));
}

void OverlayController::runToDeath() {
    if (!snapshot_)
        return;
    workspace_.outputTabs->setCurrentWidget(lifetimePage_);
    lives_.clear();
    showLives();
    background_.post("life", [this, setup = snapshot_->main().setup](const KeepGoing& keepGoing) {
        const auto run = [&](const std::string& name, const Setup& variant) {
            const auto compiled = snee::compiledPlanOf(variant.mainStage().network);
            const auto study = studyLife(variant, keepGoing);
            if (!study || !keepGoing(1))
                return;
            background_.reply([=, this] {
                if (!snapshot_ || snapshot_->main().setup != setup)
                    return;
                if (study->withoutSpares && lives_.empty())
                    lives_.push_back({"no spares", *study->withoutSpares, compiled->bound});
                lives_.push_back({name, study->life, compiled ? std::optional(compiled->bound) : std::nullopt});
                showLives();
            });
        };
        const Strategy& strategy = *setup->mainStage().used;
        if (!strategy.compiler)
            return run(strategy.name, *setup);
        for (const OverlayMode mode : {OverlayMode::Paper, OverlayMode::Joint, OverlayMode::Replan}) {
            Scenario scenario = setup->scenario;
            scenario.overlay.mode = mode;
            if (keepGoing(0))
                run(modeNames.at(static_cast<std::size_t>(mode)), *prepare(std::move(scenario), setup->deployment));
        }
    });
}

void OverlayController::showLives() {
    std::vector<QStringList> rows;
    const bool inRows = lifeMeasure_->currentIndex() == 1;
    ChartData chart{
        "Life across a sequence of failures", "Failure", inRows ? "Rows" : "Days", {}, {}, ChartData::Kind::Lines};
    // The plans share their early points, where plain lines would hide each other.
    chart.patterned = true;
    for (const auto& [name, life, bound] : lives_) {
        const auto days = [](Seconds span) { return span.count() / 86'400; };
        rows.push_back({qt(name), (life.end == Life::End::SourceLost ? "" : "> ") + shortNumber(days(life.length)),
                        bound ? shortNumber(days(*bound)) : "", shortNumber(static_cast<double>(life.rows))});
        // Each point is how far it had got when one more node of the tree went down; the last is its death.
        ChartData::Series& series = chart.series.emplace_back(ChartData::Series{name, {}, {0}, {0}});
        const auto add = [&](Seconds time, std::uint64_t delivered) {
            series.positions.push_back(static_cast<double>(series.positions.size()));
            series.values.push_back(inRows ? static_cast<double>(delivered) : days(time));
        };
        for (const Casualty& casualty : life.casualties)
            add(casualty.time, casualty.rows);
        if (life.casualties.empty() || life.casualties.back().time < life.length)
            add(life.length, life.rows);
    }
    lifeChart_->setChartData(std::move(chart));
    lifeTable_->setContent({{"Plan", "Days", "Bound", "Rows"},
                            static_cast<int>(rows.size()),
                            [rows](int row, int column) { return rows.at(static_cast<std::size_t>(row)).at(column); }});
}

} // namespace motelens
