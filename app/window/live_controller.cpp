#include "app/window/live_controller.h"

#include "app/window/query_ideas_menu.h"
#include "widgets/canvas/canvas.h"
#include "widgets/chart.h"
#include "widgets/panels/arrangement.h"
#include "widgets/panels/notice_bar.h"
#include "widgets/panels/packets_panel.h"
#include "widgets/panels/query_editor.h"
#include "widgets/panels/sink_panel.h"
#include "widgets/panels/state_view.h"

#include <QAction>
#include <QComboBox>
#include <QDateTime>
#include <QDir>
#include <QLabel>
#include <QMainWindow>
#include <QMenuBar>
#include <QStandardPaths>
#include <QStatusBar>
#include <QTabWidget>
#include <QToolBar>

namespace motelens {
namespace {

constexpr int mostConsoleLines = 2000;
constexpr std::chrono::milliseconds stripInterval{400};

std::string newRecordingPath() {
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recordings";
    makeFolder(folder.toStdString());
    const QString stem = folder + QDateTime::currentDateTime().toString("/yyyy-MM-dd_HH.mm.ss");
    QString path = stem + ".db";
    for (int number = 2; QFile::exists(path); ++number)
        path = stem + '-' + QString::number(number) + ".db";
    return path.toStdString();
}

} // namespace

LiveController::LiveController(const Workspace& workspace, Document& document, Engine& engine, FileController& files)
    : workspace_(workspace), document_(document), engine_(engine), files_(files), panel_(new SinkPanel),
      packets_(new PacketsPanel), console_(new QPlainTextEdit), status_(new QLabel) {
    auto* menu = new QMenu("&Sink", workspace.window);
    workspace.window->menuBar()->insertMenu(workspace.viewMenu->menuAction(), menu);
    QAction* open = workspace.add(
        menu, "&Connect to a Sink\u2026", Qt::CTRL | Qt::Key_M, [this] { askWhere(); }, "connect");
    const QList<QAction*> onBar = workspace.mainBar->actions();
    workspace.mainBar->insertAction(*std::ranges::find_if(onBar, &QAction::isSeparator), open);
    whileConnected_ = {workspace.add(menu, "&Make a Scenario of It", {}, [this] { makeScenario(); }),
                       workspace.add(menu, "&Disconnect", {}, [this] {
                           end();
                           emit document_.replaced();
                       })};
    for (QAction* action : whileConnected_)
        panel_->addCommand(action);

    console_->setObjectName("console");
    console_->setReadOnly(true);
    console_->setFrameShape(QFrame::NoFrame);
    console_->setFont(workspace.query->font());
    console_->setMaximumBlockCount(mostConsoleLines);
    console_->setPlaceholderText("Text that is not a reading, such as printf's, appears here.");
    status_->setObjectName("sinkStatus");
    status_->setTextFormat(Qt::PlainText);
    status_->setSizePolicy(workspace.hint->sizePolicy());
    workspace.window->statusBar()->addWidget(status_, 1);
    workspace.scenarioTabs->addTab(panel_, "Sink");
    workspace.outputTabs->addTab(packets_, "Packets");
    workspace.outputTabs->addTab(console_, "Console");
    arrange(false);
    connectViews();
}

void LiveController::connectViews() {
    files_.openCapture = [this](const QString& path) { begin({{{sink::Source::Kind::File, path.toStdString()}}}); };
    connect(&engine_, &Engine::loaded, this, [this](const std::shared_ptr<const Setup>& setup) { network_ = setup; });
    connect(&document_, &Document::aboutToBeReplaced, this, &LiveController::end);
    connect(workspace_.query, &QueryEditor::edited, this, &LiveController::ask);
    connect(panel_, &SinkPanel::intervalRequested, this, [this](Seconds interval) {
        feed_->command([interval](sink::Monitor& monitor) { monitor.capture().setInterval(interval); });
        workspace_.say("The command is on its way to the nodes.");
    });
    const auto chooseStrips = [this] {
        if (!feed_)
            return;
        sinceStrips_.invalidate();
        feed_->choose([this](sink::LiveChoice& choice) {
            choice.stripAttribute = workspace_.stripChooser->currentText().toStdString();
            choice.stripNodes = workspace_.canvas->selection();
        });
    };
    connect(workspace_.stripChooser, &QComboBox::activated, this, chooseStrips);
    connect(workspace_.canvas, &Canvas::selectionChanged, this, chooseStrips);
}

void LiveController::askWhere() {
    workspace_.query->commit();
    ConnectDialog dialog(workspace_.window);
    if (dialog.exec() != QDialog::Accepted)
        return;
    ConnectRequest request = dialog.request();
    if ((request.demo || request.usesScenario) && !network_)
        throw std::runtime_error("The open scenario cannot run, so it cannot be used.");
    if (request.usesScenario) {
        request.options.site = sink::Site::of(network_->scenario, network_->topology().nodes);
        request.options.stream.query = document_.scenario().query.text;
    }
    begin(std::move(request));
}

void LiveController::begin(ConnectRequest request) {
    sink::CaptureOptions& options = request.options;
    options.record = request.records ? newRecordingPath() : "";
    const sink::StreamSettings& stream = options.stream;
    const bool isRecording =
        options.source.kind == sink::Source::Kind::File && sink::Replay(options.source.address).isRecording();
    if (!isRecording || !(stream.format + stream.sensor + stream.layouts).empty() || stream.period)
        options.scratchFolder = QDir::tempPath().toStdString();
    end();
    request_ = std::move(request);
    feed_ = std::make_unique<LiveFeed>(request_, network_);
    connect(feed_.get(), &LiveFeed::shown, this, &LiveController::onShown);
    connect(feed_.get(), &LiveFeed::stateChanged, panel_, &SinkPanel::showState);
    connect(feed_.get(), &LiveFeed::failed, this, [this](const QString& problem, bool recording) {
        workspace_.notice->notify(problem, true);
        if (!recording)
            panel_->showRecording({});
    });
    panel_->showState(request_.options.source.kind == sink::Source::Kind::File
                          ? "Reading " + QFileInfo(qt(request_.options.source.address)).fileName() + '.'
                          : "Connecting\u2026");
    panel_->showRecording(qt(request_.options.record));
    panel_->offerInterval(false);
    workspace_.notice->hide();
    console_->clear();
    engine_.setLive(feed_.get());
    arrange(true);
}

void LiveController::end() {
    if (!feed_)
        return;
    engine_.setLive(nullptr);
    // This can be reached from one of the feed's own replies.
    feed_->disconnect();
    feed_->stop();
    feed_.release()->deleteLater();
    if (const QString recording = qt(request_.options.record); QFile::exists(recording))
        files_.rememberRecent(recording);
    picture_.reset();
    packets_->showPicture(nullptr);
    arrange(false);
}

void LiveController::arrange(bool live) {
    const auto show = [](QTabWidget* tabs, QWidget* page, bool shown) {
        tabs->setTabVisible(tabs->indexOf(page), shown);
    };
    const QList<QWidget*> forBoth{workspace_.outputTabs->widget(0), workspace_.chartPage, workspace_.plan};
    for (QTabWidget* tabs : {workspace_.scenarioTabs, workspace_.outputTabs}) {
        for (int index = 0; index < tabs->count(); ++index) {
            QWidget* page = tabs->widget(index);
            if (page == panel_ || page == packets_ || page == console_)
                show(tabs, page, live);
            else if (!forBoth.contains(page))
                show(tabs, page, !live);
        }
    }
    workspace_.scenarioTabs->setCurrentIndex(live ? workspace_.scenarioTabs->indexOf(panel_) : 0);
    workspace_.outputTabs->setCurrentIndex(0);
    for (QAction* action : whileConnected_)
        action->setEnabled(live);
    workspace_.stripChooser->setVisible(live);
    workspace_.stripChooser->clear();
    workspace_.hint->setVisible(!live);
    status_->setVisible(live);
    status_->clear();
}

void LiveController::ask(const QString& query) {
    if (!feed_ || (picture_ && qt(picture_->query) == query))
        return;
    if (!picture_ || !picture_->driven)
        return feed_->command([text = query.toStdString()](sink::Monitor& monitor) { monitor.capture().ask(text); });
    if (request_.options.source.kind == sink::Source::Kind::File)
        return workspace_.say("This recording has only what its own query asked the network for.");
    workspace_.notice->guard([&] {
        compile(query.toStdString(), *picture_->schema);
        ConnectRequest again = request_;
        again.options.stream.query = query.toStdString();
        begin(std::move(again));
    });
}

void LiveController::makeScenario() {
    if (!files_.mayDiscard())
        return;
    feed_->makeScenario([this](Scenario scenario) {
        const auto tryJoin = [this, attribute = picture_ ? picture_->stripAttribute : ""] {
            useQueryIdea(workspace_, document_, QueryIdea::Rise, attribute);
        };
        const bool joins =
            picture_ && picture_->snapshot.views.size() == 1 && picture_->snapshot.setup().mainStage().plan->join();
        document_.replace({std::move(scenario)}, true);
        workspace_.outputTabs->setCurrentWidget(workspace_.chartPage);
        const QString text = "This is the captured network. The chart shows what each strategy would have cost.";
        if (joins)
            workspace_.notice->notify(text, false);
        else
            workspace_.notice->notify(text + " TPSJ needs a join.", false, {{"Try One", tryJoin}, {"Close"}});
    });
}

void LiveController::onShown(const std::shared_ptr<const sink::LivePicture>& picture,
                             const std::shared_ptr<const Ground>& ground) {
    const auto before = std::exchange(picture_, picture);
    if (!before || before->schema != picture->schema)
        workspace_.query->setSchema(*picture->schema);
    if (!before || before->attributes != picture->attributes)
        emit engine_.attributesHeard(picture->attributes);
    if (!before || before->driven != picture->driven)
        workspace_.query->showQuery(qt(picture->query));
    if (!before || before->plan != picture->plan || before->queryProblem != picture->queryProblem)
        workspace_.plan->setPlainText(qt(picture->plan + picture->queryProblem));
    status_->setText(qt(picture->status));
    status_->setToolTip(status_->text());
    panel_->offerInterval(picture->canSetInterval);
    packets_->showPicture(picture);
    workspace_.cost->showTables(picture->totals);
    const auto fresh =
        std::min<std::uint64_t>(picture->consoleLines - (before ? before->consoleLines : 0), picture->console.size());
    if (fresh > 0)
        console_->appendPlainText(qt(picture->console).last(static_cast<qsizetype>(fresh)).join('\n'));
    if (picture->snapshot.views.empty())
        return workspace_.canvas->showMessage("No node has been heard yet.\n\n" + qt(picture->status));
    emit engine_.shown({picture, &picture->snapshot}, ground);
    showStrips();
}

void LiveController::showStrips() {
    if (sinceStrips_.isValid() &&
        (!sinceStrips_.hasExpired(stripInterval.count()) || !workspace_.chartPage->isVisible()))
        return;
    sinceStrips_.start();
    QComboBox* chooser = workspace_.stripChooser;
    chooser->addItems(qt(picture_->attributes).mid(chooser->count()));
    if (feed_->choice().stripAttribute.empty())
        chooser->setCurrentText(qt(picture_->stripAttribute));
    ChartData data{
        picture_->stripAttribute + " by node", "Epoch", picture_->stripAttribute, {}, {}, ChartData::Kind::Lines};
    for (const sink::Strip& strip : picture_->strips)
        data.series.push_back({"node " + std::to_string(raw(strip.node)), {}, strip.values, strip.epochs});
    workspace_.chart->setChartData(std::move(data));
}

} // namespace motelens
