#pragma once

#include "app/window/file_controller.h"
#include "experiments/sweep.h"

#include <QTimer>

#include <deque>

namespace motelens {

struct ExperimentView;

/// The Experiments window: an experiment's file, its sweep and its charts.
class ExperimentController : public QObject {
public:
    ExperimentController(const Workspace& workspace, Document& document, FileController& files);
    ~ExperimentController() override;

    void open(const QString& path);

private:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void start();
    void makeView();
    void present();
    /// Does it, and shows in place what it throws.
    void guard(const std::function<void()>& act);
    /// Takes the text as the experiment. Throws InputError, and then changes nothing.
    void adopt(const std::string& text);
    void addChart();
    void keepTitles(const Names& before, const Names& after);
    void showChart();
    bool save();
    bool mayDiscard();
    /// Runs read the scenario from its file. False if the user cancels.
    bool offerToSaveScenario();
    void run();
    void showProgress(std::shared_ptr<const Findings> findings, const SweepProgress& progress);
    void finish(const std::shared_ptr<const SweepResult>& result, const std::string& folder);
    void openRun(std::size_t run);

    const Workspace& workspace_;
    Document& document_;
    FileController& files_;
    /// Made when it is first asked for.
    ExperimentView* view_ = nullptr;
    std::string path_;
    /// The last save there failed, so the next asks for another place.
    bool pathFailed_ = false;
    std::string savedText_;
    Experiment experiment_;
    /// Of the latest sweep.
    std::shared_ptr<const SweepRecord> record_;
    std::shared_ptr<const Findings> findings_;
    /// Charts can only be drawn on the window's thread, so their files are written one at a time.
    std::deque<std::function<void()>> exports_;
    QTimer exporter_;
    Worker worker_;
};

} // namespace motelens
