#pragma once

#include "app/window/document.h"
#include "app/window/engine.h"
#include "app/window/file_controller.h"
#include "app/window/live_feed.h"
#include "app/window/workspace.h"

#include <QElapsedTimer>

namespace motelens {

class PacketsPanel;
class SinkPanel;

/// The Sink menu. While it is connected, the window shows a real network in place of the scenario, which waits
/// unchanged.
class LiveController : public QObject {
public:
    LiveController(const Workspace& workspace, Document& document, Engine& engine, FileController& files);

    /// Null until the first has come.
    const sink::LivePicture* picture() const { return picture_.get(); }

private:
    void connectViews();
    void askWhere();
    void begin(ConnectRequest request);
    void end();
    void arrange(bool live);
    void ask(const QString& query);
    void makeScenario();
    void onShown(const std::shared_ptr<const sink::LivePicture>& picture, const std::shared_ptr<const Ground>& ground);
    void showStrips();

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    FileController& files_;
    SinkPanel* panel_;
    PacketsPanel* packets_;
    QPlainTextEdit* console_;
    QLabel* status_;
    QList<QAction*> whileConnected_;
    /// The scenario as it last ran, for a demo.
    std::shared_ptr<const Setup> network_;
    ConnectRequest request_;
    std::shared_ptr<const sink::LivePicture> picture_;
    QElapsedTimer sinceStrips_;
    std::unique_ptr<LiveFeed> feed_;
};

} // namespace motelens
