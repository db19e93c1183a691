#include "app/window/experiment_controller.h"

#include "experiments/experiment_reader.h"
#include "experiments/sweep_folder.h"
#include "io/scenario_writer.h"
#include "io/toml_text.h"
#include "model/input_limits.h"
#include "model/settings.h"
#include "run/comparison.h"
#include "strategies/registry.h"
#include "widgets/canvas/canvas.h"
#include "widgets/charts/experiment_charts.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/experiment_form.h"
#include "widgets/panels/experiment_view.h"
#include "widgets/panels/query_editor.h"
#include "widgets/theme.h"

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QMainWindow>
#include <QMenu>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QRegularExpression>

#include <fmt/format.h>
#include <utility>

namespace motelens {
namespace {

const QString fileFilter = "Experiment (*.experiment.toml)";

/// Compares the strategies that apply to the query on show.
std::string firstExperiment(const Workspace& workspace, const QString& scenarioPath) {
    Names applying;
    if (const auto setup = workspace.canvas->snapshot() ? workspace.canvas->snapshot()->main().setup : nullptr) {
        runInForeground(workspace.window, "Finding the strategies that apply\u2026", [&](const KeepGoing& keepGoing) {
            for (const std::string& name : strategyNames()) {
                if (keepGoing(0) && underStrategy(*setup, name)->mainStage().used->name == name)
                    applying.push_back(name);
            }
        });
    }
    return fmt::format(R"(format = 1
scenario = {}
seeds = 5
measures = ["transmissions.total", "energy_j", "completeness"]

[vary]
query.strategy = {}

[[charts]]
name = "transmissions"
kind = "bars"
x = "query.strategy"
y = "transmissions.total"
)",
                       tomlText(scenarioPath.isEmpty() ? "scenario.toml" : scenarioPath.toStdString()),
                       tomlText(applying.empty() ? strategyNames() : applying));
}

/// Whether one's charts can be drawn from the other's runs.
bool sameRuns(const Experiment& a, const Experiment& b) {
    const auto sameFactor = [](const Factor& x, const Factor& y) { return x.name == y.name && x.written == y.written; };
    return a.scenario == b.scenario && a.settings == b.settings && a.seeds == b.seeds && a.measures == b.measures &&
           a.study == b.study && a.nodeMeasures == b.nodeMeasures &&
           std::ranges::equal(a.factors, b.factors, sameFactor);
}

} // namespace

ExperimentController::ExperimentController(const Workspace& workspace, Document& document, FileController& files)
    : workspace_(workspace), document_(document), files_(files) {
    workspace.runMenu->addSeparator();
    workspace.add(workspace.runMenu, "E&xperiments\u2026", Qt::CTRL | Qt::SHIFT | Qt::Key_X, [this] { start(); });
    files.openExperiment = [this](const QString& path) { open(path); };
    workspace.window->installEventFilter(this);
    connect(&exporter_, &QTimer::timeout, this, [this] {
        if (exports_.empty())
            return exporter_.stop();
        try {
            exports_.front()();
            exports_.pop_front();
        } catch (const std::exception& error) {
            exports_.clear();
            showProblem(view_->problem, error.what());
        }
    });
}

ExperimentController::~ExperimentController() {
    worker_.stop();
}

void ExperimentController::start() {
    // One that the user has neither opened nor changed follows the open scenario.
    if (!view_ || (path_.empty() && !view_->isWindowModified())) {
        if (!offerToSaveScenario())
            return;
        savedText_ = firstExperiment(workspace_, document_.path());
        if (!view_)
            makeView();
        adopt(savedText_);
    }
    present();
}

bool ExperimentController::offerToSaveScenario() {
    workspace_.query->commit();
    if (!document_.isModified() && !document_.path().isEmpty())
        return true;
    QMessageBox question(
        QMessageBox::Question, "Experiments",
        QString("An experiment runs a scenario as it is in its file. Save %1 now?").arg(document_.name()),
        QMessageBox::Save | QMessageBox::No | QMessageBox::Cancel, QApplication::activeWindow());
    question.setTextFormat(Qt::PlainText);
    const int answer = question.exec();
    return answer == QMessageBox::No || (answer == QMessageBox::Save && files_.save(false));
}

