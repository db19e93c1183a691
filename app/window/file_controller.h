#pragma once

#include "app/window/engine.h"
#include "app/window/recovery.h"
#include "app/window/workspace.h"

namespace motelens {

/// The File menu: new, open, import, save, export, and getting work back after a crash.
class FileController : public QObject {
public:
    FileController(const Workspace& workspace, Document& document, Engine& engine);

    /// A scenario, or any file that can be imported.
    void open(const QString& path);
    void offerLeftover();
    void rememberRecent(const QString& path);
    /// False if the user cancels.
    bool save(bool askWhere);
    /// Asks about unsaved work. False if the user would rather stay.
    bool mayDiscard();

    /// Is given the recordings and captures that the user opens.
    std::function<void(const QString&)> openCapture;
    std::function<void(const QString&)> openExperiment;

private:
    void addExports();
    void import(const QString& path);
    void fillRecent(QMenu* menu);
    QString folder() const;
    /// Empty if the user cancels. A name with no ending gets that of the chosen filter.
    std::string askPath(const QString& title, const QString& filters) const;
    const Setup& shownSetup() const;

    const Workspace& workspace_;
    Document& document_;
    Engine& engine_;
    Recovery recovery_;
};

} // namespace motelens