void ExperimentController::makeView() {
    view_ = new ExperimentView(workspace_.window);
    const auto onClick = [this](QPushButton* button, const std::function<void()>& act) {
        connect(button, &QPushButton::clicked, this, [=, this] { guard(act); });
    };
    onClick(view_->openButton, [this] {
        if (const QString path = QFileDialog::getOpenFileName(view_, "Open an Experiment", qt(path_), fileFilter);
            !path.isEmpty())
            open(path);
    });
    onClick(view_->saveButton, [this] { save(); });
    onClick(view_->runButton, [this] { worker_.isBusy() ? worker_.cancelAll() : run(); });
    onClick(view_->addChartButton, [this] { addChart(); });
    onClick(view_->removeChartButton, [this] {
        view_->form->edit([&](TomlText& text) {
            text.remove({"charts", std::to_string(view_->chartChooser->currentIndex())});
        });
    });
    onClick(view_->exportButton, [this] { view_->chart->exportAs(); });
    view_->form->edit = [this](const ExperimentForm::Patch& patch) {
        guard([&] {
            TomlText text(view_->source->toPlainText().toStdString());
            patch(text);
            adopt(text.text());
        });
    };
    view_->chart->openRun = [this](std::size_t index) { guard([&] { openRun(index); }); };
    view_->chart->keepTitles = [this](const Names& before, const Names& after) { keepTitles(before, after); };
    connect(view_->source, &QPlainTextEdit::textChanged, this, [this] {
        view_->setWindowModified(true);
        view_->form->setEnabled(false);
        guard([this] { adopt(view_->source->toPlainText().toStdString()); });
    });
    connect(view_->chartChooser, &QComboBox::currentIndexChanged, this, [this](int index) {
        view_->form->fill(experiment_, static_cast<std::size_t>(index));
        showChart();
    });
    connect(&worker_, &Worker::started, this, [this] { view_->runButton->setText("&Cancel"); });
    connect(&worker_, &Worker::idle, this, [this] { view_->runButton->setText("&Run"); });
    connect(&worker_, &Worker::failed, this, [this](const QString& message) { showProblem(view_->problem, message); });
}

void ExperimentController::present() {
    view_->show();
    view_->raise();
    view_->activateWindow();
}

void ExperimentController::guard(const std::function<void()>& act) {
    showProblem(view_->problem, {});
    try {
        act();
    } catch (const std::exception& error) {
        showProblem(view_->problem, error.what());
    }
}

void ExperimentController::open(const QString& path) {
    const std::string text = readText(path.toStdString(), limits::scenarioBytes);
    if (!mayDiscard())
        return;
    if (!view_)
        makeView();
    worker_.cancelAll();
    findings_.reset();
    path_ = path.toStdString();
    pathFailed_ = false;
    savedText_ = qt(text).replace("\r\n", "\n").toStdString();
    // A faulty file is shown too, so that it can be mended here.
    view_->source->setPlainText(qt(savedText_));
    present();
}

void ExperimentController::adopt(const std::string& text) {
    experiment_ = parseExperiment(text, path_);
    const QSignalBlocker quietSource(view_->source), quietChooser(view_->chartChooser);
    if (view_->source->toPlainText() != qt(text))
        view_->source->setPlainText(qt(text));
    view_->setWindowTitle(
        (path_.empty() ? "New Experiment" : QFileInfo(qt(path_)).fileName().replace("[*]", "[*][*]")) + "[*]");
    view_->setWindowModified(text != savedText_);
    const int chosen = std::max(view_->chartChooser->currentIndex(), 0);
    view_->chartChooser->clear();
    for (const ChartPlan& plan : experiment_.charts)
        view_->chartChooser->addItem(qt(plan.name));
    view_->chartChooser->setCurrentIndex(std::min(chosen, view_->chartChooser->count() - 1));
    view_->removeChartButton->setEnabled(!experiment_.charts.empty());
    view_->form->setEnabled(true);
    view_->form->fill(experiment_, static_cast<std::size_t>(view_->chartChooser->currentIndex()));
    showChart();
}

void ExperimentController::addChart() {
    std::size_t number = experiment_.charts.size() + 1;
    while (std::ranges::count(experiment_.charts, fmt::format("chart-{}", number), &ChartPlan::name) > 0)
        ++number;
    view_->form->edit([&](TomlText& text) {
        text.append("charts", {{"name", tomlText(fmt::format("chart-{}", number))},
                               {"kind", "\"bars\""},
                               {"y", tomlText(experiment_.measures.at(0))}});
    });
    view_->chartChooser->setCurrentIndex(view_->chartChooser->count() - 1);
}

void ExperimentController::keepTitles(const Names& before, const Names& after) {
    const auto chosen = static_cast<std::size_t>(view_->chartChooser->currentIndex());
    view_->form->edit([&](TomlText& text) {
        constexpr std::array keys{"title", "x_title", "y_title"};
        const auto& oldLegend = experiment_.charts.at(chosen).legend;
        auto legend = oldLegend;
        for (std::size_t place = 0; place < before.size(); ++place) {
            if (before[place] == after[place])
                continue;
            if (place < keys.size()) {
                text.set({"charts", std::to_string(chosen), keys.at(place)}, tomlText(after[place]));
                continue;
            }
            const auto renaming = std::ranges::find(oldLegend, before[place], [](auto& entry) { return entry.second; });
            legend[renaming == oldLegend.end() ? before[place] : renaming->first] = after[place];
        }
        if (legend == oldLegend)
            return;
        Names entries;
        for (const auto& [name, shown] : legend)
            entries.push_back(tomlText(name) + " = " + tomlText(shown));
        const Names path{"charts", std::to_string(chosen), "legend"};
        text.remove(path);
        text.set(path, fmt::format("{{ {} }}", fmt::join(entries, ", ")));
    });
}

void ExperimentController::showChart() {
    const auto chosen = static_cast<std::size_t>(view_->chartChooser->currentIndex());
    const bool current = findings_ && sameRuns(experiment_, *findings_->experiment);
    view_->chart->setChartData(
        current && chosen < experiment_.charts.size() ? chartOf(*findings_, experiment_.charts[chosen]) : ChartData());
    view_->exportButton->setEnabled(!view_->chart->chartData().series.empty());
    if (!current && !worker_.isBusy()) {
        view_->progress->reset();
        view_->status->setText(qt(counted(experiment_.runCount(), "run") + ". Press Run to fill the charts."));
    }
}

bool ExperimentController::save() {
    if (path_.empty() || pathFailed_) {
        QFileDialog dialog(view_, "Save the Experiment", {}, fileFilter);
        const QFileInfo scenario(qt(resolvePath(experiment_.scenario, path_)));
        dialog.setDirectory(scenario.absolutePath());
        dialog.setAcceptMode(QFileDialog::AcceptSave);
        dialog.setDefaultSuffix("experiment.toml");
        dialog.selectFile(scenario.completeBaseName() + ".experiment.toml");
        if (dialog.exec() != QDialog::Accepted)
            return false;
        path_ = dialog.selectedFiles().value(0).toStdString();
        // So that the two files can be moved together.
        const QString relative = QFileInfo(qt(path_)).dir().relativeFilePath(scenario.absoluteFilePath());
        view_->form->edit([&](TomlText& text) { text.set({"scenario"}, tomlText(relative.toStdString())); });
    }
    const std::string text = view_->source->toPlainText().toStdString();
    if (std::exchange(pathFailed_, true) || text != savedText_ || !QFileInfo::exists(qt(path_)))
        writeFile(path_, text);
    pathFailed_ = false;
    savedText_ = text;
    view_->setWindowModified(false);
    return true;
}

bool ExperimentController::mayDiscard() {
    if (!view_ || !view_->isWindowModified())
        return true;
    const auto answer = QMessageBox::question(view_, "Unsaved Changes", "Save the changes to the experiment?",
                                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    bool saved = false;
    if (answer == QMessageBox::Save)
        guard([&] { saved = save(); });
    return saved || answer == QMessageBox::Discard;
}

bool ExperimentController::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::Close || mayDiscard())
        return false;
    event->ignore();
    return true;
}

void ExperimentController::run() {
    if (!save())
        return;
    adopt(savedText_);
    const bool onOpenScenario = !document_.path().isEmpty() &&
                                QFileInfo(document_.path()) == QFileInfo(qt(resolvePath(experiment_.scenario, path_)));
    if (onOpenScenario && !offerToSaveScenario())
        return;
    exports_.clear();
    const std::string folder =
        qt(path_).remove(QRegularExpression(R"((\.experiment)?\.toml$)")).toStdString() + ".results";
    worker_.post({}, [this, experiment = experiment_, folder](const KeepGoing& keepGoing) {
        const auto record = std::make_shared<const SweepRecord>(SweepRecord::of(experiment));
        worker_.reply([this, record] { record_ = record; });
        // A large sweep's charts are redrawn less often, as each time costs a copy of its runs.
        const Seconds interval(0.2 + static_cast<double>(experiment.runCount()) / 50'000);
        Seconds due{};
        const auto result = std::make_shared<const SweepResult>(
            runSweep(*record, folder, 0, [&](const Findings& findings, const SweepProgress& progress) {
                if (progress.elapsed >= due) {
                    due = progress.elapsed + interval;
                    worker_.reply([this, copy = std::make_shared<const Findings>(findings), progress] {
                        showProgress(copy, progress);
                    });
                }
                return keepGoing(progress.share());
            }));
        worker_.reply([this, result, folder] { finish(result, folder); });
    });
}

void ExperimentController::showProgress(std::shared_ptr<const Findings> findings, const SweepProgress& progress) {
    if (findings->experiment->path != path_)
        return;
    findings_ = std::move(findings);
    view_->progress->setValue(qRound(progress.share() * view_->progress->maximum()));
    view_->status->setText(qt(progress.text()));
    showChart();
}

void ExperimentController::finish(const std::shared_ptr<const SweepResult>& result, const std::string& folder) {
    showProgress({result, &result->findings}, result->progress);
    showProblem(view_->problem, qt(result->findings.warnings()).join('\n'));
    if (!result->progress.finished())
        return view_->status->setText(
            qt(fmt::format("Stopped after {}. Run resumes it.", counted(result->progress.ended, "run"))));
    for (const ChartPlan& plan : result->findings.experiment->charts) {
        for (const std::string& path : chartPaths(folder, plan))
            exports_.emplace_back([result, &plan, path, folder] {
                makeFolder(folder + "/charts");
                exportChart(path, chartOf(result->findings, plan), picturePresets.front().format);
            });
    }
    exports_.emplace_back([this, result, folder] {
        view_->status->setText(qt(fmt::format("{} in {}", counted(result->progress.runs, "run"), folder)));
    });
    exporter_.start();
}

void ExperimentController::openRun(std::size_t run) {
    const std::shared_ptr<const SweepRecord> record = record_;
    // A sweep that has only just begun has not replaced the chart yet.
    if (record->experiment != findings_->experiment || !files_.mayDiscard())
        return;
    Scenario scenario = record->scenarioOfRun(run);
    // With no file of its own, saving it cannot overwrite the experiment's scenario.
    relocate(scenario, {});
    scenario.places.clear();
    scenario.title = record->experiment->describeRun(run);
    document_.replace({scenario}, false);
    workspace_.window->raise();
    workspace_.window->activateWindow();
}

} // namespace motelens
